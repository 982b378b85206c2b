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
-- Details: WITH RECURSIVE Steps (Hop, Next, How, IsTemporary) AS (
--   SELECT 0, :Link, NULL, 0
--   UNION ALL SELECT Hop + 1, Redirect, Status, Status NOT IN (301, 308)
--     FROM Steps CROSS JOIN Resources ON Url = Next WHERE Redirect NOT NULL AND Hop < :Hops
--   UNION ALL SELECT Hop + 1, Link, 'a page that forwards', Stub.IsTemporary
--     FROM Steps CROSS JOIN _Forwards AS Stub ON Url = Next WHERE Hop < :Hops)
--   SELECT Kind, Count, Text, MainText, Line, Col, Href, (
--     SELECT IIF(MAX(IsTemporary), 'temporary', 'permanent') || IIF(:Hops > 1, ', a chain of ' || :Hops, '')
--       || ': ' || GROUP_CONCAT(How, ', then ') FROM Steps) AS Explanation
--   FROM LinkDetails WHERE Url = :Url AND Link = :Link
-- Not on Spark: hops are not exported
SELECT DISTINCT Url, Link, Target, Hops
FROM _RedirectedLinks
ORDER BY 1, 2
