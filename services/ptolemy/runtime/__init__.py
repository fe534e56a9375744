"""Where adapters are joined to the domain, once for each mode."""
