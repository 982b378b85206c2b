-- Which fragments point at nothing?
-- Audit: no such anchor
-- Not on Spark: anchors are not exported
--
-- Fragments are matched with ids when a crawl ends, since that takes percent-decoding.
SELECT page.url AS Url, target.url AS Link, fragment AS Fragment
FROM _broken_anchors
JOIN _urls AS page ON page.id = _broken_anchors.page
JOIN _urls AS target ON target.id = _broken_anchors.target
ORDER BY 1, 2, 3
