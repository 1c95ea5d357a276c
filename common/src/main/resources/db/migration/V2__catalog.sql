CREATE TABLE namespaces (
    name       text COLLATE "C" PRIMARY KEY, -- its levels, joined by the unit separator as in the REST spec
    parent     text COLLATE "C" REFERENCES namespaces,
    properties text NOT NULL DEFAULT '{}'
);

CREATE TABLE streams (
    name       text PRIMARY KEY,
    number     bigint NOT NULL,
    checkpoint text   NOT NULL
);

CREATE TABLE stream_state (
    stream text REFERENCES streams ON DELETE CASCADE,
    key    text,
    value  text NOT NULL,
    PRIMARY KEY (stream, key)
);

CREATE TABLE tables (
    namespace         text COLLATE "C" NOT NULL REFERENCES namespaces,
    name              text COLLATE "C" NOT NULL,
    location          text NOT NULL,
    metadata_location text NOT NULL,
    stream            text REFERENCES streams,
    stream_table      integer,
    behind_since      bigint,
    -- Between these commits the table was behind, so none of its snapshots agrees with the other tables there.
    gap_from          bigint,
    gap_to            bigint,
    -- Checked at the end of a statement, so that one statement can swap names.
    CONSTRAINT table_name_taken PRIMARY KEY (namespace, name) DEFERRABLE,
    UNIQUE (stream, stream_table)
);

CREATE TABLE commit_log (
    stream     text,
    number     bigint,
    at         timestamptz NOT NULL DEFAULT now(),
    checkpoint text        NOT NULL,
    PRIMARY KEY (stream, number)
);

-- A row stands until the table's next one, so it may outlive its row in commit_log.
CREATE TABLE commit_log_snapshots (
    stream       text,
    stream_table integer,
    number       bigint,
    snapshot_id  bigint,
    PRIMARY KEY (stream, stream_table, number)
);
