-- Which page containing the word has most incoming links?
-- Argument: WORD
--
-- Comparing with the maximum, where LIMIT 1 would do less, gives all the pages that tie.
WITH Ranked AS (
    SELECT Keywords.Url, COALESCE(Ranks.Rank, 0) AS Rank
    FROM Keywords
    LEFT JOIN Ranks ON Ranks.Url = Keywords.Url
    WHERE Keywords.Word = :word
)
SELECT Url, Rank
FROM Ranked
WHERE Rank = (SELECT MAX(Rank) FROM Ranked)
ORDER BY Url
