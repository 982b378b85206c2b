-- What did the last refresh find added, changed or removed?
-- Not on Spark: changes are not exported
SELECT Url, Change
FROM _PageChanges
ORDER BY Url
