-- Which links should be updated, and to what?
-- Audit: redirects
-- Not on Spark: hops are not exported
SELECT DISTINCT Url, Link, Target, Hops
FROM _RedirectedLinks
ORDER BY 1, 2
