-- Format 2: the internal views by which audits guess fixes and say what was not checked.

-- Of a page that is not indexed, like _anchors.names. Then was_read is 3.
ALTER TABLE _resources ADD COLUMN anchors TEXT;

-- Names are one per line; a long list is a blob, which store::unpack reads.
CREATE VIEW _AnchorLists (Url, Names) AS
SELECT url, names FROM _anchors JOIN _urls ON id = page
UNION ALL
SELECT url, anchors FROM _resources JOIN _urls USING (id) WHERE anchors NOT NULL;

-- The HTML pages that fragments point into, and whose anchors are unknown.
CREATE VIEW _UnjudgedFragmentTargets (Url, WasRead) AS
SELECT url, was_read = 3 FROM _resources JOIN _urls USING (id)
WHERE CASE WHEN status = 200 AND content_type LIKE '%html%' AND anchors IS NULL AND error IS NULL
            AND id NOT IN (SELECT id FROM _pages)
           THEN id IN (SELECT target FROM _hyperlink_rows WHERE fragments <> '') END;

-- The addresses whose final answer is from an earlier crawl than the last.
CREATE VIEW _EarlierAnswers (Url) AS
SELECT url FROM _resources JOIN _urls USING (id) WHERE crawl < (SELECT max(id) FROM _crawls);

-- Missing files, each with the file whose name differs only in letter case.
CREATE VIEW _CaseMismatches (Url, Near) AS SELECT url, near FROM _resources JOIN _urls USING (id) WHERE near NOT NULL AND status = 404;

-- The addresses that a catch-all rule of _redirects answers, and that were not read as pages.
CREATE VIEW _CaughtAddresses (Url) AS
SELECT url FROM _resources JOIN _urls USING (id)
WHERE near NOT NULL AND status < 400 AND id NOT IN (SELECT id FROM _pages);

-- The pages that such a rule answers, and that scripts then built.
CREATE VIEW _CaughtPages (Url) AS
SELECT url FROM _resources JOIN _pages USING (id) JOIN _urls USING (id) WHERE near NOT NULL;

-- The addresses that links lead to and that the crawl neither requested nor refused.
CREATE VIEW _UnaskedTargets (Url) AS
SELECT url FROM _urls WHERE id NOT IN (SELECT id FROM _resources) AND id IN (SELECT target FROM _links);

-- What `--probe-404` got for an address that cannot exist. Without a page, the last two are NULL.
CREATE TABLE _probes (
    url    TEXT NOT NULL,
    status INTEGER,
    label  TEXT,                         -- the title, a space and the first heading
    text   TEXT                          -- the main text
);

CREATE VIEW _Probes404 (Url, Status, Label, Text) AS SELECT url, status, label, text FROM _probes;

-- Where a folder is published, or NULL.
CREATE VIEW _FolderAddress (Url) AS
SELECT (SELECT json_extract(options, '$.base_url') FROM _crawls ORDER BY id DESC LIMIT 1);

-- The links to http: addresses from documents that do not have one themselves. In a folder, a link
-- to the site's own http: form names a file, and only the way it is written tells.
CREATE VIEW _HttpLinks (Url, Link) AS
SELECT DISTINCT page.url, link.url
FROM _links AS l
CROSS JOIN _urls AS page ON page.id = l.page
CROSS JOIN _urls AS link ON link.id = l.link
WHERE l.page IN (SELECT id FROM _urls WHERE url NOT GLOB 'http://*')
  AND (+l.link IN (SELECT id FROM _urls WHERE url GLOB 'http://*') OR l.href LIKE 'http://%');

-- The SQL function MAIN_TEXT_OF makes a page's main text of these.
CREATE VIEW _MainTextRanges (Url, Text, Ranges) AS
SELECT u.url, t.text, p.main_text
FROM _pages AS p JOIN _urls AS u ON u.id = p.id JOIN _texts AS t ON t.page = p.id;

-- For a page of format 1, this goes by all but a noindex that is meant for Googlebot alone.
CREATE VIEW _IndexablePages (Url) AS
SELECT url FROM _pages JOIN _urls USING (id)
WHERE COALESCE(indexable, NOT (noindex OR forwards) AND COALESCE(canonical, url) = url);

CREATE VIEW _PagesWithoutH1 (Url) AS
SELECT url FROM _pages JOIN _urls USING (id) WHERE NOT has_h1;

CREATE VIEW _UnparsableLinks (Url, Link) AS
SELECT page.url, link.url
FROM _links AS l
JOIN _urls AS page ON page.id = l.page
JOIN _urls AS link ON link.id = l.link
WHERE l.target IS NULL;

-- Where each redirecting address leads in the end.
CREATE VIEW _RedirectEnds (Link, Target) AS
SELECT link.url, target.url
FROM _landings
JOIN _urls AS link ON link.id = _landings.link
JOIN _urls AS target ON target.id = _landings.target;

-- The start addresses that led to no page, and where each ended.
CREATE VIEW _FailedStarts (Link, Target) AS
SELECT url, COALESCE((SELECT Target FROM _RedirectEnds WHERE Link = url), url)
FROM _start_errors
WHERE kind = 'source';
