"""Documents as observations. Files are read where they lie, by the client; a server never opens a caller's path."""
