-- Which fragments point at nothing?
-- Audit: no such anchor
-- Not on Spark: anchors are not exported
--
-- Fragments are matched with ids when a crawl ends, since that takes percent-decoding.
SELECT Url, Link, Fragment
FROM _BrokenAnchors
ORDER BY 1, 2, 3
