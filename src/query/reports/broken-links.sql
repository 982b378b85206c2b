-- Which links and assets are broken?
-- Audit: {Problem}
-- Severity: error
-- Why: A visitor who follows the link gets an error, or the page lacks an image, a script or a style.
-- Mend: Correct or remove the link, or restore the target.
-- Needs: requests, followed links
-- Reads: faulty links
-- Uses: other hosts, answers of other hosts, fresh answers, own files, real pages, every document, pages of GitHub, built site
-- Rests on: target
-- Target: {Target}
-- From: {Url}
-- Guess: address
-- Details: SELECT COALESCE(:Error, STATUS_TEXT(:Status)) AS Problem, COALESCE(Target, Link) AS Target,
--   IIF(Target <> Link, Link, NULL) AS Via, Link, Kind, Count, Text, MainText, Line, Col, Href
--   FROM LinkDetails WHERE Url = :Url AND Link = :Link
--   AND (:Status IS NOT 200 OR Kind IN ('image', 'script', 'style', 'media', 'asset')
--     OR (SELECT Broken FROM Resources WHERE Resources.Url = Target))
--   UNION ALL SELECT COALESCE(:Error, STATUS_TEXT(:Status)) || ' (a start address)', Link,
--   NULL, Link, NULL, 1, NULL, NULL, NULL, NULL, NULL FROM _FailedStarts WHERE :Url IS NULL AND Link = :Link
--   UNION ALL SELECT COALESCE(:Error, STATUS_TEXT(:Status)), Target, NULLIF(Link, Target),
--   Link, NULL, 1, NULL, NULL, Line, NULL, NULL
--   FROM _RuleEnds WHERE :Url = '_redirects' AND Link = :Link AND (Problem = :Error OR Problem IS NULL)
--
-- A link is judged by its Target, where it lands after redirects. One that cannot be parsed has none.
-- A start address that fails is a link from no page, and a rule is one from _redirects.
SELECT LinkDetails.Url, Link, Status, Error, MAX(Text) AS Text
FROM Resources
CROSS JOIN LinkDetails ON LinkDetails.Target = Resources.Url -- CROSS: start from the few broken ones
WHERE Broken = 1
GROUP BY LinkDetails.Url, Link, Status, Error
UNION ALL
SELECT Url, Link, NULL, 'not a valid address', MAX(Text)
FROM LinkDetails
WHERE Target IS NULL
GROUP BY Url, Link
UNION ALL
SELECT Url, Link, Status, 'an HTML page, not the image, script or style', MAX(Text)
FROM _AssetsThatArePages
GROUP BY Url, Link, Status
UNION ALL
SELECT DISTINCT '_redirects', Link, Status, Error, NULL
FROM _FaultyRules
UNION ALL
SELECT NULL, Link, Status, Error, NULL
FROM _FailedStarts
JOIN Resources ON Resources.Url = Target
WHERE Broken = 1
ORDER BY 1, 2
