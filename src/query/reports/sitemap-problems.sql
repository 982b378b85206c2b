-- Where do the sitemaps and the site disagree?
-- Audit: {Problem}
-- Severity: warning
-- Why: Search engines take a sitemap for the list of pages to index.
-- Mend: List each indexable page by its final address, and nothing else.
-- Needs: requests, followed links
-- Uses: sitemap
-- Rests on: address, sitemap
-- Same cause as: {Causes}
-- Details: SELECT IIF(IsUnlisted, 'soft-404s, duplicates', NULL) AS Causes,
--   CASE WHEN NOT IsUnlisted THEN 'high' WHEN IS_ARCHIVE_ADDRESS(:Url) THEN 'low' END AS Priority
--   FROM (SELECT :Problem = 'not listed in a sitemap' AS IsUnlisted)
-- Not on Spark: sitemaps are not exported
SELECT Url, Problem
FROM (
    SELECT Url, 'this sitemap ' || Error AS Problem
    FROM _StartErrors
    WHERE Kind = 'sitemap'
    UNION ALL
    SELECT Resources.Url,
           CASE WHEN Resources.Url IN _DisallowedAddresses THEN 'in a sitemap, but robots.txt forbids it'
                WHEN Redirect IS NOT NULL THEN 'in a sitemap, but redirects to ' || Redirect
                WHEN Broken THEN 'in a sitemap, but broken: ' || COALESCE(Error, Status)
                WHEN Noindex THEN 'in a sitemap, but marked noindex'
                WHEN Canonical <> Pages.Url THEN 'in a sitemap, but its canonical address is ' || Canonical
                WHEN NOT Indexable THEN 'in a sitemap, but only forwards or is noindex for Googlebot'
           END
    FROM _SitemapEntries AS Entry
    JOIN Resources ON Resources.Url = Entry.Url
    LEFT JOIN Pages ON Pages.Url = Entry.Url
    UNION ALL
    SELECT Url, 'not listed in a sitemap'
    FROM Pages
    WHERE NOT InSitemap AND NOT Noindex AND COALESCE(Canonical, Url) = Url AND Indexable IS NOT 0
      AND Url NOT IN (SELECT Url FROM _ErrorPages) AND Url NOT IN _DisallowedAddresses
      AND Url NOT IN (SELECT Url FROM _PageContents WHERE Content IN (
          SELECT Content FROM _PageContents JOIN Pages USING (Url) WHERE InSitemap))
      AND EXISTS (SELECT 1 FROM _SitemapEntries)
)
WHERE Problem IS NOT NULL
ORDER BY Url, Problem
