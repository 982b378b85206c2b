-- Which pages, start pages aside, does no page link to?
-- Audit: no page links to it
-- Severity: warning
-- Why: Visitors cannot get here by clicking.
-- Mend: Link to the page, or delete it.
-- Needs: followed links
SELECT Url
FROM Pages
WHERE (Depth IS NULL OR Depth > 0)
  AND Url NOT IN (SELECT Url FROM Ranks)
  AND Url NOT IN (SELECT Url FROM _ErrorPages)
ORDER BY Url
