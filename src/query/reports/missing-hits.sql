-- Which addresses do visitors ask for that give 404?
--
-- A crawl is no visit, so crawlite's own requests are left out.
SELECT Url, SUM(Hits) AS Hits
FROM _DailyHits
WHERE Status = 404 AND COALESCE(Robot, '') <> 'crawlite'
GROUP BY Url
ORDER BY 2 DESC, 1
