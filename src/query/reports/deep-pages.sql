-- Which pages are more than a few clicks from a start page?
-- Argument: CLICKS = 3
-- Audit: {Depth} clicks from a start page
-- Severity: notice
-- Why: Visitors and search engines seldom get this far.
-- Mend: Link to the page from a menu or an index.
-- Needs: requests, start page, followed links
-- Rests on: depth
-- Details: SELECT IIF(IS_ARCHIVE_ADDRESS(:Url), 'low', NULL) AS Priority
-- Not on Spark: Depth is per crawl
SELECT Url, Depth
FROM Pages
WHERE Depth > :clicks
ORDER BY Depth DESC, Url
