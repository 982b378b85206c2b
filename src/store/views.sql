-- The internal views, which reports and audits read so that only src/store knows the tables. Each
-- connection makes them for itself, so a release can correct them for files of every age.

-- Addresses.

CREATE TEMP VIEW _Addresses (Url) AS SELECT url FROM _urls;

-- Where a folder is published, or NULL.
CREATE TEMP VIEW _FolderAddress (Url) AS
SELECT (SELECT coalesce(site, options) ->> 'base_url' FROM _crawls ORDER BY id DESC LIMIT 1);

CREATE TEMP VIEW _StartPages (Url) AS
SELECT value ->> 'page' FROM json_each((SELECT starts FROM _crawls ORDER BY id DESC LIMIT 1));

CREATE TEMP VIEW _StartErrors (Url, Kind, Error) AS SELECT url, kind, error FROM _start_errors;

-- Where each redirecting address leads in the end, and the last fragment that a redirect names.
CREATE TEMP VIEW _RedirectEnds (Link, Target, Fragment) AS
SELECT link.url, target.url, fragment
FROM _landings
JOIN _urls AS link ON link.id = _landings.link
JOIN _urls AS target ON target.id = _landings.target;

-- The start addresses that led to no page, and where each ended.
CREATE TEMP VIEW _FailedStarts (Link, Target) AS
SELECT url, coalesce((SELECT Target FROM _RedirectEnds WHERE Link = url), url)
FROM _start_errors
WHERE kind = 'source';

CREATE TEMP VIEW _SitemapEntries (Url) AS SELECT url FROM _sitemap JOIN _urls USING (id);

CREATE TEMP VIEW _SitemapTranslations (Url, Translation) AS SELECT url, translation FROM _sitemap_translations;

-- The addresses that robots.txt forbids: on a server to crawlite, and in a folder to search engines.
CREATE TEMP VIEW _DisallowedAddresses (Url) AS
SELECT url FROM _disallowed UNION SELECT Url FROM Resources WHERE ErrorKind = 'robots';

CREATE TEMP VIEW _ListedAddresses (Position, Url, Fragment, Expected, ExpectedFragment, ExpectedStatus, MissingAnchor) AS
SELECT position, url, fragment, expected, expected_fragment, expected_status, missing_anchor FROM _listed;

-- The lines of _redirects, and where each rule ends. Problem is why hosts skip a line.
CREATE TEMP VIEW _RuleEnds (Line, Link, Target, MissingAnchor, Problem) AS
SELECT position, url, coalesce((SELECT Target FROM _RedirectEnds WHERE Link = _rules.url AND problem IS NULL), url),
       missing_anchor, problem
FROM _rules;

-- The rules that no link reaches. A rule matches with or without a final slash.
CREATE TEMP VIEW _UnlinkedRules (Line, Link, Target, MissingAnchor) AS
WITH RECURSIVE Reached (id) AS (
    SELECT link FROM _links
    UNION
    SELECT redirect FROM Reached JOIN _resources USING (id) WHERE redirect NOT NULL
)
SELECT Line, Link, Target, MissingAnchor
FROM _RuleEnds
WHERE Problem IS NULL
  AND NOT EXISTS (SELECT 1 FROM _urls WHERE url IN (Link, Link || '/index.html') AND +id IN Reached);

-- Those of them that are broken, and the lines that hosts skip. A 410 is meant.
CREATE TEMP VIEW _FaultyRules (Link, Target, Status, Error) AS
SELECT Link, Target, Status, Error
FROM _UnlinkedRules CROSS JOIN Resources ON Url = Target
WHERE Broken AND Status IS NOT 410
UNION ALL
SELECT Link, Target, NULL, Problem FROM _RuleEnds WHERE Problem NOT NULL;

-- Responses.

CREATE TEMP VIEW _FailingForNow (Url) AS SELECT url FROM _resources JOIN _urls USING (id) WHERE fails_for_now;

-- The addresses that are or were pages, or were requested as pages, and whose response was not the page.
-- The purpose alone does not tell, since it is reset to 'status' when a stored page gives no body.
CREATE TEMP VIEW _WithheldPages (Url) AS
SELECT url FROM _resources JOIN _urls USING (id)
WHERE (fails_for_now OR status IN (401, 403))
  AND (purpose = 'page' OR id IN (SELECT id FROM _pages) OR url IN (SELECT url FROM _changes));

-- The addresses whose response is from an earlier crawl than the last.
CREATE TEMP VIEW _ReusedResponses (Url) AS
SELECT url FROM _resources JOIN _urls USING (id) WHERE crawl < (SELECT max(id) FROM _crawls);

-- The addresses that links or rules lead to and that the crawl neither requested nor refused.
CREATE TEMP VIEW _UnaskedTargets (Url) AS
SELECT url FROM _urls WHERE id NOT IN (SELECT id FROM _resources)
  AND (id IN (SELECT target FROM _links) OR url IN (SELECT Target FROM _UnlinkedRules));

-- The addresses that the crawl met, and of which it did not learn if they work.
CREATE TEMP VIEW _UncheckedAddresses (Url) AS
SELECT Url FROM _UnaskedTargets
UNION ALL
SELECT Url FROM Resources WHERE NOT Broken AND (ErrorKind NOT NULL OR Status >= 400);

-- A folder's missing files, each with what the folder has instead.
CREATE TEMP VIEW _MissingFiles (Url, OtherCase, NeedsPrefix, NeedsCleanUrls) AS
SELECT url, other_case, needs_prefix, needs_clean_urls FROM _resources JOIN _urls USING (id)
WHERE status = 404 AND url NOT GLOB 'http*://*';

-- The addresses that a catch-all rule of _redirects answers, and that were not read as pages.
CREATE TEMP VIEW _CaughtAddresses (Url) AS
SELECT url FROM _resources JOIN _urls USING (id) WHERE is_catch_all AND id NOT IN (SELECT id FROM _pages);

-- The pages that such a rule answers, and that scripts then built.
CREATE TEMP VIEW _CaughtPages (Url) AS
SELECT url FROM _resources JOIN _pages USING (id) JOIN _urls USING (id) WHERE is_catch_all;

-- What `--probe-404` got for an address that cannot exist.
CREATE TEMP VIEW _Probes404 (Url, Status, Label, Text) AS SELECT url, status, label, text FROM _probes;

-- Each address's status, or the cause if it is broken otherwise, and whether a response tells of it.
CREATE TEMP VIEW _Statuses (Id, Status, IsAnswered) AS
SELECT id, iif(broken AND error NOT NULL, error, CAST(status AS TEXT)), broken OR error_kind IS NULL FROM _resources;

-- What is compared of each address; src/change/state.rs explains the columns.
CREATE TEMP VIEW _AddressStates (Url, Role, Status, IsAnswered, Bytes, Hops, Landing, LandingFragment, LandingStatus) AS
SELECT url, 'page', (SELECT Status FROM _Statuses WHERE Id = p.id),
       coalesce((SELECT IsAnswered FROM _Statuses WHERE Id = p.id), 1), NULL, NULL, NULL, NULL, NULL
FROM _pages AS p JOIN _urls USING (id)
UNION ALL
SELECT u.url,
       CASE WHEN u.url IN (SELECT url FROM _listed) THEN 'listed'
            WHEN status = 200 AND coalesce(content_type, '') NOT LIKE '%html%'
             AND (u.url NOT GLOB 'http*://*' OR EXISTS (
                 SELECT 1 FROM _StartPages AS Start
                 WHERE instr(u.url, substr(Start.Url, 1, instr(substr(Start.Url, 9), '/') + 8)) = 1))
             AND r.id IN (SELECT target FROM _links WHERE counted) THEN 'file'
            ELSE 'other' END,
       (SELECT Status FROM _Statuses WHERE Id = r.id),
       (SELECT min(IsAnswered) FROM _Statuses WHERE Id IN (r.id, landing.target)),
       iif(status = 200 AND (content_type GLOB 'text/*' OR content_type GLOB '*[/+]xml' OR content_type GLOB '*json') IS NOT TRUE,
           bytes, NULL),
       (WITH RECURSIVE Steps (Code, Next) AS (
            SELECT NULL, landing.link
            UNION SELECT status, redirect FROM Steps JOIN _resources ON id = Next WHERE redirect NOT NULL)
        SELECT group_concat(Code, ' then ') FROM Steps),
       (SELECT url FROM _urls WHERE id = landing.target), landing.fragment,
       (SELECT Status FROM _Statuses WHERE Id = landing.target)
FROM _resources AS r
JOIN _urls AS u ON u.id = r.id
LEFT JOIN _landings AS landing ON landing.link = r.id AND u.url IN (SELECT url FROM _listed)
WHERE r.id NOT IN (SELECT id FROM _pages);

-- Pages.

CREATE TEMP VIEW _PageFacts (Url, Words, TextHash, Forwards, IsScriptShell, Login) AS
SELECT url, words, text_hash, forwards, is_script_shell, login FROM _pages JOIN _urls USING (id);

-- The addresses that show a login form in place of their own page, or that redirect or forward to
-- one. A landing that was not read, or not by this release, is judged by its address.
CREATE TEMP VIEW _BehindLogin (Url, Form) AS
SELECT Url, Url FROM _PageFacts WHERE Login = 3
UNION ALL
SELECT Link, Target
FROM (SELECT Link, Target FROM _RedirectEnds
      UNION
      SELECT Url, Target FROM _PageFacts CROSS JOIN LinkDetails USING (Url)
      WHERE Forwards AND Kind = 'refresh')
WHERE coalesce((SELECT Login > 0 FROM _PageFacts WHERE Url = Target), IS_LOGIN_ADDRESS(Target))
  AND NOT IS_LOGIN_ADDRESS(Link) AND Target NOT IN (Link || '/', rtrim(Link, '/'));

-- Where each page that only forwards sends its visitors: its first refresh link, as in links::forward.
CREATE TEMP VIEW _Forwards (Url, Link, Target, Fragment, IsTemporary) AS
SELECT page.url, link.url, target.url, iif(instr(href, '#'), substr(href, instr(href, '#') + 1), NULL), forwards_late IS 1
FROM _pages AS p
JOIN _urls AS page ON page.id = p.id
JOIN _links AS l ON l.page = p.id AND l.kind = 2 AND l.link = (
    SELECT link FROM _links WHERE page = p.id AND kind = 2 AND target NOT NULL ORDER BY line NULLS LAST, col)
JOIN _urls AS link ON link.id = l.link
JOIN _urls AS target ON target.id = l.target
WHERE forwards;

CREATE TEMP VIEW _PageFlaws (Url, Kind, Value, Line, Col) AS
SELECT url, kind, value, line, col FROM _flaws JOIN _urls ON id = page;

CREATE TEMP VIEW _ReadStylesheets (Url) AS SELECT url FROM _stylesheets JOIN _urls USING (id);

-- The hash of each page's and stylesheet's bytes.
CREATE TEMP VIEW _BodyHashes (Url, Hash) AS
SELECT url, body_hash FROM _pages JOIN _urls USING (id)
UNION ALL
SELECT url, body_hash FROM _stylesheets JOIN _urls USING (id);

-- What the latest refresh that met a difference has changed.
CREATE TEMP VIEW _LatestPageChanges (Url, Change) AS SELECT url, change FROM _changes;

-- What the last refresh has changed, which is nothing if it met no difference.
CREATE TEMP VIEW _PageChanges (Url, Change) AS
SELECT url, change FROM _changes WHERE NOT EXISTS (SELECT 1 FROM _comparison WHERE audits IS NULL);

-- The SQL function MAIN_TEXT_OF makes a page's main text of these.
CREATE TEMP VIEW _MainTextRanges (Url, Text, Ranges) AS
SELECT u.url, t.text, p.main_text
FROM _pages AS p JOIN _urls AS u ON u.id = p.id JOIN _texts AS t ON t.page = p.id;

-- For a page of format 1, this goes by all but a noindex that is meant for Googlebot alone.
CREATE TEMP VIEW _IndexablePages (Url) AS
SELECT url FROM _pages JOIN _urls USING (id)
WHERE coalesce(indexable, NOT (noindex OR forwards) AND coalesce(canonical, url) = url);

-- Indexable pages with the same Content are copies, and a sitemap needs only one of them.
CREATE TEMP VIEW _PageContents (Url, Content) AS
SELECT Url, TextHash || ' ' || coalesce(Lang, '')
FROM _IndexablePages JOIN Pages USING (Url) JOIN _PageFacts AS Facts USING (Url)
WHERE Facts.Words > 0 AND TextHash IS NOT NULL AND IsScriptShell IS NOT 1;

-- The page that a host shows for a missing address. Nothing is meant to link to it or to list it.
CREATE TEMP VIEW _ErrorPages (Url) AS
SELECT url FROM _pages JOIN _urls USING (id)
WHERE instr(url, '404') AND url REGEXP '^(https?://[^/]+/)?404([.]html|/index[.]html)$';

-- The pages that keep search engines from listing them. A page that only forwards is a redirect.
-- IsGrave is 1 for a start page, unless its canonical is only its own address with or without
-- index.html, and for all if they are over half of the site.
CREATE TEMP VIEW _NotIndexable (Url, Problem, Value, IsGrave) AS
WITH Judged AS MATERIALIZED (
    SELECT url, indexable, canonical, noindex OR coalesce(canonical, url) = url AS says_noindex
    FROM _pages JOIN _urls USING (id)
    WHERE NOT forwards AND url NOT IN _ErrorPages
)
SELECT url, iif(says_noindex, 'noindex', 'names another canonical'), nullif(canonical, url),
       (SELECT 2 * total(NOT indexable) > COUNT(*) FROM Judged)
       OR (url IN _StartPages
           AND (says_noindex OR (url <> canonical || 'index.html' AND canonical <> url || 'index.html')))
FROM Judged
WHERE NOT indexable;

-- The first h1 of the main text, or else of the whole page.
CREATE TEMP VIEW _FirstHeadings (Url, H1) AS
SELECT url, coalesce((SELECT heading FROM _sections WHERE page = id AND level = 1 ORDER BY position), h1)
FROM _pages JOIN _urls USING (id);

CREATE TEMP VIEW _PagesWithoutH1 (Url) AS SELECT url FROM _pages JOIN _urls USING (id) WHERE NOT has_h1;

CREATE TEMP VIEW _ScriptErrors (Url, Message) AS
SELECT u.url, e.message FROM _script_errors AS e JOIN _urls AS u ON u.id = e.page;

-- Links.

-- The numbers of page::Kind that a page does not load: link, refresh, canonical and alternate.
CREATE TEMP VIEW _NonAssetKinds (Number) AS VALUES (0), (2), (7), (8);

-- How many pages link to each address in their main text.
CREATE TEMP VIEW _MainRanks (Url, Rank) AS
SELECT url, (SELECT COUNT(DISTINCT page) FROM _links WHERE target = id AND kind <= 2 AND page <> id AND main_text NOT NULL)
FROM _urls;

CREATE TEMP VIEW _NotedLinks (Url, Href, Line, Col, Text, MainText, IsAsset) AS
SELECT u.url, n.href, n.line, n.col, n.text, iif(in_main_text, n.text, NULL), coalesce(kind, 0) NOT IN _NonAssetKinds
FROM _noted_links AS n JOIN _urls AS u ON u.id = n.page;

-- The links that have a fragment, or may get one from a redirect.
CREATE TEMP VIEW _FragmentLinks (Url, Target) AS
SELECT page.url, target.url
FROM _hyperlink_rows AS l
JOIN _urls AS page ON page.id = l.page
JOIN _urls AS target ON target.id = l.target
WHERE l.fragments <> '' OR l.link <> l.target;

CREATE TEMP VIEW _UnparsableLinks (Url, Link) AS
SELECT page.url, link.url
FROM _links AS l
JOIN _urls AS page ON page.id = l.page
JOIN _urls AS link ON link.id = l.link
WHERE l.target IS NULL;

-- A page that only forwards counts as a redirect, unless such pages forward in a circle.
CREATE TEMP VIEW _RedirectedLinks (Url, Link, Target, Hops) AS
WITH RECURSIVE Steps (Stub, Target, Hops) AS (
    SELECT Url, Url, 0 FROM _Forwards
    UNION ALL
    SELECT Stub, Next.Target,
           Hops + 1 + coalesce((SELECT hops FROM _landings WHERE link = (SELECT id FROM _urls WHERE url = Next.Link)), 0)
    FROM Steps CROSS JOIN _Forwards AS Next ON Next.Url = Steps.Target
    WHERE Hops <= 10
),
-- With MAX, SQLite takes the other columns from the last step.
Stubs AS MATERIALIZED (
    SELECT (SELECT id FROM _urls WHERE url = Stub) AS id, Target, MAX(Hops) AS Hops FROM Steps GROUP BY Stub
    HAVING MAX(Hops) <= 10
)
SELECT page.url, link.url, target.url, hops
FROM _landings
JOIN _links ON _links.link = _landings.link AND _links.target = _landings.target
JOIN _urls AS page ON page.id = _links.page
JOIN _urls AS link ON link.id = _links.link
JOIN _urls AS target ON target.id = _links.target
WHERE target.id NOT IN (SELECT id FROM Stubs)
UNION ALL
SELECT page.url, link.url, Stubs.Target, Stubs.Hops + coalesce((SELECT hops FROM _landings WHERE link = l.link), 0)
FROM Stubs
CROSS JOIN _links AS l ON l.target = Stubs.id AND l.page <> Stubs.id
JOIN _urls AS page ON page.id = l.page
JOIN _urls AS link ON link.id = l.link;

-- The images, scripts and styles that answer with an HTML document, as a catch-all route does. What
-- CSS or a preload names is known by its extension. src/query/spark/views.sql has the same rule.
CREATE TEMP VIEW _AssetsThatArePages (Url, Link, Target, Status, Text) AS
SELECT page.url, link.url, target.url, status, substr(texts, 1, instr(texts || char(10), char(10)) - 1)
FROM _links AS l
CROSS JOIN _resources AS r ON r.id = l.target
CROSS JOIN _urls AS page ON page.id = l.page
CROSS JOIN _urls AS link ON link.id = l.link
CROSS JOIN _urls AS target ON target.id = l.target
WHERE l.kind >= 3 AND l.kind NOT IN (7, 8) AND l.target <> l.page
  AND status = 200 AND content_type IN ('text/html', 'application/xhtml+xml') AND bytes IS NOT 0 AND error IS NULL
  AND (l.kind <= 5 OR EXISTS (
      SELECT 1 FROM json_each('["avif","css","gif","ico","jpeg","jpg","js","mjs","png","svg","ttf","webp","woff","woff2"]')
      WHERE link.url || '?' LIKE '%.' || value || '?%'));

-- What documents that have no http: address themselves load over http, and their links to the site's
-- own http: form. In a folder, such a link names a file, and only the way it is written tells. So the
-- row is for the first reference alone, and _NotedLinks has the others.
CREATE TEMP VIEW _HttpLinks (Url, Value, IsAsset, Link, Kind, Count, Text, MainText, Line, Col, Href) AS
SELECT page.url, iif(link_url GLOB 'http://*', link_url, written), kind NOT IN _NonAssetKinds AS is_asset,
       link_url, kind_name, iif(link_url GLOB 'http://*', count, 1), first_text, first_main_text, line, col, written
FROM _link_rows AS l
CROSS JOIN _urls AS page ON page.id = l.page
WHERE l.page IN (SELECT id FROM _urls WHERE url NOT GLOB 'http://*')
  AND (+l.link IN (SELECT id FROM _urls WHERE url GLOB 'http://*') OR l.href LIKE 'http://%')
  AND target NOT NULL AND NOT is_for_sharing
  AND (is_asset OR link_url NOT GLOB 'http://*'
       OR replace('//' || URL_HOST(link_url), '//www.', '//')
        = replace('//' || coalesce(URL_HOST(page.url), URL_HOST((SELECT Url FROM _FolderAddress))), '//www.', '//'))
UNION ALL
SELECT Url, Href, IsAsset, NULL, NULL, 1, Text, MainText, Line, Col, Href FROM _NotedLinks WHERE Href LIKE 'http://%';

CREATE TEMP VIEW _ImagesWithoutAlt (Url, Link, Line, Col, Href) AS
SELECT page.url, l.link_url, l.line, l.col, l.written
FROM _link_rows AS l
JOIN _urls AS page ON page.id = l.page
WHERE l.lacks_alt;

-- Anchors.

-- Names are one per line. A long list is a blob, which store::unpack_lines reads.
CREATE TEMP VIEW _AnchorLists (Url, Names, Viewer) AS
SELECT url, names, viewer FROM _anchors JOIN _urls ON id = page
UNION ALL
SELECT url, anchors, viewer FROM _resources JOIN _urls USING (id) WHERE anchors NOT NULL;

-- The anchors of the main text's headings and defined terms. Start is a byte of the page's text.
CREATE TEMP VIEW _SectionAnchors (Url, Anchor, Start) AS
SELECT url, anchor, start FROM _sections JOIN _urls ON id = page WHERE anchor NOT NULL
UNION ALL
SELECT url, anchor, start FROM _definitions JOIN _urls ON id = page;

CREATE TEMP VIEW _BrokenAnchors (Url, Link, Fragment, Line, Col, Text, Href, MainText) AS
SELECT page.url, target.url, b.fragment, b.line, b.col, b.text, b.href, iif(in_main_text, b.text, NULL)
FROM _broken_anchors AS b
JOIN _urls AS page ON page.id = b.page
JOIN _urls AS target ON target.id = b.target
UNION ALL
SELECT '_redirects', Target, MissingAnchor, Line, NULL, '', NULL, NULL FROM _UnlinkedRules WHERE MissingAnchor NOT NULL;

-- The HTML pages that fragments point into, and whose anchors are unknown.
CREATE TEMP VIEW _UnjudgedFragmentTargets (Url, WasRead) AS
SELECT url, purpose = 'anchors' FROM _resources JOIN _urls USING (id)
WHERE CASE WHEN status = 200 AND content_type LIKE '%html%' AND anchors IS NULL AND error IS NULL
            AND id NOT IN (SELECT id FROM _pages)
           THEN id IN (SELECT target FROM _hyperlink_rows WHERE fragments <> '') END;

-- The PDFs and Markdown files that fragments point into, and that are no pages. A file above the
-- crawled folder has no type.
CREATE TEMP VIEW _UnreadFragmentDocuments (Url) AS
SELECT url FROM _resources JOIN _urls USING (id)
WHERE CASE WHEN status = 200 AND error IS NULL AND anchors IS NULL AND id NOT IN (SELECT id FROM _pages)
            AND (content_type IN ('application/pdf', 'text/markdown') OR url GLOB '../*.md' OR url GLOB '../*.mdx')
           THEN id IN (SELECT target FROM _hyperlink_rows WHERE fragments <> '')
                OR url IN (SELECT coalesce((SELECT Target FROM _RedirectEnds WHERE Link = url), url)
                           FROM _listed WHERE fragment NOT NULL) END;
