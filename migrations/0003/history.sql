-- The site over time; src/store/history explains it. It outlives `--replace`, so it names addresses
-- by their text and not by their ids.

-- 1 from when a crawl ends until it is older than `--keep-history`.
ALTER TABLE _crawls ADD COLUMN is_in_history INTEGER;
UPDATE _crawls SET is_in_history = 1 WHERE id = (SELECT max(id) FROM _crawls WHERE state <> 'running');

CREATE TABLE _history_changes (
    crawl     INTEGER NOT NULL,
    url       TEXT NOT NULL,
    change    TEXT NOT NULL,
    field     TEXT,
    old_value TEXT,
    new_value TEXT
);

CREATE INDEX _history_changes_by_crawl ON _history_changes (crawl);
CREATE INDEX _history_changes_by_url ON _history_changes (url);

CREATE VIEW _PageHistory (Crawl, Url, Change, Field, Before, After) AS
SELECT crawl, url, change, field, old_value, new_value FROM _history_changes;

-- A row of _comparison stays as a snapshot, once its audits are filled in.
ALTER TABLE _comparison ADD COLUMN pages INTEGER;
ALTER TABLE _comparison ADD COLUMN indexable INTEGER;
ALTER TABLE _comparison ADD COLUMN counted_audits TEXT; -- a JSON list of those that had anything to judge
CREATE INDEX _comparison_by_crawl ON _comparison (crawl);

CREATE TABLE _old_findings AS SELECT * FROM _earlier_findings;
DROP TABLE _earlier_findings;

CREATE TABLE _earlier_findings (
    id          INTEGER PRIMARY KEY,
    audit       TEXT NOT NULL,
    target      TEXT NOT NULL,
    links       TEXT NOT NULL DEFAULT '[]', -- a JSON list of [page, redirecting address]; a blob if it is long
    since       INTEGER NOT NULL DEFAULT 0, -- the first snapshot that has it
    until       INTEGER,                    -- the first that no longer does
    is_unjudged INTEGER NOT NULL DEFAULT 0  -- it went without having been checked again
);

INSERT INTO _earlier_findings (audit, target) SELECT audit, target FROM _old_findings;
DROP TABLE _old_findings;

-- These two hold the crawl before a refresh, and are empty once that is complete.

-- The columns of the view _AddressStates, in src/store/views.sql.
CREATE TABLE _earlier_addresses (
    url              TEXT PRIMARY KEY,
    role             TEXT NOT NULL,
    status           TEXT,
    is_answered      INTEGER NOT NULL,
    bytes            INTEGER,
    hops             TEXT,
    landing          TEXT,
    landing_fragment TEXT,
    landing_status   TEXT
) WITHOUT ROWID;

CREATE TABLE _earlier_pages (
    url   TEXT PRIMARY KEY,
    state BLOB NOT NULL                  -- see src/change/state.rs
);
