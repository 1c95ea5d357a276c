-- The streams that write to other people's catalogs.
CREATE TABLE outside_streams (
    stream              text PRIMARY KEY,
    multi_table_commits boolean NOT NULL,
    -- The last commit, until all of it has reached the catalog.
    undelivered         text
);

CREATE TABLE outside_tables (
    stream       text,
    uuid         text,
    connection   text    NOT NULL,
    namespace    text    NOT NULL,
    name         text    NOT NULL,
    stream_table integer NOT NULL,
    location     text    NOT NULL,
    -- The last commit that changed it, which the table must say too.
    last_commit  bigint  NOT NULL,
    behind_since bigint,
    PRIMARY KEY (stream, uuid)
);

CREATE INDEX ON outside_tables (connection, namespace, name);
