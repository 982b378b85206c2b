-- How do the word's pages rank by its frequency?
-- Argument: WORD
SELECT Url, Freq
FROM Keywords
WHERE Word = :word
ORDER BY Freq DESC, Url
