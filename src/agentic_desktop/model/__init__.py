"""Values that cross a boundary between processes. Nothing here imports the rest of the product."""
