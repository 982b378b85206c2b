-- Access logs: hits by day and by robot, and imports of one virtual host.

CREATE TABLE _undated_hits AS SELECT * FROM _hits;
DROP VIEW Hits;
DROP TABLE _hits;

-- The defaults mean "not known", which is what format 1's hits get. The key's columns come first,
-- or SQLite 3.40's integrity check reports a NULL that is not there.
CREATE TABLE _hits (
    url    TEXT NOT NULL,
    status INTEGER NOT NULL,
    day    INTEGER NOT NULL DEFAULT -1,  -- since 1970-01-01, in UTC
    robot  TEXT NOT NULL DEFAULT '?',    -- '' for a user agent that names none
    hits   INTEGER NOT NULL,
    PRIMARY KEY (url, status, day, robot)
) WITHOUT ROWID;

INSERT INTO _hits (url, status, hits) SELECT url, status, hits FROM _undated_hits;
DROP TABLE _undated_hits;

-- The hosts whose requests were taken from the log, with commas between them; '' for all.
ALTER TABLE _log_marks ADD COLUMN hosts TEXT NOT NULL DEFAULT '';

CREATE VIEW Hits (Url, Status, Hits) AS
SELECT url, status, CAST(SUM(hits) AS INTEGER) FROM _hits GROUP BY url, status;

CREATE VIEW _DailyHits (Url, Status, Day, Robot, Hits) AS
SELECT url, status, CAST(date(nullif(day, -1) * 86400, 'unixepoch') AS TEXT),
       CAST(nullif(nullif(robot, '?'), '') AS TEXT), CAST(SUM(hits) AS INTEGER)
FROM _hits
GROUP BY url, status, day, 4;

-- Deleting every row also forgets the logs, so that they can be imported afresh.
CREATE TRIGGER _hits_delete INSTEAD OF DELETE ON Hits BEGIN
    DELETE FROM _hits WHERE url = OLD.Url AND status = OLD.Status;
    DELETE FROM _log_marks WHERE log IN (
        SELECT log FROM _log_marks LIMIT iif(EXISTS (SELECT 1 FROM _hits), 0, -1));
END;
