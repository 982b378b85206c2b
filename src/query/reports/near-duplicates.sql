-- Which pages have nearly the same main text?
-- Audit: has nearly the same text as {SameAs}
-- Severity: notice
-- Why: Search engines list one of such pages, which may not be the one you want.
-- Mend: Merge the pages, make them differ, or give the copy a canonical link to the original.
-- Needs: requests, current format
-- Rests on: indexable page, other pages
-- Same cause as: soft-404s, duplicates
-- Details: SELECT FORMAT('the two share %d%% of their main text', :Similarity * 100) AS Explanation,
--   IIF(IS_ARCHIVE_ADDRESS(:Url) OR IS_ARCHIVE_ADDRESS(:SameAs), 'low', NULL) AS Priority
-- Not on Spark: main texts are not exported
--
-- Similarity is the share of five-word runs that both have. SIMILAR_PAIRS picks a shorter address
-- or two for each page by fingerprint, and only those pairs are measured.
WITH Candidates AS MATERIALIZED (
    SELECT value ->> 0 AS Url, value ->> 1 AS SameAs, value ->> 2 AS IsIdentical
    FROM JSON_EACH((
        SELECT SIMILAR_PAIRS(Url, MAIN_TEXT_OF(Text, Ranges))
        FROM _MainTextRanges JOIN Pages USING (Url) JOIN _PageFacts USING (Url)
        WHERE Indexable = 1 AND NOT IsScriptShell
    ))
),
Measured AS MATERIALIZED (
    SELECT Url, SameAs, IIF(IsIdentical, 1.0, TEXT_SIMILARITY(
        (SELECT MAIN_TEXT_OF(Text, Ranges) FROM _MainTextRanges WHERE Url = Candidates.Url),
        (SELECT MAIN_TEXT_OF(Text, Ranges) FROM _MainTextRanges WHERE Url = SameAs), '')) AS Similarity
    FROM Candidates
)
SELECT Url, SameAs, ROUND(Similarity, 3) AS Similarity
FROM (
    SELECT *, ROW_NUMBER() OVER (PARTITION BY Url ORDER BY LENGTH(SameAs), SameAs) AS Choice
    FROM Measured
    WHERE Similarity >= 0.9
)
WHERE Choice = 1
ORDER BY Url
