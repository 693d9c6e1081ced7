-- SQLite and Postgres both read this. Times are milliseconds since 1970, and a column named for a Go type holds it as JSON.

-- +goose Up
CREATE TABLE team_members (
    id       BIGINT PRIMARY KEY, -- GitHub's
    login    TEXT NOT NULL,
    emails   TEXT NOT NULL,
    token    BYTEA NOT NULL,
    requests TEXT NOT NULL DEFAULT '[]'
);

CREATE TABLE team_sessions (
    hash    TEXT PRIMARY KEY,
    member  BIGINT NOT NULL REFERENCES team_members ON DELETE CASCADE,
    expires BIGINT NOT NULL
);

CREATE TABLE team_runs (
    id       TEXT PRIMARY KEY,
    member   BIGINT NOT NULL REFERENCES team_members ON DELETE CASCADE,
    command  TEXT NOT NULL,
    original TEXT NOT NULL,
    created  BIGINT NOT NULL,
    task     TEXT NOT NULL,
    run      TEXT NOT NULL,
    live     BOOLEAN NOT NULL,
    active   BOOLEAN NOT NULL,
    holder   TEXT NOT NULL DEFAULT '',
    lease    BIGINT NOT NULL DEFAULT 0,
    UNIQUE (member, command)
);
CREATE INDEX team_runs_by_member ON team_runs (member, created);
CREATE INDEX team_runs_by_original ON team_runs (original);
CREATE INDEX team_runs_active ON team_runs (lease) WHERE active;

CREATE TABLE team_events (
    run    TEXT NOT NULL REFERENCES team_runs ON DELETE CASCADE,
    number BIGINT NOT NULL,
    event  TEXT NOT NULL,
    PRIMARY KEY (run, number)
);

CREATE TABLE team_files (
    run  TEXT NOT NULL REFERENCES team_runs ON DELETE CASCADE,
    name TEXT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (run, name)
);
