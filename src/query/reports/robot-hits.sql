-- Which well-known robots visit, by the imported access logs?
-- Counts: robots
--
-- Every status counts, and Pages is how many different addresses the robot asked for.
SELECT Robot, SUM(Hits) AS Hits, COUNT(DISTINCT Url) AS Pages
FROM _DailyHits
WHERE Robot IS NOT NULL
GROUP BY Robot
ORDER BY 2 DESC, 1
