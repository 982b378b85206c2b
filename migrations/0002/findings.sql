-- Format 2: what the audits found before the last refresh, for `report finding-changes`.

-- One row, once there has been a refresh that can be compared with the crawl before it.
CREATE TABLE _comparison (
    crawl  INTEGER NOT NULL,             -- the refresh
    audits TEXT                          -- a JSON list of those that ran; NULL while nothing differs
);

CREATE TABLE _earlier_findings (
    audit  TEXT NOT NULL,
    target TEXT NOT NULL,
    PRIMARY KEY (audit, target)
) WITHOUT ROWID;
