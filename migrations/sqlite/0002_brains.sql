-- Where the services meet whatever launches Brains.

CREATE TABLE brains (
    tenant_id text NOT NULL DEFAULT (bound_tenant()),
    workspace_id text NOT NULL DEFAULT (bound_workspace()),
    name text NOT NULL,
    phase text NOT NULL,
    reason text NOT NULL,
    message text NOT NULL,
    detail text NOT NULL,
    revision text NOT NULL,
    endpoint text,
    draining_since timestamptz,
    last_used_at timestamptz,
    failures integer NOT NULL,
    retry_at timestamptz,
    PRIMARY KEY (tenant_id, workspace_id, name),
    CHECK (endpoint IS NULL OR draining_since IS NULL)
);

-- One row for each replica that uses a Brain (`serving`) or waits for it.
CREATE TABLE brain_leases (
    tenant_id text NOT NULL DEFAULT (bound_tenant()),
    workspace_id text NOT NULL DEFAULT (bound_workspace()),
    brain text NOT NULL,
    holder text NOT NULL,
    serving boolean NOT NULL,
    acquired_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, workspace_id, brain, holder)
);
