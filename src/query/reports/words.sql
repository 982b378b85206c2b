-- Which words does this page use?
-- Argument: PAGE
SELECT Word, Freq
FROM Keywords
WHERE Url = :page
ORDER BY Freq DESC, Word
