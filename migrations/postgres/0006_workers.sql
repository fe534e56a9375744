-- The operator's copy of Workers' status and the end of their logs. The resources themselves are the truth.

CREATE TABLE workers (
    tenant_id uuid NOT NULL DEFAULT bound_tenant(),
    workspace_id uuid NOT NULL DEFAULT bound_workspace(),
    uid text NOT NULL,
    namespace text NOT NULL,
    name text NOT NULL,
    project text, -- only one that its namespace is granted
    report text NOT NULL, -- JSON
    created_at timestamptz NOT NULL,
    changed_at timestamptz NOT NULL,
    finished boolean NOT NULL,
    remembered boolean NOT NULL DEFAULT false, -- its outcome has been saved to the project
    logged bigint NOT NULL DEFAULT 0, -- the characters of its whole log, dropped ones included
    PRIMARY KEY (tenant_id, workspace_id, uid),
    UNIQUE (tenant_id, workspace_id, namespace, name)
);
CALL isolate('workers', $$
    (SELECT secrecy(bound('clearance')) >= secrecy('internal'))
    AND ((SELECT bound_projects() = 'null') OR (SELECT bound_projects()) ? project)
$$);

CREATE TABLE worker_logs (
    tenant_id uuid NOT NULL DEFAULT bound_tenant(),
    workspace_id uuid NOT NULL DEFAULT bound_workspace(),
    uid text NOT NULL,
    ends_at bigint NOT NULL, -- the worker's `logged` once this piece was added
    at timestamptz NOT NULL,
    stage text NOT NULL,
    text text NOT NULL,
    PRIMARY KEY (tenant_id, workspace_id, uid, ends_at),
    FOREIGN KEY (tenant_id, workspace_id, uid) REFERENCES workers ON DELETE CASCADE
);
-- A log shows source code, so a viewer may not read it.
CALL isolate('worker_logs', $$
    (SELECT bound('role') IN ('member', 'admin', 'owner'))
    AND EXISTS (SELECT FROM workers w WHERE w.uid = worker_logs.uid)
$$);

-- Only the operator writes. No request runs as maintenance.
DO $$
DECLARE
    name text;
    writer text := $policy$(SELECT bound('maintenance') = 'true')$policy$;
BEGIN
    FOREACH name IN ARRAY ARRAY['workers', 'worker_logs'] LOOP
        EXECUTE format('CREATE POLICY inserts ON %I AS RESTRICTIVE FOR INSERT WITH CHECK (%s)', name, writer);
        EXECUTE format('CREATE POLICY updates ON %I AS RESTRICTIVE FOR UPDATE USING (%s)', name, writer);
        EXECUTE format('CREATE POLICY deletes ON %I AS RESTRICTIVE FOR DELETE USING (%s)', name, writer);
    END LOOP;
END $$;
