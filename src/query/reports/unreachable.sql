-- Which pages can no clicks from a start page reach?
-- Audit: no clicks lead to it from a start page
-- Not on Spark: Depth is per crawl
--
-- Besides the orphans, these are the pages that only other unreachable pages link to.
SELECT Url
FROM Pages
WHERE Depth IS NULL
ORDER BY Url
