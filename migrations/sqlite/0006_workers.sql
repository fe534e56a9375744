-- The operator's copy of Workers' status and the end of their logs. The resources themselves are the truth.

CREATE TABLE workers (
    tenant_id text NOT NULL DEFAULT (bound_tenant()),
    workspace_id text NOT NULL DEFAULT (bound_workspace()),
    uid text NOT NULL,
    namespace text NOT NULL,
    name text NOT NULL,
    project text, -- only one that its namespace is granted
    report text NOT NULL, -- JSON
    created_at timestamptz NOT NULL,
    changed_at timestamptz NOT NULL,
    finished boolean NOT NULL,
    remembered boolean NOT NULL DEFAULT false, -- its outcome has been saved to the project
    logged integer NOT NULL DEFAULT 0, -- the characters of its whole log, dropped ones included
    PRIMARY KEY (tenant_id, workspace_id, uid),
    UNIQUE (tenant_id, workspace_id, namespace, name)
);

CREATE TABLE worker_logs (
    tenant_id text NOT NULL DEFAULT (bound_tenant()),
    workspace_id text NOT NULL DEFAULT (bound_workspace()),
    uid text NOT NULL,
    ends_at integer NOT NULL, -- the worker's `logged` once this piece was added
    at timestamptz NOT NULL,
    stage text NOT NULL,
    text text NOT NULL,
    PRIMARY KEY (tenant_id, workspace_id, uid, ends_at),
    FOREIGN KEY (tenant_id, workspace_id, uid) REFERENCES workers ON DELETE CASCADE
);
