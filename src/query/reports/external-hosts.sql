-- Which other hosts does the site link to or load from?
-- Not on Spark: it uses SQLite's functions
--
-- URL_HOST is one of the functions that crawlite adds to SQLite.
SELECT URL_HOST(Target) AS Host, COUNT(*) AS Links, COUNT(DISTINCT Url) AS Pages
FROM LinkDetails
WHERE Target GLOB 'http*://*'
  AND Target IN (
      SELECT Url FROM _Addresses
      WHERE URL_HOST(Url) NOT IN (SELECT COALESCE(URL_HOST(Url), '') FROM Pages)
  )
GROUP BY Host
ORDER BY Links DESC, Host
