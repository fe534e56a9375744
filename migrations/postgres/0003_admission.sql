-- The quota counts that replicas share, and the audit trail.

CREATE TABLE quota_usage (
    tenant_id uuid NOT NULL DEFAULT bound_tenant(),
    workspace_id uuid NOT NULL DEFAULT bound_workspace(),
    principal_id text NOT NULL,
    requests double precision NOT NULL, -- the level of each bucket at counted_at
    tokens double precision NOT NULL,
    counted_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, workspace_id, principal_id)
) WITH (fillfactor = 50);
CALL isolate('quota_usage');

-- One row for each replica that runs a principal's requests.
CREATE TABLE quota_slots (
    tenant_id uuid NOT NULL DEFAULT bound_tenant(),
    workspace_id uuid NOT NULL DEFAULT bound_workspace(),
    principal_id text NOT NULL,
    holder text NOT NULL,
    slots integer NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, workspace_id, principal_id, holder)
) WITH (fillfactor = 50);
CALL isolate('quota_slots');

CREATE TABLE audit_events (
    tenant_id uuid NOT NULL DEFAULT bound_tenant(),
    workspace_id uuid NOT NULL DEFAULT bound_workspace(),
    id uuid NOT NULL,
    at timestamptz NOT NULL,
    request_id uuid NOT NULL,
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
    PRIMARY KEY (tenant_id, workspace_id, at, id)
);
CREATE INDEX audit_events_project ON audit_events (tenant_id, workspace_id, project, at, id);
CREATE INDEX audit_events_principal ON audit_events (tenant_id, workspace_id, principal_id, at, id);
CREATE INDEX audit_events_request ON audit_events (tenant_id, workspace_id, request_id, at, id);
CALL isolate('audit_events', $$
    (SELECT bound('role') IN ('admin', 'owner'))
    AND ((SELECT bound_projects() = 'null') OR (SELECT bound_projects()) ? project)
$$);
-- No event can be changed, and none deleted before it is 30 days old.
CREATE POLICY updates ON audit_events AS RESTRICTIVE FOR UPDATE USING (false);
CREATE POLICY deletes ON audit_events AS RESTRICTIVE FOR DELETE USING (at < now() - interval '30 days');
