-- Which pages matter most?
-- Not on Spark: PageRank is per crawl
--
-- PageRank is the share of time that a reader who clicks at random spends on a page. It takes
-- iteration, so it is worked out when a crawl ends.
SELECT Url, PageRank
FROM Pages
ORDER BY PageRank DESC, Url
