-- Which pages, start pages aside, does no page link to?
-- Audit: no page links to it
SELECT Url
FROM Pages
WHERE (Depth IS NULL OR Depth > 0)
  AND Url NOT IN (SELECT Url FROM Ranks)
ORDER BY Url
