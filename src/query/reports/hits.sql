-- How often is each page visited, by the imported access logs?
--
-- A visit is an answer with the page (200), with part of it (206), or with word that the visitor's
-- copy is still good (304). A crawl is no visit. The LEFT JOINs keep pages without visits or incoming links.
SELECT Pages.Url, COALESCE(Visits.Total, 0) AS Hits, COALESCE(Ranks.Rank, 0) AS Rank
FROM Pages
LEFT JOIN (
    SELECT Url, SUM(Hits) AS Total
    FROM _DailyHits
    WHERE Status IN (200, 206, 304) AND COALESCE(Robot, '') <> 'crawlite'
    GROUP BY Url
) AS Visits ON Visits.Url = Pages.Url
LEFT JOIN Ranks ON Ranks.Url = Pages.Url
ORDER BY Hits DESC, Pages.Url
