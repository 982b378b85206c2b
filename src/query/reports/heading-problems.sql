-- Which pages have no h1, several, or a skipped heading level?
-- Audit: {Fault}
-- Severity: notice
-- Why: Screen readers and search engines take a page's outline from its headings.
-- Mend: Give the page one h1, and go down one level at a time. Set a heading's size with CSS.
-- Needs: requests, current format
-- Rests on: indexable page
-- Same cause as: soft-404s
-- Details: SELECT CONCAT_WS(': ', :Problem, :Value) AS Fault
-- Not on Spark: headings outside the main text are not exported
--
-- An h1 anywhere on the page is enough, but only the main text can have too many or skip a level.
WITH Faults AS MATERIALIZED (
    SELECT Url, 'no h1' AS Problem, NULL AS Value
    FROM _PagesWithoutH1 JOIN _PageFacts USING (Url)
    WHERE NOT IsScriptShell -- its scripts may add one
    UNION ALL
    SELECT Url, 'several h1', SUBSTR(GROUP_CONCAT(Heading, ' | '), 1, 200)
    FROM _PageSections
    WHERE Level = 1
    GROUP BY Url
    HAVING COUNT(*) > 1
    UNION ALL
    -- With MIN, SQLite takes the other columns from the page's first skip.
    SELECT Url, 'skipped level', Skip
    FROM (
        SELECT This.Url, MIN(This.Position),
               FORMAT('h%d to h%d at "%s"', Above.Level, This.Level, This.Heading) AS Skip
        FROM _PageSections AS This
        CROSS JOIN _PageSections AS Above ON Above.Url = This.Url AND Above.Position = This.Position - 1
        WHERE This.Level > 2 AND This.Level > Above.Level + 1
        GROUP BY This.Url
    )
)
SELECT Url, Problem, Value
FROM Faults JOIN Pages USING (Url) JOIN Resources USING (Url)
WHERE Indexable = 1 AND ContentType IS NOT 'application/pdf'
ORDER BY 1, 2
