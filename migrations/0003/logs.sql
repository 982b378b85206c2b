-- Access logs: a sample of each log's requests, by which a filtered or sorted copy is recognised.

CREATE TABLE _log_samples (
    log  INTEGER NOT NULL,               -- as in _log_marks
    hash INTEGER NOT NULL,               -- of one request
    PRIMARY KEY (log, hash)
) WITHOUT ROWID;

-- Deleting every row also forgets the logs, so that they can be imported afresh. The LIMIT is 0
-- while a hit remains, so that deleting one row does not scan the marks and samples.
DROP TRIGGER IF EXISTS _hits_delete;
CREATE TRIGGER _hits_delete INSTEAD OF DELETE ON Hits BEGIN
    DELETE FROM _hits WHERE url = OLD.Url AND status = OLD.Status;
    DELETE FROM _log_marks WHERE log IN (
        SELECT log FROM _log_marks LIMIT iif(EXISTS (SELECT 1 FROM _hits), 0, -1));
    DELETE FROM _log_samples WHERE log IN (
        SELECT log FROM _log_samples LIMIT iif(EXISTS (SELECT 1 FROM _hits), 0, -1));
END;
