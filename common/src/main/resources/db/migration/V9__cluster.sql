-- The processes of a cluster, while they live. One JVM uses none of this.
CREATE TABLE members (
    id             text PRIMARY KEY,
    bus_version    integer     NOT NULL,
    services       text[]      NOT NULL,
    kinds          text[]      NOT NULL, -- of the units that it takes
    host           text        NOT NULL,
    grid_port      integer     NOT NULL,
    bus_port       integer     NOT NULL,
    certificate    text        NOT NULL,
    bus_key        text        NOT NULL, -- encrypted
    warehouse_mark text        NOT NULL,
    started        timestamptz NOT NULL,
    seen           timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE placements (
    kind   text,
    name   text,
    member text   NOT NULL REFERENCES members ON DELETE CASCADE,
    term   bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (kind, name)
);

CREATE TABLE locks (
    name   text PRIMARY KEY,
    member text NOT NULL REFERENCES members ON DELETE CASCADE
);

CREATE VIEW takers AS
SELECT id, taken AS kind, seen > now() - interval '3 seconds' AS responsive,
       (SELECT count(*) FROM placements WHERE member = id AND kind = taken) AS units
FROM members, unnest(kinds) taken;

-- A function, so that the lock is never held while a client that may freeze has the word.
CREATE FUNCTION place(unit_kind text, unit_name text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM placements WHERE kind = unit_kind AND name = unit_name) THEN
        PERFORM pg_advisory_xact_lock(hashtext('tarn placements'));
        INSERT INTO placements (kind, name, member)
        SELECT unit_kind, unit_name, id FROM takers WHERE kind = unit_kind ORDER BY responsive DESC, units, random() LIMIT 1
        ON CONFLICT DO NOTHING;
    END IF;
    RETURN (SELECT member FROM placements WHERE kind = unit_kind AND name = unit_name);
EXCEPTION WHEN foreign_key_violation THEN
    RETURN NULL; -- The chosen member has just left.
END $$;

-- Hazelcast admits only members that know this name. It is no table, so that no backup carries it.
DO $$ BEGIN
    EXECUTE format('CREATE VIEW cluster AS SELECT %L::text AS name', gen_random_uuid());
END $$;
