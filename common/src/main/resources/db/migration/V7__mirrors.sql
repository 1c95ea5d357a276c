CREATE TABLE mirror_streams (
    stream text PRIMARY KEY,
    owner  text NOT NULL, -- marks the stream's tables in ClickHouse
    done   uuid           -- the last commit's plan that ClickHouse has carried out
);

-- A table's rows, written to ClickHouse but not yet published.
CREATE TABLE mirror_loads (
    id     uuid PRIMARY KEY,
    stream text NOT NULL,
    store  text NOT NULL -- JSON
);

CREATE INDEX ON mirror_loads (stream);

CREATE TABLE mirror_chunks (
    load   uuid REFERENCES mirror_loads ON DELETE CASCADE,
    number integer,
    marker text NOT NULL,
    PRIMARY KEY (load, number)
);
