-- Which links should be updated, and to what?
-- Audit: redirects
-- Not on Spark: hops are not exported
SELECT DISTINCT page.url AS Url, link.url AS Link, target.url AS Target, hops AS Hops
FROM _landings
JOIN _links ON _links.link = _landings.link AND _links.target = _landings.target
JOIN _urls AS page ON page.id = _links.page
JOIN _urls AS link ON link.id = _links.link
JOIN _urls AS target ON target.id = _links.target
ORDER BY 1, 2
