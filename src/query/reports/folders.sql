-- How do the site's top folders compare?
-- Sums up: the crawl
-- Not on Spark: PageRank is per crawl
--
-- Folder is what its pages' addresses begin with, and / is the top of a crawled folder. On the
-- web the top is the deepest folder that holds every page. Broken counts broken links on its pages.
WITH RECURSIVE Ends AS (SELECT MIN(Url) AS Lowest, MAX(Url) AS Highest FROM Pages WHERE Url GLOB 'http*://*'),
Tops (Top) AS (
    SELECT ''
    UNION ALL
    SELECT SUBSTR(Highest, 1, LENGTH(Top) + INSTR(SUBSTR(Highest, LENGTH(Top) + 1), '/')) AS Next
    FROM Tops, Ends
    WHERE Next > Top AND Next NOT LIKE '%?%' AND SUBSTR(Lowest || '/', 1, LENGTH(Next)) = Next
),
Paths AS (
    -- Pages on several hosts each begin at their own.
    SELECT Url, Words, PageRank,
           IIF(Url GLOB 'http*://*', SUBSTR(Url, 1, INSTR(Url || '?', '?') - 1), Url) AS Path,
           MAX((SELECT MAX(LENGTH(Top)) FROM Tops),
               COALESCE(INSTR(Url, '://') + LENGTH(URL_HOST(Url)) + 3, 0)) AS Start
    FROM Pages
),
BrokenLinks AS (
    SELECT Url, COUNT(DISTINCT Link) AS Broken
    FROM (
        SELECT LinkDetails.Url, Link
        FROM Resources CROSS JOIN LinkDetails ON Target = Resources.Url
        WHERE Broken
        UNION ALL
        SELECT Url, Link FROM _UnparsableLinks
        UNION ALL
        SELECT Url, Link FROM _AssetsThatArePages
    )
    GROUP BY Url
)
SELECT COALESCE(NULLIF(SUBSTR(Path || '/', 1, Start + INSTR(SUBSTR(Path, Start + 1), '/')), ''), '/') AS Folder,
       COUNT(*) AS Pages, SUM(Words) AS Words, SUM(PageRank) AS PageRank, COALESCE(SUM(Broken), 0) AS Broken
FROM Paths
LEFT JOIN BrokenLinks USING (Url)
GROUP BY 1
ORDER BY Pages DESC, Folder
