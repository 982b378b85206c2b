-- Which pages say noindex, or name another canonical address?
-- Audit: {Fault}
-- Severity: notice
-- Error if: {IsGrave}
-- Why: Search engines do not list such a page. A setting left over from staging can hide a whole site.
-- Mend: If the page should be found, remove its noindex, or have its canonical link name itself.
-- Needs: requests, current format
-- Same cause as: sitemap-problems, canonical-problems
-- Details by: Url
-- Details: SELECT Url, IIF(IsGrave, 1, NULL) AS IsGrave,
--   IIF(Problem = 'noindex', 'says noindex', Problem || ': ' || Value) AS Fault FROM _NotIndexable
-- Not on Spark: forwarding pages are not exported
--
-- It is an error if a start page is among them, or if they are over half of the site.
SELECT Url, Problem, Value
FROM _NotIndexable
ORDER BY Url
