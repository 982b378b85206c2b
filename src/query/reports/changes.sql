-- What did the last refresh find added, changed or removed?
-- Not on Spark: changes are not exported
SELECT url AS Url, change AS Change
FROM _changes
ORDER BY Url
