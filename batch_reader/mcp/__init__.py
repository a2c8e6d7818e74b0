"""The tools over the Model Context Protocol. It needs the `mcp` extra."""
