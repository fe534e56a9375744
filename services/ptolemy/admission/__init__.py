"""Who gets in: quotas that all replicas share, and an audit trail of what was allowed and refused."""
