-- In which pages does the word appear?
-- Argument: WORD
SELECT Url
FROM Keywords
WHERE Word = :word
ORDER BY Url
