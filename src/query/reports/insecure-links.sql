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
-- Details: SELECT Url, IIF(Link GLOB 'http://*', Link, Href) AS Value, Text, Line, Col, Href
--   FROM _HttpLinks
--   UNION ALL SELECT Url, Href, Text, Line, Col, Href FROM _NotedLinks WHERE Href LIKE 'http://%'
--   ORDER BY Line NULLS LAST, Col
-- Not on Spark: a folder's address is not exported
--
-- A folder counts as https unless its --base-url is http. An image for social networks is not loaded.
SELECT DISTINCT Url,
       IIF(IsAsset, 'http asset', 'http link to the site') AS Problem,
       IIF(Link GLOB 'http://*', Link, Href) AS Value
FROM (
    SELECT Url, Link, Href, IsAsset FROM _HttpLinks
    UNION ALL
    SELECT Url, '', Href, FALSE FROM _NotedLinks WHERE Href LIKE 'http://%'
)
WHERE COALESCE((SELECT Url FROM _FolderAddress), '') NOT LIKE 'http://%'
  AND (IsAsset OR Link NOT GLOB 'http://*'
       OR REPLACE('//' || URL_HOST(Link), '//www.', '//')
        = REPLACE('//' || COALESCE(URL_HOST(Url), URL_HOST((SELECT Url FROM _FolderAddress))), '//www.', '//'))
ORDER BY 1, 2, 3
