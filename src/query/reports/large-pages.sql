-- Which pages have most bytes of HTML?
-- Argument: BYTES = 0
-- Audit: {Bytes} bytes of HTML
-- Audit argument: 1000000
SELECT Url, Bytes
FROM Pages
JOIN Resources USING (Url)
WHERE Bytes >= :bytes
ORDER BY Bytes DESC, Url
