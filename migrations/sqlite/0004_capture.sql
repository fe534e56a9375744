-- What capture knows about its observations. The PostgreSQL migration of the same name explains the tables.

CREATE TABLE captures (
    observation_id text NOT NULL PRIMARY KEY REFERENCES observations ON DELETE CASCADE,
    audience_id integer NOT NULL,
    kind text NOT NULL CHECK (kind IN ('turn', 'fact', 'summary')),
    digest text NOT NULL,
    said_at timestamptz NOT NULL,
    revision integer NOT NULL,
    gist text,
    slot text,
    perspective text,
    fact_subject text,
    fact_predicate text,
    prompt_version text
);
CREATE INDEX captures_digest ON captures (audience_id, digest);
CREATE INDEX captures_gist ON captures (audience_id, gist) WHERE gist IS NOT NULL;
CREATE INDEX captures_slot ON captures (audience_id, slot) WHERE slot IS NOT NULL;

CREATE TABLE mentions (
    turn_id text NOT NULL REFERENCES observations ON DELETE CASCADE,
    audience_id integer NOT NULL,
    gist text NOT NULL,
    sentence text NOT NULL,
    PRIMARY KEY (turn_id, gist, sentence)
);
CREATE INDEX mentions_gist ON mentions (audience_id, gist);

CREATE TABLE derivations (
    derived_id text NOT NULL REFERENCES observations ON DELETE CASCADE,
    source_id text NOT NULL REFERENCES observations ON DELETE CASCADE,
    audience_id integer NOT NULL,
    needs_all boolean NOT NULL,
    PRIMARY KEY (derived_id, source_id)
);
CREATE INDEX derivations_source ON derivations (source_id);
