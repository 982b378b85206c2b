-- Which links should be updated, and to what?
-- Audit: redirects
-- Severity: notice
-- Why: Each redirect costs the visitor a request, and may be removed one day.
-- Mend: Link to where the redirect lands.
-- Needs: requests
-- Reads: faulty links
-- Uses: other hosts
-- Rests on: target
-- Target: {Link}
-- From: {Url}
-- Fix: {Target}
-- Details: SELECT Kind, Count, Text, MainText, Line, Col, Href FROM LinkDetails
--   WHERE Url = :Url AND Link = :Link
-- Not on Spark: hops are not exported
SELECT DISTINCT Url, Link, Target, Hops
FROM _RedirectedLinks
ORDER BY 1, 2
