-- Which addresses are linked from a page containing the word?
-- Argument: WORD
SELECT DISTINCT Hyperlinks.Link AS Url
FROM Keywords
JOIN Hyperlinks ON Hyperlinks.Url = Keywords.Url
WHERE Keywords.Word = :word
ORDER BY 1
