-- Format 3 keeps only the views that users see. Those that audits read are made by each reader, from
-- src/store/views.sql, where they can be corrected.

DROP VIEW IF EXISTS _Addresses;
DROP VIEW IF EXISTS _BrokenAnchors;
DROP VIEW IF EXISTS _ImagesWithoutAlt;
DROP VIEW IF EXISTS _NotedLinks;
DROP VIEW IF EXISTS _PageChanges;
DROP VIEW IF EXISTS _PageFacts;
DROP VIEW IF EXISTS _RedirectedLinks;
DROP VIEW IF EXISTS _SitemapEntries;
DROP VIEW IF EXISTS _StartErrors;
DROP VIEW IF EXISTS _AnchorLists;
DROP VIEW IF EXISTS _UnjudgedFragmentTargets;
DROP VIEW IF EXISTS _EarlierAnswers;
DROP VIEW IF EXISTS _CaseMismatches;
DROP VIEW IF EXISTS _CaughtAddresses;
DROP VIEW IF EXISTS _CaughtPages;
DROP VIEW IF EXISTS _UnaskedTargets;
DROP VIEW IF EXISTS _Probes404;
DROP VIEW IF EXISTS _FolderAddress;
DROP VIEW IF EXISTS _HttpLinks;
DROP VIEW IF EXISTS _MainTextRanges;
DROP VIEW IF EXISTS _IndexablePages;
DROP VIEW IF EXISTS _PagesWithoutH1;
DROP VIEW IF EXISTS _UnparsableLinks;
DROP VIEW IF EXISTS _RedirectEnds;
DROP VIEW IF EXISTS _FailedStarts;
DROP VIEW IF EXISTS _ScriptErrors;
DROP VIEW IF EXISTS _UnreadFragmentDocuments;
DROP VIEW IF EXISTS _ListedAddresses;

-- DuckDB parses every view of a file that it attaches. So these are in SQL that both programs parse,
-- and have no two result columns of one name.

DROP VIEW IF EXISTS Pages;
CREATE VIEW Pages (Url, Title, Description, Lang, Canonical, Noindex, InSitemap, Depth, Words, PageRank, Indexable, MainWords) AS
SELECT u.url, p.title, p.description, p.lang, p.canonical, p.noindex,
       CAST(EXISTS (SELECT 1 FROM _sitemap WHERE id = p.id) AS INTEGER), p.depth, p.words, p.pagerank,
       p.indexable, p.main_words
FROM _pages AS p
JOIN _urls AS u ON u.id = p.id;

DROP VIEW IF EXISTS _link_rows;
CREATE VIEW _link_rows AS
SELECT l.*, u.url AS link_url,
       CAST(replace(replace(href, "char"(10), '../../'), "char"(9), substr(url, -href_shared)) AS TEXT) AS written,
       CAST(CASE kind WHEN 0 THEN 'link' WHEN 1 THEN 'frame' WHEN 2 THEN 'refresh'
                      WHEN 3 THEN 'image' WHEN 4 THEN 'script' WHEN 5 THEN 'style'
                      WHEN 6 THEN 'media' WHEN 7 THEN 'canonical' WHEN 8 THEN 'alternate'
                      WHEN 9 THEN 'asset' WHEN 10 THEN 'asset' END AS TEXT) AS kind_name,
       CAST(substr(texts, 1, instr(texts || "char"(10), "char"(10)) - 1) AS TEXT) AS first_text,
       CAST(CASE main_text WHEN "char"(9) THEN texts ELSE main_text END AS TEXT) AS first_main_text
FROM _links AS l
JOIN _urls AS u ON u.id = l.link;

DROP VIEW IF EXISTS LinkDetails;
CREATE VIEW LinkDetails (Url, Link, Target, Kind, Text, Nofollow, Line, Col, Href, Count, MainText) AS
SELECT page.url AS page_url, l.link_url, target.url AS target_url, l.kind_name, l.first_text,
       l.nofollow, l.line, l.col, l.written, l.count, l.first_main_text
FROM _link_rows AS l
JOIN _urls AS page ON page.id = l.page
LEFT JOIN _urls AS target ON target.id = l.target;

DROP VIEW IF EXISTS _DailyHits;
CREATE VIEW _DailyHits (Url, Status, Day, Robot, Hits) AS
SELECT url, status, CAST(strftime('%Y-%m-%d', nullif(day, -1) * 86400, 'unixepoch') AS TEXT),
       CAST(nullif(nullif(robot, '?'), '') AS TEXT), CAST(SUM(hits) AS INTEGER)
FROM _hits
GROUP BY url, status, day, 4;
