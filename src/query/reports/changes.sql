-- What did the last refresh find added, changed or removed?
SELECT url AS Url, change AS Change
FROM _changes
ORDER BY Url
