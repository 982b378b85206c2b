-- What has each refresh found changed, in the whole site or on one page?
-- Argument: PAGE = *
-- Looks up: history
-- Not on Spark: crawls are numbered in each file
--
-- * stands for every page.
SELECT Crawl, Url, Change, Field, Before, After
FROM _PageHistory
WHERE :page IN ('*', Url)
ORDER BY Crawl DESC, Url, Field
