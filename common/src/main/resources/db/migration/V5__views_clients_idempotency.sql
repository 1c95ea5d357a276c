ALTER TABLE tables
    ADD COLUMN kind text NOT NULL DEFAULT 'TABLE' CHECK (kind IN ('TABLE', 'VIEW')),
    -- A table that was given another location still has files in these.
    ADD COLUMN former_locations text[] NOT NULL DEFAULT '{}',
    ALTER COLUMN location TYPE text COLLATE "C";

CREATE INDEX ON tables (location);
CREATE INDEX relocated_tables ON tables (namespace) WHERE former_locations <> '{}';

CREATE TABLE catalog_clients (
    name          text COLLATE "C" PRIMARY KEY,
    secret_digest text        NOT NULL UNIQUE,
    secret_made   timestamptz NOT NULL DEFAULT now(),
    rights        text        NOT NULL -- JSON
);

-- The outcome of each recent request that came with an Idempotency-Key.
CREATE TABLE catalog_receipts (
    key     uuid,
    caller  text,
    request bigint      NOT NULL, -- a hash of its method, URL and body
    status  integer,              -- null if the reply is the table or view as it is now, or is empty
    body    bytea,
    at      timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (key, caller)
);
