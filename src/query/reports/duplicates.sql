-- Which pages have the same text?
-- Audit: has the same text as {SameAs}
-- Severity: warning
-- Why: Search engines pick one of the copies, and links are split between them.
-- Mend: Keep one and redirect the others, or name it as their canonical.
-- Needs: requests
-- Rests on: indexable page, other pages
-- Same cause as: soft-404s
-- Not on Spark: text hashes are not exported
--
-- Each is paired with the shortest address among its equals. Pages without words are left out,
-- and so are those that are not indexable.
SELECT Url, SameAs
FROM (
    SELECT Url, FIRST_VALUE(Url) OVER (PARTITION BY TextHash ORDER BY LENGTH(Url), Url) AS SameAs
    FROM Pages JOIN _PageFacts USING (Url)
    WHERE Pages.Words > 0 AND TextHash IS NOT NULL AND COALESCE(Indexable, 1) = 1
)
WHERE Url <> SameAs
ORDER BY Url
