-- Which addresses do visitors ask for that give 404?
SELECT Url, Hits
FROM Hits
WHERE Status = 404
ORDER BY Hits DESC, Url
