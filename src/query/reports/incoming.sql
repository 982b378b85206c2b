-- How many incoming links has each page?
--
-- Ranks is Hyperlinks grouped by Link. The LEFT JOIN keeps the pages that nothing links to.
SELECT Pages.Url, COALESCE(Ranks.Rank, 0) AS Links
FROM Pages
LEFT JOIN Ranks ON Ranks.Url = Pages.Url
ORDER BY Links DESC, Pages.Url
