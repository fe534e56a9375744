-- The quota counts that replicas share, and the audit trail.

CREATE TABLE quota_usage (
    tenant_id text NOT NULL DEFAULT (bound_tenant()),
    workspace_id text NOT NULL DEFAULT (bound_workspace()),
    principal_id text NOT NULL,
    requests double precision NOT NULL, -- the level of each bucket at counted_at
    tokens double precision NOT NULL,
    counted_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, workspace_id, principal_id)
);

-- One row for each replica that runs a principal's requests.
CREATE TABLE quota_slots (
    tenant_id text NOT NULL DEFAULT (bound_tenant()),
    workspace_id text NOT NULL DEFAULT (bound_workspace()),
    principal_id text NOT NULL,
    holder text NOT NULL,
    slots integer NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, workspace_id, principal_id, holder)
);

CREATE TABLE audit_events (
    tenant_id text NOT NULL DEFAULT (bound_tenant()),
    workspace_id text NOT NULL DEFAULT (bound_workspace()),
    id text NOT NULL,
    at timestamptz NOT NULL,
    request_id text NOT NULL,
    principal_id text NOT NULL,
    principal_type text NOT NULL,
    auth_method text NOT NULL,
    subject_id text NOT NULL,
    action text NOT NULL,
    project text, -- no foreign key: an event outlives its project, and a refusal may name none that exists
    outcome text NOT NULL,
    code text,
    model text,
    prompt_tokens bigint NOT NULL,
    completion_tokens bigint NOT NULL,
    tokens_estimated boolean NOT NULL,
    duration_ms bigint NOT NULL,
    occurrences integer NOT NULL,
    PRIMARY KEY (at, id)
);
CREATE INDEX audit_events_project ON audit_events (project, at, id);
CREATE INDEX audit_events_principal ON audit_events (principal_id, at, id);
CREATE INDEX audit_events_request ON audit_events (request_id, at, id);
-- No event can be changed, and none deleted before it is 30 days old.
CREATE TRIGGER audit_events_updates BEFORE UPDATE ON audit_events BEGIN SELECT RAISE(IGNORE); END;
CREATE TRIGGER audit_events_deletes BEFORE DELETE ON audit_events
    WHEN julianday(OLD.at) >= julianday('now', '-30 days') BEGIN SELECT RAISE(IGNORE); END;
