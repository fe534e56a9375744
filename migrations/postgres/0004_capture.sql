-- What capture knows about the observations that it makes. Every digest lies within one audience.

CREATE TABLE captures (
    observation_id uuid PRIMARY KEY REFERENCES observations ON DELETE CASCADE,
    audience_id bigint NOT NULL,
    kind text NOT NULL CHECK (kind IN ('turn', 'fact', 'summary')),
    digest text NOT NULL, -- equal when the same subject says the same again
    said_at timestamptz NOT NULL, -- the last time that it was said
    revision integer NOT NULL, -- the last that capture wrote; a later one is a person's edit
    gist text, -- of a fact's words, whoever says them
    slot text, -- equal for facts of which only one can be current
    perspective text,
    fact_subject text,
    fact_predicate text,
    prompt_version text
);
CREATE INDEX captures_digest ON captures (audience_id, digest);
CREATE INDEX captures_gist ON captures (audience_id, gist) WHERE gist IS NOT NULL;
CREATE INDEX captures_slot ON captures (audience_id, slot) WHERE slot IS NOT NULL;
CALL follow_audience('captures', 'EXISTS (SELECT FROM observations o WHERE o.id = observation_id OFFSET 0)');

-- Which sentence of a turn makes which statement, so that a superseded one can be taken out of it.
CREATE TABLE mentions (
    turn_id uuid NOT NULL REFERENCES observations ON DELETE CASCADE,
    audience_id bigint NOT NULL,
    gist text NOT NULL,
    sentence text NOT NULL, -- the gist of the whole sentence
    PRIMARY KEY (turn_id, gist, sentence)
);
CREATE INDEX mentions_gist ON mentions (audience_id, gist);
CALL follow_audience('mentions', 'EXISTS (SELECT FROM observations o WHERE o.id = turn_id OFFSET 0)');

CREATE TABLE derivations (
    derived_id uuid NOT NULL REFERENCES observations ON DELETE CASCADE,
    source_id uuid NOT NULL REFERENCES observations ON DELETE CASCADE,
    audience_id bigint NOT NULL,
    needs_all boolean NOT NULL, -- it goes with any one source, as a summary does, and not only with the last
    PRIMARY KEY (derived_id, source_id)
);
CREATE INDEX derivations_source ON derivations (source_id);
CALL follow_audience('derivations');

CALL keep_viewers_out('captures', 'mentions', 'derivations');
