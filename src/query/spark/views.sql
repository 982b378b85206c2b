-- The public tables as one crawl of all the sites would have them. This is Spark's SQL.
-- _ExportedPages and so on are the exported files, with each file's name as the column Part.
--
-- What the parts disagree on is cached first. Spark then knows that it is little, broadcasts it, and
-- leaves the large tables unshuffled. A semicolon ends a statement here, even in a comment.

-- One part speaks for each address: one that has it as a page, else one that got a status, and of
-- those the latest. Kept here are the other parts' answers, and the redirects.
CACHE TABLE _Exceptions AS
SELECT * FROM (
    SELECT Url, Part, Redirect, Words IS NOT NULL AS IsPage,
           ROW_NUMBER() OVER (
               PARTITION BY Url ORDER BY Words IS NULL, Status IS NULL, FetchedAt DESC, Part
           ) > 1 AS IsSuperseded
    FROM _ExportedResources FULL JOIN _ExportedPages USING (Url, Part)
)
WHERE IsSuperseded OR Redirect IS NOT NULL;

CREATE TEMP VIEW _Superseded AS SELECT Url, Part FROM _Exceptions WHERE IsSuperseded AND IsPage;

-- Where each redirecting address leads, through any parts. As in a crawl, one that is still
-- redirecting after 10 hops leads nowhere but to itself.
CACHE TABLE _Landings AS
WITH Hop AS (SELECT Url, Redirect AS Next FROM _Exceptions WHERE NOT IsSuperseded)
SELECT a.Url AS Link,
       IF(k.Url IS NULL,
          COALESCE(j.Next, i.Next, h.Next, g.Next, f.Next, e.Next, d.Next, c.Next, b.Next, a.Next),
          a.Url) AS Target,
       k.Next IN (a.Url, b.Url, c.Url, d.Url, e.Url, f.Url, g.Url, h.Url, i.Url, j.Url, k.Url) AS Loops
FROM Hop AS a
LEFT JOIN Hop AS b ON b.Url = a.Next
LEFT JOIN Hop AS c ON c.Url = b.Next
LEFT JOIN Hop AS d ON d.Url = c.Next
LEFT JOIN Hop AS e ON e.Url = d.Next
LEFT JOIN Hop AS f ON f.Url = e.Next
LEFT JOIN Hop AS g ON g.Url = f.Next
LEFT JOIN Hop AS h ON h.Url = g.Next
LEFT JOIN Hop AS i ON i.Url = h.Next
LEFT JOIN Hop AS j ON j.Url = i.Next
LEFT JOIN Hop AS k ON k.Url = j.Next;

CREATE TEMP VIEW _Links AS
SELECT Url, Link, Kind, Text, Nofollow, Line, Col, Href, Count, MainText, l.Target AS TargetInPart,
       IF(l.Target IS NULL, NULL, COALESCE(_Landings.Target, Link)) AS Target
FROM _ExportedLinkDetails AS l
ANTI JOIN _Superseded USING (Url, Part)
LEFT JOIN _Landings USING (Link);

-- The pages with a link that lands elsewhere than their own part knew. Two of their links may then
-- land together, or on the page itself, so their hyperlinks are picked anew.
CACHE TABLE _Relinked AS SELECT DISTINCT Url FROM _Links WHERE Target <> TargetInPart;

CREATE TEMP VIEW Hyperlinks AS
SELECT Url, Link
FROM _ExportedHyperlinks ANTI JOIN _Superseded USING (Url, Part) ANTI JOIN _Relinked USING (Url)
UNION ALL
SELECT DISTINCT Url, Target
FROM _Links SEMI JOIN _Relinked USING (Url)
WHERE Kind IN ('link', 'frame', 'refresh') AND Target <> Url;

CREATE TEMP VIEW LinkDetails AS
SELECT Url, Link, Target, Kind, Text, Nofollow, Line, Col, Href, Count, MainText FROM _Links;

CREATE TEMP VIEW Ranks AS SELECT Link AS Url, COUNT(*) AS Rank FROM Hyperlinks GROUP BY Link;

-- Adding up the parts' totals, less the pages that count elsewhere, spares grouping all Keywords.
CREATE TEMP VIEW Wordcounts AS
SELECT Word, SUM(Times) AS Freq, SUM(Places) AS Pages
FROM (
    SELECT Word, Freq AS Times, Pages AS Places FROM _ExportedWordcounts
    UNION ALL
    SELECT Word, -Freq, -1 FROM _ExportedKeywords SEMI JOIN _Superseded USING (Url, Part)
)
GROUP BY Word
HAVING SUM(Places) > 0;

CREATE TEMP VIEW Keywords AS
SELECT * EXCEPT (Part) FROM _ExportedKeywords ANTI JOIN _Superseded USING (Url, Part);

CREATE TEMP VIEW Pages AS
SELECT * EXCEPT (Part) FROM _ExportedPages ANTI JOIN _Superseded USING (Url, Part);

CREATE TEMP VIEW PageText AS
SELECT * EXCEPT (Part) FROM _ExportedPageText ANTI JOIN _Superseded USING (Url, Part);

CREATE TEMP VIEW Fields AS
SELECT * EXCEPT (Part) FROM _ExportedFields ANTI JOIN _Superseded USING (Url, Part);

CREATE TEMP VIEW PageSections AS
SELECT * EXCEPT (Part) FROM _ExportedPageSections ANTI JOIN _Superseded USING (Url, Part);

CREATE TEMP VIEW PageMeta AS
SELECT * EXCEPT (Part) FROM _ExportedPageMeta ANTI JOIN _Superseded USING (Url, Part);

-- No part can see a loop that runs through another.
CREATE TEMP VIEW Resources AS
SELECT Url, Status, ContentType, Bytes, Millis, Redirect,
       IF(Loops, 'redirect-loop', ErrorKind) AS ErrorKind,
       IF(Loops, 'redirects in a loop', Error) AS Error,
       FetchedAt,
       IF(Loops, 1, Broken) AS Broken
FROM _ExportedResources
ANTI JOIN (SELECT Url, Part FROM _Exceptions WHERE IsSuperseded) USING (Url, Part)
LEFT JOIN _Landings ON Link = Url;

CREATE TEMP VIEW Hits AS SELECT Url, Status, SUM(Hits) AS Hits FROM _ExportedHits GROUP BY Url, Status;

-- A part that was exported before there were days and robots has its hits without them.
CREATE TEMP VIEW DailyHits AS
SELECT Url, Status, Day, Robot, SUM(Hits) AS Hits
FROM (
    SELECT Url, Status, Day, Robot, Hits FROM _ExportedDailyHits
    UNION ALL
    SELECT Url, Status, NULL, NULL, Hits
    FROM _ExportedHits ANTI JOIN (SELECT DISTINCT Part FROM _ExportedDailyHits) USING (Part)
)
GROUP BY Url, Status, Day, Robot;

-- Every start address. Resources tells which of them failed.
CREATE TEMP VIEW _FailedStarts AS
SELECT Link, COALESCE(Target, Link) AS Target
FROM (SELECT DISTINCT EXPLODE(FROM_JSON(Sources, 'ARRAY<STRING>')) AS Link FROM _ExportedCrawls)
LEFT JOIN _Landings USING (Link);

CREATE TEMP VIEW Crawls AS SELECT * EXCEPT (Part) FROM _ExportedCrawls;

CREATE TEMP VIEW PageHistory AS SELECT * EXCEPT (Part) FROM _ExportedPageHistory;

-- The names by which reports read these three in SQLite, where a user's table may have the plain one.
CREATE TEMP VIEW _PageSections AS SELECT * FROM PageSections;
CREATE TEMP VIEW _PageMeta AS SELECT * FROM PageMeta;
CREATE TEMP VIEW _DailyHits AS SELECT * FROM DailyHits;

CREATE TEMP VIEW _ErrorPages AS
SELECT Url FROM Pages WHERE Url REGEXP '^(https?://[^/]+/)?404([.]html|/index[.]html)$';

-- The same rule as in src/store/views.sql.
CREATE TEMP VIEW _AssetsThatArePages AS
SELECT l.Url, Link, Target, Status, Text
FROM LinkDetails AS l
JOIN Resources AS r ON r.Url = Target
WHERE Kind IN ('image', 'script', 'style', 'media', 'asset') AND Target <> l.Url
  AND Status = 200 AND ContentType IN ('text/html', 'application/xhtml+xml') AND COALESCE(Bytes, 1) > 0 AND Error IS NULL
  AND (Kind NOT IN ('media', 'asset') OR Link REGEXP '(?i)[.](avif|css|gif|ico|jpe?g|m?js|png|svg|ttf|webp|woff2?)([?]|$)');

-- The rules of _redirects are not exported.
CREATE TEMP VIEW _FaultyRules AS SELECT Url AS Link, Status, Error FROM Resources WHERE FALSE;

-- Nor is what the reader noticed in the markup.
CREATE TEMP VIEW _PageFlaws AS SELECT Url, Title AS Kind, Title AS Value FROM Pages WHERE FALSE;
