-- Which pages took longest to fetch?
-- Argument: MILLIS = 0
-- Audit: took {Millis} ms to fetch
-- Audit argument: 1000
-- Severity: notice
-- Why: Visitors leave a page that keeps them waiting.
-- Mend: Cache the page, or find what the server spends the time on.
-- Needs: requests
-- Uses: timings
SELECT Url, Millis
FROM Pages
JOIN Resources USING (Url)
WHERE Millis >= :millis
ORDER BY Millis DESC, Url
