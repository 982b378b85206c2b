-- Which findings are new since the crawl before the last refresh, and which are fixed?
-- Not on Spark: earlier findings are not exported
--
-- FINDING_CHANGES runs the audits, and compares their targets with those that the refresh kept.
SELECT value ->> 'audit' AS Audit, value ->> 'target' AS Target, value ->> 'change' AS Change
FROM JSON_EACH(FINDING_CHANGES())
ORDER BY 1, 2
