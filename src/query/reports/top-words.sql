-- Which words are most frequent?
--
-- Wordcounts is Keywords grouped by Word.
SELECT Word, Freq
FROM Wordcounts
ORDER BY Freq DESC, Word
