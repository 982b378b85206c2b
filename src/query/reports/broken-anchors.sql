-- Which fragments point at nothing?
-- Audit: no such anchor
-- Severity: error
-- Why: The link opens the top of the page, not the part that it means.
-- Mend: Correct the fragment, or give the heading its old id as well.
-- Needs: requests, followed links
-- Reads: faulty links
-- Uses: other hosts, fresh answers, anchors of other sites, written anchors, anchors of documents, every document
-- Rests on: target
-- Target: {Link}#{Fragment}
-- From: {Url}
-- Guess: anchor
-- Details by: Url, Link, Fragment
-- Details: SELECT Url, Link, Fragment, 1 AS Count, Text, MainText, Line, Col, Href FROM _BrokenAnchors
-- Not on Spark: anchors are not exported
--
-- Fragments are matched with ids when a crawl ends, since that takes percent-decoding.
SELECT DISTINCT Url, Link, Fragment
FROM _BrokenAnchors
ORDER BY 1, 2, 3
