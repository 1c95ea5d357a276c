CREATE TABLE definitions (
    kind           text    NOT NULL,
    name           text    NOT NULL,
    spec           text    NOT NULL, -- JSON, with each secret encrypted
    paused_by_hand boolean NOT NULL DEFAULT false,
    PRIMARY KEY (kind, name)
);

CREATE TABLE leases (
    name  text PRIMARY KEY,
    token bigint NOT NULL
);

CREATE TABLE events (
    subject    text        NOT NULL,
    id         bigint      GENERATED ALWAYS AS IDENTITY,
    at         timestamptz NOT NULL DEFAULT now(),
    level      text        NOT NULL,
    table_name text,
    message    text        NOT NULL,
    PRIMARY KEY (subject, id)
);
