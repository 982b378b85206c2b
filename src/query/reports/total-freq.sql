-- How often does the word occur in all?
-- Argument: WORD
--
-- The SUM of no rows is NULL, which COALESCE turns into 0.
SELECT COALESCE(SUM(Freq), 0) AS Freq
FROM Keywords
WHERE Word = :word
