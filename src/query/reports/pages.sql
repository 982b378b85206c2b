-- What is known of each page?
-- Sums up: the crawl
-- Not on Spark: Depth and PageRank are per crawl
--
-- LinksIn counts the pages that link to it, and MainLinksIn those that do so in their main text and
-- not only in a menu. An older crawlite did not store that, nor MainWords.
SELECT Url, Title, (SELECT NULLIF(H1, '') FROM _FirstHeadings WHERE Url = Pages.Url) AS H1,
       Indexable, Depth, MainWords,
       COALESCE((SELECT Rank FROM Ranks WHERE Url = Pages.Url), 0) AS LinksIn,
       IIF(MainWords IS NULL, NULL, (SELECT Rank FROM _MainRanks WHERE Url = Pages.Url)) AS MainLinksIn,
       (SELECT COUNT(*) FROM Hyperlinks WHERE Url = Pages.Url) AS LinksOut,
       PageRank
FROM Pages
ORDER BY Url
