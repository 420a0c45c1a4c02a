"""A whole job, start to stop, on a virtual desktop of its own."""
