-- A table's rows, written but not yet published.
CREATE TABLE staged_loads (
    id           uuid PRIMARY KEY,
    stream       text    NOT NULL,
    stream_table integer NOT NULL,
    layout       text    NOT NULL
);

CREATE INDEX ON staged_loads (stream);

CREATE TABLE staged_chunks (
    load   uuid REFERENCES staged_loads ON DELETE CASCADE,
    number integer,
    marker text   NOT NULL,
    files  text[] NOT NULL, -- each as Iceberg's JSON for a data file
    PRIMARY KEY (load, number)
);

-- The writer does not expire a snapshot that has a row here. One that was current in the last two minutes needs none.
CREATE TABLE snapshot_holds (
    holder      text,
    snapshot_id bigint,
    until       timestamptz NOT NULL DEFAULT 'infinity',
    PRIMARY KEY (holder, snapshot_id)
);
