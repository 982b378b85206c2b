-- Which titles are missing, repeated or too long?
-- Audit: its title is {Problem}
-- Severity: warning
-- Why: The title is what tabs, bookmarks and search results show.
-- Mend: Give each page a title of its own, of at most 60 characters.
-- Needs: requests
-- Rests on: indexable page, other pages
-- Same cause as: soft-404s, {Copies}
-- Details: SELECT IIF(:Problem = 'too long', LENGTH(:Title) || ' characters: "' || :Title || '"', NULL) AS Explanation,
--   IIF(:Problem = 'repeated', :Title, NULL) AS Shared, IIF(:Problem = 'repeated', 'duplicates', NULL) AS Copies,
--   IIF(:Problem = 'too long', NULL, 'high') AS Priority
--
-- Search engines cut a title off at about 60 characters. An older crawl has no Indexable.
WITH Listed AS (SELECT Url, Title FROM Pages WHERE COALESCE(Indexable, 1) = 1)
SELECT Url, 'missing' AS Problem, Title FROM Listed WHERE Title IS NULL
UNION ALL
SELECT Url, 'repeated', Title FROM Listed
WHERE Title IN (SELECT Title FROM Listed GROUP BY Title HAVING COUNT(*) > 1)
UNION ALL
SELECT Url, 'too long', Title FROM Listed WHERE LENGTH(Title) > 60
ORDER BY 1, 2
