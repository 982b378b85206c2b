-- Which pages link to a page containing the word?
-- Argument: WORD
--
-- A page may link to several that contain it, hence DISTINCT.
SELECT DISTINCT Hyperlinks.Url
FROM Hyperlinks
JOIN Keywords ON Keywords.Url = Hyperlinks.Link
WHERE Keywords.Word = :word
ORDER BY Hyperlinks.Url
