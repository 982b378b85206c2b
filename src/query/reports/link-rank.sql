-- How do the word's pages rank by incoming links?
-- Argument: WORD
--
-- The LEFT JOIN keeps the pages that nothing links to.
SELECT Keywords.Url, COALESCE(Ranks.Rank, 0) AS Rank
FROM Keywords
LEFT JOIN Ranks ON Ranks.Url = Keywords.Url
WHERE Keywords.Word = :word
ORDER BY Rank DESC, Keywords.Url
