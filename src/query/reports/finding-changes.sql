-- Which findings are new since the crawl before the last refresh, and which are fixed?
-- Input: finding changes
-- Not on Spark: earlier findings are not exported
--
-- crawlite runs the audits, compares their findings with those that the refresh kept, and passes
-- the differences in as a JSON list.
SELECT value ->> 'audit' AS Audit, value ->> 'target' AS Target, value ->> 'change' AS Change
FROM JSON_EACH(:finding_changes)
ORDER BY 1, 2
