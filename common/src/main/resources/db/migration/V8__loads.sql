CREATE TABLE load_progress (
    name         text PRIMARY KEY,
    id           text    NOT NULL, -- in the names of its scratch tables
    route        text    NOT NULL, -- JSON: the source, start and target that this progress is about
    position     text,             -- JSON
    columns      text    NOT NULL DEFAULT '{}', -- JSON: the inferred types
    pending      text,             -- JSON: a run that is staged, and perhaps not in the target yet
    window_end   timestamptz,
    done         boolean NOT NULL DEFAULT false,
    runs         bigint  NOT NULL DEFAULT 0,
    records      bigint  NOT NULL DEFAULT 0,
    rows         bigint  NOT NULL DEFAULT 0,
    dead_letters bigint  NOT NULL DEFAULT 0,
    objects      bigint  NOT NULL DEFAULT 0
);

-- The S3 objects that a load has taken, or that were there before its start.
CREATE TABLE load_objects (
    name text NOT NULL REFERENCES load_progress ON DELETE CASCADE,
    key  text COLLATE "C" NOT NULL,
    etag text NOT NULL,
    PRIMARY KEY (name, key)
);

CREATE TABLE load_runs (
    name text   NOT NULL REFERENCES load_progress ON DELETE CASCADE,
    id   bigint GENERATED ALWAYS AS IDENTITY,
    run  text   NOT NULL, -- JSON
    PRIMARY KEY (name, id)
);
