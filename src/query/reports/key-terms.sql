-- Which words set this page apart?
-- Argument: PAGE
--
-- tf-idf: a word scores by how often this page uses it, and by how few pages do. A word that is
-- on every page scores 0.
SELECT Keywords.Word,
       ROUND(Keywords.Freq * LN(1.0 * (SELECT COUNT(*) FROM Pages) / Wordcounts.Pages), 4) AS Score
FROM Keywords
JOIN Wordcounts ON Wordcounts.Word = Keywords.Word
WHERE Keywords.Url = :page
ORDER BY Score DESC, Keywords.Word
