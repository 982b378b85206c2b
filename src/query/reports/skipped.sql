-- What did the crawl leave out, and why?
-- Audit: not read: {Error}
-- Severity: notice
-- Why: Nothing is known about what the crawl left out.
-- Mend: Raise the limit or loosen the filter that is named.
-- Needs: requests
-- Rests on: address
-- Same cause as: broken-links
-- Not on Spark: sitemaps are not exported
SELECT Url, ErrorKind, Error
FROM Resources
WHERE ErrorKind IS NOT NULL
UNION ALL
SELECT Url, Kind, 'this ' || Kind || ' ' || Error
FROM _StartErrors
ORDER BY 1, 2
