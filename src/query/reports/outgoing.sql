-- How many outgoing links has each page?
--
-- Grouping Hyperlinks by Url would miss the pages that have no links, so this starts from Pages.
SELECT Url, (SELECT COUNT(*) FROM Hyperlinks WHERE Hyperlinks.Url = Pages.Url) AS Links
FROM Pages
ORDER BY Links DESC, Url
