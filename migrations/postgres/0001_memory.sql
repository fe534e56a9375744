-- Memory, its search indexes, and the row level security that every later table builds on.

CREATE EXTENSION IF NOT EXISTS vector;

-- The binding lasts for one transaction. Without one, each function below gives NULL and no policy passes.
-- The argument is JSON in hexadecimal, so that it can share a round trip with BEGIN and still never be read as SQL.
CREATE FUNCTION bind_principal(encoded text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    principal jsonb := convert_from(decode(encoded, 'hex'), 'UTF8');
    ignored text;
BEGIN
    ignored := set_config('ptolemy.tenant', principal ->> 'tenant', true);
    ignored := set_config('ptolemy.workspace', principal ->> 'workspace', true);
    ignored := set_config('ptolemy.subject', principal ->> 'subject', true);
    ignored := set_config('ptolemy.role', principal ->> 'role', true);
    ignored := set_config('ptolemy.projects', (principal -> 'projects')::text, true);
    ignored := set_config('ptolemy.clearance', principal ->> 'clearance', true);
    ignored := set_config('ptolemy.maintenance', principal ->> 'maintenance', true);
    ignored := set_config('ptolemy.audiences', '', true);
    -- A snapshot's audiences cannot change, so the few of a narrow binding are worked out once for all its statements.
    IF current_setting('transaction_read_only') = 'on' AND jsonb_typeof(principal -> 'projects' -> 0) = 'string' THEN
        ignored := set_config('ptolemy.audiences', visible_audience_ids()::text, true);
    END IF;
END $$;

CREATE FUNCTION bound(name text) RETURNS text LANGUAGE sql STABLE
    RETURN nullif(current_setting('ptolemy.' || name, true), '');
CREATE FUNCTION bound_tenant() RETURNS uuid LANGUAGE sql STABLE RETURN bound('tenant')::uuid;
CREATE FUNCTION bound_workspace() RETURNS uuid LANGUAGE sql STABLE RETURN bound('workspace')::uuid;
-- The names of the granted projects, or JSON's null for all of them.
CREATE FUNCTION bound_projects() RETURNS jsonb LANGUAGE sql STABLE RETURN bound('projects')::jsonb;
CREATE FUNCTION secrecy(classification text) RETURNS integer LANGUAGE sql IMMUTABLE
    RETURN array_position(ARRAY['public', 'internal', 'confidential', 'restricted'], classification);
CREATE FUNCTION has_tag(tags jsonb, tag text) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN tags ? tag;

CREATE PROCEDURE protect(name regclass, visible text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', name);
    EXECUTE format('CREATE POLICY visible ON %s USING (%s)', name, visible);
END $$;

-- For a table with tenant_id and workspace_id.
CREATE PROCEDURE isolate(name regclass, also text DEFAULT 'true') LANGUAGE plpgsql AS $$
BEGIN
    CALL protect(
        name, format('tenant_id = (SELECT bound_tenant()) AND workspace_id = (SELECT bound_workspace()) AND (%s)', also)
    );
END $$;

-- For a table with audience_id.
CREATE PROCEDURE follow_audience(name regclass, also text DEFAULT 'true') LANGUAGE plpgsql AS $$
BEGIN
    CALL protect(name, format(
        'audience_id IN (SELECT unnest(coalesce(bound(%L)::bigint[], visible_audience_ids()))) AND (%s)', 'audiences', also
    ));
END $$;

CREATE PROCEDURE keep_viewers_out(VARIADIC names regclass[]) LANGUAGE plpgsql AS $$
DECLARE
    name regclass;
    writer text := $policy$(SELECT bound('role') IN ('member', 'admin', 'owner'))$policy$;
BEGIN
    FOREACH name IN ARRAY names LOOP
        EXECUTE format('CREATE POLICY inserts ON %s AS RESTRICTIVE FOR INSERT WITH CHECK (%s)', name, writer);
        EXECUTE format('CREATE POLICY updates ON %s AS RESTRICTIVE FOR UPDATE USING (%s)', name, writer);
        EXECUTE format('CREATE POLICY deletes ON %s AS RESTRICTIVE FOR DELETE USING (%s)', name, writer);
    END LOOP;
END $$;

CREATE TABLE projects (
    tenant_id uuid NOT NULL DEFAULT bound_tenant(),
    workspace_id uuid NOT NULL DEFAULT bound_workspace(),
    name text NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, workspace_id, name)
);
CALL isolate('projects', $$(SELECT bound_projects() = 'null') OR (SELECT bound_projects()) ? name$$);

-- An audience is the rows of one project that the same callers may see. Every row of memory belongs to one, and every
-- unique key and statistic lies within one, so that neither can tell of a hidden row.
CREATE TABLE audiences (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id uuid NOT NULL DEFAULT bound_tenant(),
    workspace_id uuid NOT NULL DEFAULT bound_workspace(),
    project text NOT NULL,
    classification text NOT NULL CHECK (secrecy(classification) IS NOT NULL),
    personal_to text NOT NULL, -- the subject, or '' where the project shares the rows
    chunk_count bigint NOT NULL DEFAULT 0,
    term_count bigint NOT NULL DEFAULT 0,
    chunks_made bigint NOT NULL DEFAULT 0, -- a chunk's id is its audience's id * 2^32 + this count at the time
    has_edges boolean NOT NULL DEFAULT false, -- until it does, a search need not look for any
    UNIQUE (project, classification, personal_to, tenant_id, workspace_id),
    FOREIGN KEY (tenant_id, workspace_id, project) REFERENCES projects ON DELETE CASCADE
) WITH (fillfactor = 50);
-- `IS TRUE` keeps a planner from taking the tenant for a way into the index, and so reading all of its audiences.
CALL protect('audiences', $$
    (tenant_id = (SELECT bound_tenant()) AND workspace_id = (SELECT bound_workspace())) IS TRUE
    AND ((SELECT bound_projects() = 'null') OR (SELECT bound_projects()) ? project)
    AND secrecy(classification) <= (SELECT secrecy(bound('clearance')))
    AND (personal_to IN ('', (SELECT bound('subject'))) OR (SELECT bound('maintenance')::boolean))
$$);

-- The policy above decides; the branch only lets the index find a few projects among many.
CREATE FUNCTION visible_audience_ids() RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF bound_projects() = 'null' THEN
        RETURN ARRAY(SELECT id FROM audiences);
    END IF;
    RETURN ARRAY(
        SELECT id FROM audiences WHERE project = ANY (ARRAY(SELECT jsonb_array_elements_text(bound_projects())))
    );
END $$;

CREATE VIEW visible_audiences WITH (security_invoker) AS SELECT * FROM audiences
    WHERE id = ANY ((SELECT coalesce(bound('audiences')::bigint[], visible_audience_ids()))::bigint[]);

CREATE TABLE sessions (
    audience_id bigint NOT NULL REFERENCES audiences ON DELETE CASCADE,
    id text NOT NULL,
    started_at timestamptz NOT NULL,
    ended_at timestamptz,
    turns integer NOT NULL DEFAULT 0,
    PRIMARY KEY (audience_id, id)
);
CALL follow_audience('sessions');

CREATE TABLE observations (
    id uuid PRIMARY KEY,
    audience_id bigint NOT NULL REFERENCES audiences ON DELETE CASCADE,
    status text NOT NULL CHECK (status IN ('active', 'deleted', 'archived', 'superseded')),
    fingerprint text NOT NULL,
    size integer NOT NULL, -- of the content in bytes, so that a page is cut before it is read
    revision integer NOT NULL,
    content text NOT NULL,
    title text,
    type text NOT NULL,
    topic_key text,
    session_id text,
    turn integer, -- its place in the session
    author text,
    subject_id text NOT NULL,
    tags jsonb NOT NULL,
    source text,
    confidence double precision NOT NULL,
    importance double precision NOT NULL,
    reinforcements integer NOT NULL,
    reinforced_at timestamptz,
    time_given boolean NOT NULL, -- created_at came from the caller
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL
);
CREATE UNIQUE INDEX observations_once ON observations (fingerprint, audience_id)
    WHERE status = 'active' AND topic_key IS NULL;
CREATE UNIQUE INDEX observations_topic ON observations (topic_key, audience_id)
    WHERE status = 'active' AND topic_key IS NOT NULL;
CREATE INDEX observations_newest ON observations (audience_id, status, created_at, id);
CREATE INDEX observations_session ON observations (audience_id, session_id, status, created_at, id)
    WHERE session_id IS NOT NULL;
CREATE INDEX observations_source ON observations (audience_id, source, status, created_at, id) WHERE source IS NOT NULL;
CALL follow_audience('observations');

-- What an observation said before. Seeing one takes the right to its audience then, and to the observation now.
CREATE TABLE revisions (
    observation_id uuid NOT NULL REFERENCES observations ON DELETE CASCADE,
    revision integer NOT NULL,
    audience_id bigint NOT NULL,
    subject_id text NOT NULL,
    size integer NOT NULL,
    observation jsonb NOT NULL,
    PRIMARY KEY (observation_id, revision)
);
CALL follow_audience('revisions', 'EXISTS (SELECT FROM observations o WHERE o.id = observation_id OFFSET 0)');

-- Seeing an edge takes the right to the audiences that its ends had when it was made, and to both ends now.
CREATE TABLE edges (
    id uuid PRIMARY KEY,
    source_id uuid NOT NULL REFERENCES observations ON DELETE CASCADE,
    target_id uuid NOT NULL REFERENCES observations ON DELETE CASCADE,
    source_audience_id bigint NOT NULL,
    target_audience_id bigint NOT NULL,
    type text NOT NULL,
    valid_from timestamptz NOT NULL,
    valid_until timestamptz,
    created_at timestamptz NOT NULL
);
CREATE INDEX edges_source ON edges (source_id);
CREATE INDEX edges_newest ON edges (source_audience_id, created_at, id);
CREATE INDEX edges_target ON edges (target_id);
CALL protect('edges', $$
    source_audience_id IN (SELECT unnest(visible_audience_ids()))
    AND target_audience_id IN (SELECT unnest(visible_audience_ids()))
    AND EXISTS (SELECT FROM observations o WHERE o.id = source_id OFFSET 0)
    AND EXISTS (SELECT FROM observations o WHERE o.id = target_id OFFSET 0)
$$);

-- All that follows is derived from active observations, and goes when they do.

CREATE TABLE chunks (
    id bigint PRIMARY KEY,
    audience_id bigint NOT NULL,
    observation_id uuid NOT NULL REFERENCES observations ON DELETE CASCADE,
    place bigint, -- a hash of the session plus the turn, on an observation's first chunk: neighbours differ by one
    postings bytea NOT NULL, -- its own postings, packed
    passage text NOT NULL
) WITH (toast_tuple_target = 8160);
CREATE INDEX chunks_observation ON chunks (observation_id);
CREATE INDEX chunks_place ON chunks (place) WHERE place IS NOT NULL;
CALL follow_audience('chunks');

-- A term is the 64-bit hash of a word, a name or a cue.
CREATE TABLE terms (
    audience_id bigint NOT NULL,
    term bigint NOT NULL,
    chunk_count integer NOT NULL,
    PRIMARY KEY (audience_id, term)
) WITH (fillfactor = 70);
CALL follow_audience('terms');

CREATE TABLE postings (
    audience_id bigint NOT NULL,
    term bigint NOT NULL,
    chunk_id bigint NOT NULL,
    weight smallint NOT NULL,
    PRIMARY KEY (audience_id, term, weight, chunk_id)
) WITH (autovacuum_vacuum_insert_scale_factor = 0.02);
CALL follow_audience('postings');

CREATE TABLE embeddings (
    chunk_id bigint NOT NULL REFERENCES chunks ON DELETE CASCADE,
    model text NOT NULL,
    audience_id bigint NOT NULL,
    vector bytea STORAGE EXTERNAL NOT NULL, -- little-endian 16-bit floats
    tokens bytea STORAGE EXTERNAL NOT NULL, -- one bit a dimension
    PRIMARY KEY (chunk_id, model)
) WITH (toast_tuple_target = 8160);
CALL follow_audience('embeddings');

-- How many of an audience's chunks each model has embedded.
CREATE TABLE coverage (
    audience_id bigint NOT NULL REFERENCES audiences ON DELETE CASCADE,
    model text NOT NULL,
    chunk_count bigint NOT NULL,
    PRIMARY KEY (audience_id, model)
) WITH (fillfactor = 50);
CALL follow_audience('coverage');

-- pgvector's copy of the embeddings. The migration makes one partial HNSW index for each model, over the rows in_graph.
CREATE TABLE vector_index (
    chunk_id bigint NOT NULL REFERENCES chunks ON DELETE CASCADE,
    audience_id bigint NOT NULL,
    in_graph boolean NOT NULL,
    model text NOT NULL,
    embedding halfvec STORAGE MAIN NOT NULL,
    PRIMARY KEY (chunk_id, model)
);
CREATE INDEX vector_index_scan ON vector_index (audience_id, model) WHERE NOT in_graph;
CALL follow_audience('vector_index');

CALL keep_viewers_out(
    'projects', 'audiences', 'sessions', 'observations', 'revisions', 'edges', 'chunks', 'terms', 'postings',
    'embeddings', 'coverage', 'vector_index'
);
