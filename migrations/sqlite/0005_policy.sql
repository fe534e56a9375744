-- The policy guard's approvals and its record. An intent is its canonical JSON, kept as text so that its hash holds.

CREATE TABLE approvals (
    tenant_id text NOT NULL DEFAULT (bound_tenant()),
    workspace_id text NOT NULL DEFAULT (bound_workspace()),
    id text NOT NULL,
    state text NOT NULL CHECK (state IN ('pending', 'approved', 'rejected', 'used')),
    digest text NOT NULL,
    intent text NOT NULL,
    reason text NOT NULL,
    standing boolean NOT NULL,
    requested_by text NOT NULL,
    requested_at timestamptz NOT NULL,
    decided_by text,
    decided_at timestamptz,
    expires_at timestamptz,
    PRIMARY KEY (tenant_id, workspace_id, id),
    CHECK ((state = 'pending') = (decided_by IS NULL))
);
CREATE INDEX approvals_digest ON approvals (digest);
CREATE INDEX approvals_requested ON approvals (requested_at);

CREATE TABLE policy_decisions (
    tenant_id text NOT NULL DEFAULT (bound_tenant()),
    workspace_id text NOT NULL DEFAULT (bound_workspace()),
    id text NOT NULL,
    at timestamptz NOT NULL,
    actor text NOT NULL,
    kind text NOT NULL,
    digest text NOT NULL,
    intent text NOT NULL,
    effect text NOT NULL CHECK (effect IN ('allow', 'ask', 'deny')),
    reason text NOT NULL,
    rule text,
    approval_id text,
    approver text,
    PRIMARY KEY (tenant_id, workspace_id, id)
);
CREATE INDEX policy_decisions_at ON policy_decisions (at);

-- A hibernation that the guard has allowed, and that the Brain's controller is yet to carry out.
CREATE TABLE brain_hibernations (
    tenant_id text NOT NULL DEFAULT (bound_tenant()),
    workspace_id text NOT NULL DEFAULT (bound_workspace()),
    brain text NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, workspace_id, brain)
);
