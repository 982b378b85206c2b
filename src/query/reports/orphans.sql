-- Which pages, start pages aside, does no page link to?
-- Audit: no page links to it
SELECT Url
FROM Pages
WHERE (Depth IS NULL OR Depth > 0)
  AND NOT EXISTS (SELECT 1 FROM Hyperlinks WHERE Link = Pages.Url)
ORDER BY Url
