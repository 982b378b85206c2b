-- What is in this crawl?
-- Sums up: the crawl
-- Not on Spark: it describes one crawl
WITH Last AS (SELECT * FROM Crawls ORDER BY Id DESC LIMIT 1)
SELECT 'Sources' AS Item, (SELECT GROUP_CONCAT(value, ', ') FROM Last, JSON_EACH(Sources)) AS Value
UNION ALL SELECT 'Started', (SELECT StartedAt FROM Last)
UNION ALL SELECT 'Finished', COALESCE((SELECT FinishedAt FROM Last), 'not yet')
UNION ALL SELECT 'Pages', COUNT(*) FROM Pages
UNION ALL SELECT 'Hyperlinks', COALESCE(SUM(Rank), 0) FROM Ranks
UNION ALL SELECT 'Words', COALESCE(SUM(Freq), 0) FROM Wordcounts
UNION ALL SELECT 'Distinct words', COUNT(*) FROM Wordcounts
UNION ALL SELECT 'Greatest depth', MAX(Depth) FROM Pages
-- Without a start page no page has a Depth, and the answer is unknown.
UNION ALL SELECT 'Unreachable pages', NULLIF(COUNT(*) - COUNT(Depth), COUNT(*)) FROM Pages
UNION ALL SELECT 'Broken addresses', COUNT(*) FROM Resources WHERE Broken
UNION ALL SELECT 'Redirects', COUNT(Redirect) FROM Resources
UNION ALL SELECT 'Skipped', COUNT(ErrorKind) FROM Resources
