"""What the HTTP services share: authentication, limits, errors and probes."""
