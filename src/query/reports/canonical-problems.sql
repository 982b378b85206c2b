-- Which canonical links lead astray?
-- Audit: canonical link {Problem}: {Value}
-- Severity: warning
-- Why: A canonical link tells search engines which address to list. They ignore a faulty one, or drop the page.
-- Mend: Give the page one canonical link, in its head before any element of the body, straight to a working page that may be indexed and names itself.
-- Needs: requests, current format
-- Uses: other hosts, named pages
-- Rests on: target
-- Details: SELECT Line, Col FROM LinkDetails WHERE Url = :Url AND Link = :Value AND Kind = 'canonical'
--   UNION ALL SELECT Line, Col FROM _PageFlaws WHERE Url = :Url AND Kind = 'canonical-outside-head' AND Value = :Value
WITH Canonicals AS (
    SELECT Pages.Url, Link, Target, COUNT(*) OVER (PARTITION BY Pages.Url) AS OnPage
    FROM Pages
    CROSS JOIN LinkDetails ON LinkDetails.Url = Pages.Url -- CROSS: start from the pages that have one
    WHERE Canonical IS NOT NULL AND Kind = 'canonical'
),
Judged AS (
    SELECT Canonicals.Url, Link,
           CASE WHEN Target IS NULL OR Broken = 1 THEN 'broken'
                WHEN Target <> Link THEN 'redirected'
                -- A page that names itself may be noindex on purpose.
                WHEN Target = Canonicals.Url OR COALESCE(Named.Indexable, 1) = 1 THEN NULL
                WHEN Named.Noindex = 1 THEN 'noindex'
                WHEN Named.Canonical <> Target THEN 'names yet another'
                WHEN EXISTS (SELECT 1 FROM LinkDetails WHERE Url = Named.Url AND Kind = 'refresh')
                    THEN 'redirected'
                ELSE 'noindex'
           END AS Problem
    FROM Canonicals
    LEFT JOIN Resources ON Resources.Url = Target
    LEFT JOIN Pages AS Named ON Named.Url = Target
)
SELECT Url, Problem, Link AS Value FROM Judged WHERE Problem IS NOT NULL
UNION ALL
SELECT Url, 'several that differ', Link FROM Canonicals WHERE OnPage > 1
UNION ALL
SELECT DISTINCT Url, 'outside the head', Value FROM _PageFlaws WHERE Kind = 'canonical-outside-head'
ORDER BY 1, 2, 3
