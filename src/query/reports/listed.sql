-- What became of each address of `crawl --list`?
-- Audit: {Problem}{Detail}
-- Severity: error
-- Why: Bookmarks, other sites' links and search rankings are lost with an old address that leads astray.
-- Mend: Redirect it with one 301 or 308, straight to the indexable page that replaces it.
-- Needs: list
-- Uses: anchors of documents
-- Rests on: address
-- Only if: {Problem}
-- Details: SELECT ': ' || CASE :Problem
--   WHEN 'wrong target' THEN 'lands on ' || :Target || ', not on ' || :Expected
--   WHEN 'no such anchor' THEN IIF(:Hops, 'lands on ' || :Target, NULL)
--   WHEN 'not gone' THEN IIF(:Hops, 'lands on ' || :Target, STATUS_TEXT(Status))
--   WHEN 'chain' THEN :Hops || ' redirects to ' || :Target
--   WHEN 'temporary redirect' THEN 'lands on ' || :Target
--   WHEN 'not indexable' THEN IIF(:Hops, 'lands on ' || :Target, NULL)
--   ELSE COALESCE(Error, IIF(:Hops > 10, 'forwards without end', NULL), STATUS_TEXT(Status), 'not requested yet') || IIF(:Hops, ' at ' || :Target, '')
--   END AS Detail FROM (SELECT 1) LEFT JOIN Resources ON Url = :Target
-- Not on Spark: the list is not exported
--
-- Problem is the first that applies. An address that the crawl was kept from is 'not checked'.
WITH RECURSIVE Steps (Position, Hops, Url, IsTemporary, LandsAt) AS (
    SELECT Position, 0, Url, 0, NULL FROM _ListedAddresses
    UNION ALL
    SELECT Position, Hops + 1, Redirect, IsTemporary OR Status NOT IN (301, 308),
           COALESCE((SELECT Fragment FROM _RedirectEnds WHERE Link = Steps.Url), LandsAt)
    FROM Steps JOIN Resources USING (Url)
    WHERE Redirect NOT NULL AND Status / 100 = 3 AND ErrorKind IS NULL AND Hops <= 10
    UNION ALL
    -- A page that only forwards is a redirect too.
    SELECT Position, Hops + 1, Link, Steps.IsTemporary OR Stub.IsTemporary, COALESCE(Fragment, LandsAt)
    FROM Steps CROSS JOIN _Forwards AS Stub USING (Url)
    WHERE Hops <= 10
),
-- With MAX, SQLite takes the other columns from the last step.
Ends AS (SELECT Position, MAX(Hops) AS Hops, Url AS Target, IsTemporary, LandsAt FROM Steps GROUP BY Position),
Followed AS (
    SELECT Position, Listed.Url, (SELECT Status FROM Resources WHERE Url = Listed.Url) AS Status,
           Hops, Target, Expected, IsTemporary, Fragment, ExpectedFragment, ExpectedStatus, MissingAnchor,
           COALESCE(LandsAt, Fragment, '') AS LandsAt,
           (SELECT Status FROM Resources WHERE Url = Target) AS TargetStatus,
           (SELECT Indexable FROM Pages WHERE Url = Target) AS Indexable,
           (SELECT CASE WHEN Broken AND Status IS NOT 429 OR ErrorKind = 'redirects' OR Hops > 10 THEN 'broken'
                        WHEN ErrorKind IS NULL AND Status < 400 THEN 'answered' END
            FROM Resources WHERE Url = Target) AS Answer
    FROM Ends JOIN _ListedAddresses AS Listed USING (Position)
)
SELECT Url || COALESCE('#' || Fragment, '') AS Url, Status, Hops, Target, TargetStatus,
       IIF(Answer = 'answered', Indexable, NULL) AS Indexable,
       COALESCE(Expected || COALESCE('#' || ExpectedFragment, ''), CAST(ExpectedStatus AS TEXT)) AS Expected,
       CASE WHEN TargetStatus = ExpectedStatus THEN NULL
            WHEN Answer = 'broken' THEN 'broken'
            WHEN Answer IS NULL THEN 'not checked'
            WHEN ExpectedStatus NOT NULL THEN 'not gone'
            WHEN NORMAL_URL(Expected) <> NORMAL_URL(Target)
              OR NORMAL_URL(ExpectedFragment) <> NORMAL_URL(LandsAt) THEN 'wrong target'
            WHEN MissingAnchor IS NOT NULL THEN 'no such anchor'
            WHEN IsTemporary THEN 'temporary redirect'
            WHEN Hops > 1 THEN 'chain'
            WHEN Indexable = 0 THEN 'not indexable'
       END AS Problem
FROM Followed
ORDER BY Position
