CREATE TABLE users (
    name       text PRIMARY KEY,
    role       text        NOT NULL,
    password   text        NOT NULL, -- salted and stretched
    created_at timestamptz NOT NULL DEFAULT now()
);

-- Sessions, and the one-time links that open one. Those without a user stand for the admin's token.
CREATE TABLE sessions (
    digest     text PRIMARY KEY,
    is_link    boolean     NOT NULL,
    user_name  text REFERENCES users ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);

CREATE TABLE api_tokens (
    name       text PRIMARY KEY,
    digest     text        NOT NULL UNIQUE,
    role       text        NOT NULL,
    created_by text        NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    used_at    timestamptz
);

CREATE TABLE login_attempts (
    key      text PRIMARY KEY,
    since    timestamptz NOT NULL DEFAULT now(),
    attempts integer     NOT NULL
);

CREATE TABLE audit (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL DEFAULT now(),
    actor   text        NOT NULL,
    address text        NOT NULL,
    action  text        NOT NULL,
    body    text,
    status  integer
);

CREATE INDEX ON audit (at);

ALTER TABLE events ADD COLUMN schema_change boolean NOT NULL DEFAULT false;

-- Periodic work of which the gateways take one turn between them.
CREATE TABLE rounds (
    name      text PRIMARY KEY,
    number    bigint      NOT NULL, -- of the last that began
    concluded bigint      NOT NULL,
    at        timestamptz NOT NULL
);

CREATE TABLE job_samples (
    job           text,
    at            timestamptz,
    changes       bigint NOT NULL,
    snapshot_rows bigint NOT NULL,
    lag_seconds   double precision,
    PRIMARY KEY (job, at)
);

-- A row starts when trouble is first seen, and becomes an incident if that lasts.
CREATE TABLE incidents (
    id         uuid PRIMARY KEY,
    alert      text        NOT NULL,
    subject    text        NOT NULL,
    trouble    text        NOT NULL,
    detail     text        NOT NULL,
    started_at timestamptz NOT NULL,
    announced  boolean     NOT NULL,
    well_since timestamptz,
    ended_at   timestamptz
);

CREATE UNIQUE INDEX ON incidents (alert, subject, trouble) WHERE ended_at IS NULL;

-- How far each alert has been told of a subject's syncs, refreshes and schema changes.
CREATE TABLE alert_marks (
    alert       text,
    subject     text,
    finished_at timestamptz,
    event       bigint NOT NULL,
    PRIMARY KEY (alert, subject)
);

CREATE TABLE alert_outbox (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    alert    text        NOT NULL,
    notice   text        NOT NULL, -- JSON
    due_at   timestamptz NOT NULL DEFAULT now(),
    attempts integer     NOT NULL DEFAULT 0,
    error    text
);

CREATE INDEX ON alert_outbox (alert, id);
