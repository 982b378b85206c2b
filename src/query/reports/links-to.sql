-- Which pages link to this page?
-- Argument: PAGE
SELECT Url
FROM Hyperlinks
WHERE Link = :page
ORDER BY Url
