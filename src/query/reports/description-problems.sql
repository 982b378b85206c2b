-- Which descriptions are missing, repeated or too long?
-- Audit: its description is {Problem}
-- Severity: notice
-- Why: Search results show the description under the title, up to about 160 characters.
-- Mend: Give each page its own <meta name="description"> of a sentence or two.
-- Needs: requests, current format
-- Rests on: indexable page, other pages
-- Same cause as: soft-404s, {Copies}
-- Details: SELECT IIF(:Problem = 'too long', LENGTH(:Value) || ' characters', NULL) AS Explanation,
--   IIF(:Problem = 'repeated', :Value, NULL) AS Shared, IIF(:Problem = 'repeated', 'duplicates', NULL) AS Copies,
--   IIF(IS_ARCHIVE_ADDRESS(:Url), 'low', NULL) AS Priority
WITH Listed AS (
    SELECT Url, Description
    FROM Pages JOIN Resources USING (Url)
    WHERE Indexable = 1 AND COALESCE(ContentType, '') NOT IN ('application/pdf', 'text/markdown')
)
SELECT Url, 'missing' AS Problem, Description AS Value FROM Listed WHERE Description IS NULL
UNION ALL
SELECT Url, 'repeated', Description FROM Listed
WHERE Description IN (SELECT Description FROM Listed GROUP BY Description HAVING COUNT(*) > 1)
UNION ALL
SELECT Url, 'too long', Description FROM Listed WHERE LENGTH(Description) > 160
ORDER BY 1, 2
