"""The CLI, the MCP server and the Python client: three faces of the same operations."""
