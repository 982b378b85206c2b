-- How many pages and findings did each crawl have?
-- Input: trends
-- Not on Spark: earlier findings are not exported
--
-- crawlite counts the findings that each refresh has kept, runs the audits for the latest crawls, and
-- passes the counts in as a JSON list. A Value is NULL where it was not checked.
SELECT value ->> 0 AS Crawl, value ->> 1 AS FinishedAt, value ->> 2 AS Measure, value ->> 3 AS Value
FROM JSON_EACH(:trends)
ORDER BY key
