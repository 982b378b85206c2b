-- Which pages can no clicks from a start page reach?
-- Audit: no clicks lead to it from a start page
-- Severity: warning
-- Why: Visitors cannot get here by clicking from the start page.
-- Mend: Link to the page from one that can be reached, or delete it.
-- Needs: requests, start page, followed links
-- Same cause as: orphans
-- Not on Spark: Depth is per crawl
--
-- Besides the orphans, these are the pages that only other unreachable pages link to.
SELECT Url
FROM Pages
WHERE Depth IS NULL
  AND EXISTS (SELECT 1 FROM Pages WHERE Depth IS NOT NULL) -- without a start page, nothing is known
  AND Url NOT IN (SELECT Url FROM _ErrorPages)
ORDER BY Url
