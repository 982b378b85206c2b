-- Which pages took longest to fetch?
-- Argument: MILLIS = 0
-- Audit: took {Millis} ms to fetch
-- Audit argument: 1000
SELECT Url, Millis
FROM Pages
JOIN Resources USING (Url)
WHERE Millis >= :millis
ORDER BY Millis DESC, Url
