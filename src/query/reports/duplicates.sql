-- Which pages have the same text?
-- Audit: has the same text as {SameAs}
-- Severity: warning
-- Why: Search engines pick one of the copies, and links are split between them.
-- Mend: Keep one and redirect the others, or name it as their canonical.
-- Needs: requests
-- Not on Spark: text hashes are not exported
--
-- Each is paired with the shortest address among its equals. Pages without words are left out.
SELECT Url, SameAs
FROM (
    SELECT Url, FIRST_VALUE(Url) OVER (PARTITION BY TextHash ORDER BY LENGTH(Url), Url) AS SameAs
    FROM _PageFacts
    WHERE Words > 0 AND TextHash IS NOT NULL
)
WHERE Url <> SameAs
ORDER BY Url
