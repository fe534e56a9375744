"""One pipeline that finds observations for search, answers and MCP."""
