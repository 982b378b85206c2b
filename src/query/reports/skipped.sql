-- What did the crawl leave out, and why?
-- Audit: not read: {Error}
-- Not on Spark: sitemaps are not exported
SELECT Url, ErrorKind, Error
FROM Resources
WHERE ErrorKind IS NOT NULL
UNION ALL
SELECT url, kind, 'this ' || kind || ' ' || error
FROM _start_errors
ORDER BY 1, 2
