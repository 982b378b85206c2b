-- How many pages contain the word?
-- Argument: WORD
--
-- Keywords has one row for each word of a page, so counting rows counts pages.
SELECT COUNT(*) AS Pages
FROM Keywords
WHERE Word = :word
