-- Which pages have most bytes of HTML?
-- Argument: BYTES = 0
-- Audit: {Bytes} bytes of HTML
-- Audit argument: 1000000
-- Severity: notice
-- Why: A large page is slow to load, above all on a phone.
-- Mend: Split the page, or move inline data into files of its own.
-- Needs: requests
SELECT Url, Bytes
FROM Pages
JOIN Resources USING (Url)
WHERE Bytes >= :bytes
ORDER BY Bytes DESC, Url
