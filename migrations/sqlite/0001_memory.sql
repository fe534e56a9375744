-- Memory and its search indexes. The PostgreSQL migration of the same name explains the tables.

CREATE TABLE projects (
    tenant_id text NOT NULL DEFAULT (bound_tenant()),
    workspace_id text NOT NULL DEFAULT (bound_workspace()),
    name text NOT NULL PRIMARY KEY,
    created_at timestamptz NOT NULL
);

CREATE TABLE audiences (
    id integer PRIMARY KEY AUTOINCREMENT,
    project text NOT NULL REFERENCES projects ON DELETE CASCADE,
    classification text NOT NULL CHECK (classification IN ('public', 'internal', 'confidential', 'restricted')),
    personal_to text NOT NULL,
    chunk_count integer NOT NULL DEFAULT 0,
    term_count integer NOT NULL DEFAULT 0,
    chunks_made integer NOT NULL DEFAULT 0,
    has_edges boolean NOT NULL DEFAULT false,
    UNIQUE (project, classification, personal_to)
);

CREATE TABLE sessions (
    audience_id integer NOT NULL REFERENCES audiences ON DELETE CASCADE,
    id text NOT NULL,
    started_at timestamptz NOT NULL,
    ended_at timestamptz,
    turns integer NOT NULL DEFAULT 0,
    PRIMARY KEY (audience_id, id)
);

CREATE TABLE observations (
    id text NOT NULL PRIMARY KEY,
    audience_id integer NOT NULL REFERENCES audiences ON DELETE CASCADE,
    status text NOT NULL CHECK (status IN ('active', 'deleted', 'archived', 'superseded')),
    fingerprint text NOT NULL,
    size integer NOT NULL,
    revision integer NOT NULL,
    title text,
    type text NOT NULL,
    topic_key text,
    session_id text,
    turn integer,
    author text,
    subject_id text NOT NULL,
    tags text NOT NULL,
    source text,
    confidence real NOT NULL,
    importance real NOT NULL,
    reinforcements integer NOT NULL,
    reinforced_at timestamptz,
    time_given boolean NOT NULL,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    content text NOT NULL -- last, so that reading the other columns never walks a long text
);
CREATE UNIQUE INDEX observations_once ON observations (fingerprint, audience_id)
    WHERE status = 'active' AND topic_key IS NULL;
CREATE UNIQUE INDEX observations_topic ON observations (topic_key, audience_id)
    WHERE status = 'active' AND topic_key IS NOT NULL;
CREATE INDEX observations_newest ON observations (audience_id, status, created_at, id);
CREATE INDEX observations_session ON observations (audience_id, session_id, status, created_at, id)
    WHERE session_id IS NOT NULL;
CREATE INDEX observations_source ON observations (audience_id, source, status, created_at, id) WHERE source IS NOT NULL;

CREATE TABLE revisions (
    observation_id text NOT NULL REFERENCES observations ON DELETE CASCADE,
    revision integer NOT NULL,
    audience_id integer NOT NULL,
    subject_id text NOT NULL,
    size integer NOT NULL,
    observation text NOT NULL,
    PRIMARY KEY (observation_id, revision)
);

CREATE TABLE edges (
    id text NOT NULL PRIMARY KEY,
    source_id text NOT NULL REFERENCES observations ON DELETE CASCADE,
    target_id text NOT NULL REFERENCES observations ON DELETE CASCADE,
    source_audience_id integer NOT NULL,
    target_audience_id integer NOT NULL,
    type text NOT NULL,
    valid_from timestamptz NOT NULL,
    valid_until timestamptz,
    created_at timestamptz NOT NULL
);
CREATE INDEX edges_source ON edges (source_id);
CREATE INDEX edges_newest ON edges (source_audience_id, created_at, id);
CREATE INDEX edges_target ON edges (target_id);

CREATE TABLE chunks (
    id integer PRIMARY KEY,
    audience_id integer NOT NULL,
    observation_id text NOT NULL REFERENCES observations ON DELETE CASCADE,
    place integer,
    postings blob NOT NULL,
    passage text NOT NULL
);
CREATE INDEX chunks_observation ON chunks (observation_id);
CREATE INDEX chunks_place ON chunks (place) WHERE place IS NOT NULL;

CREATE TABLE terms (
    audience_id integer NOT NULL,
    term integer NOT NULL,
    chunk_count integer NOT NULL,
    PRIMARY KEY (audience_id, term)
) WITHOUT ROWID;

CREATE TABLE postings (
    audience_id integer NOT NULL,
    term integer NOT NULL,
    weight integer NOT NULL,
    chunk_id integer NOT NULL,
    PRIMARY KEY (audience_id, term, weight, chunk_id)
) WITHOUT ROWID;

CREATE TABLE embeddings (
    chunk_id integer NOT NULL REFERENCES chunks ON DELETE CASCADE,
    model text NOT NULL,
    audience_id integer NOT NULL,
    vector blob NOT NULL,
    tokens blob NOT NULL,
    PRIMARY KEY (chunk_id, model)
);

CREATE TABLE coverage (
    audience_id integer NOT NULL REFERENCES audiences ON DELETE CASCADE,
    model text NOT NULL,
    chunk_count integer NOT NULL,
    PRIMARY KEY (audience_id, model)
);
