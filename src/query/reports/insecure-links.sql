-- Which https pages load something over http, or link to the site's own http form?
-- Audit: {Problem}
-- Severity: warning
-- Why: Browsers block or warn about http assets on an https page, and an http link leaves the secure site.
-- Mend: Write https://, or a relative address for the site's own pages and files.
-- Needs: requests, current format
-- Uses: own address
-- Target: {Value}
-- From: {Url}
-- Details by: Url, Value
-- Details: SELECT Url, Value, Link, Kind, Count, 'loaded' AS Only, Text, MainText, Line, Col, Href
--   FROM _HttpLinks
-- Not on Spark: a folder's address is not exported
--
-- A folder counts as https unless its --base-url is http. An image for social networks is not loaded.
SELECT DISTINCT Url, IIF(IsAsset, 'http asset', 'http link to the site') AS Problem, Value
FROM _HttpLinks
WHERE COALESCE((SELECT Url FROM _FolderAddress), '') NOT LIKE 'http://%'
ORDER BY 1, 2, 3
