-- Format 3: what was crawled, facts that shared a column, every link, and a page's content.

-- A JSON object that describes the site; see src/site. NULL for a crawl of an older format.
ALTER TABLE _crawls ADD COLUMN site TEXT;

CREATE TABLE _old_resources AS SELECT * FROM _resources;
DROP TABLE _resources;

CREATE TABLE _resources (
    id                INTEGER PRIMARY KEY,
    crawl             INTEGER,           -- the crawl that need not request it again, if any
    purpose           TEXT NOT NULL,     -- what it was requested for: status, page, stylesheet or anchors
    status            INTEGER,
    content_type      TEXT,
    bytes             INTEGER,
    millis            INTEGER,
    redirect          INTEGER,
    redirect_fragment TEXT,
    error_kind        TEXT,
    error             TEXT,
    fetched_at        INTEGER,           -- Unix time
    broken            INTEGER NOT NULL,
    fails_for_now     INTEGER NOT NULL,  -- it may well work again, as after a 503
    is_catch_all      INTEGER NOT NULL,  -- a rule of _redirects gives this response for any path
    -- For a missing file:
    other_case        TEXT,              -- the file whose name differs only in letter case
    needs_prefix      TEXT,              -- it would exist if the folder were published under this path
    needs_clean_urls  INTEGER,           -- and, if 1, without .html
    -- For a page that was read only for its anchors, the two columns of _anchors:
    anchors           TEXT,
    viewer            TEXT
);

-- src/store/older_formats.rs has the same expressions, to read a file that has not been migrated.
INSERT INTO _resources
SELECT id, crawl,
       CASE was_read WHEN 1 THEN 'page' WHEN 2 THEN 'stylesheet' WHEN 3 THEN 'anchors' ELSE 'status' END,
       status, content_type, bytes, millis, redirect, redirect_fragment, error_kind, error, fetched_at, broken,
       CASE WHEN error_kind IS NULL THEN coalesce(status IN (408, 429) OR status / 100 = 5, 0)
            ELSE error_kind IN ('dns', 'connect', 'tls', 'timeout', 'network', 'unreadable',
                                'rate-limited', 'blocked', 'given-up', 'render', 'document') END,
       near NOT NULL AND status < 400,
       iif(status = 404, near, NULL), NULL, NULL,
       anchors, iif(instr(anchors, char(9) || 'github'), 'github', NULL)
FROM _old_resources;
DROP TABLE _old_resources;

-- 'github' or 'pdf', if the page is shown by a program with rules of its own for fragments.
ALTER TABLE _anchors ADD COLUMN viewer TEXT;
UPDATE _anchors SET viewer = (
    SELECT CASE WHEN content_type LIKE '%pdf' OR url LIKE '%.pdf' THEN 'pdf'
                WHEN content_type LIKE '%markdown' OR url LIKE '%.md' OR url LIKE '%.markdown' THEN 'github' END
    FROM _resources JOIN _urls USING (id)
    WHERE id = page AND content_type IS NOT 'text/html');

-- How far the page is a login form, as src/page/login.rs numbers it.
ALTER TABLE _pages ADD COLUMN login INTEGER;

-- Whether a page that only forwards waits first, which search engines take for a temporary redirect.
ALTER TABLE _pages ADD COLUMN forwards_late INTEGER;

-- What the reader noticed in a page's markup. src/page/flaw.rs has the kinds.
CREATE TABLE _flaws (
    page     INTEGER NOT NULL,
    kind     TEXT NOT NULL,
    value    TEXT NOT NULL,
    position INTEGER NOT NULL,
    line     INTEGER,
    col      INTEGER,
    PRIMARY KEY (page, kind, value, position)
) WITHOUT ROWID;

-- The lines of a folder's _redirects that were tried, and those that hosts skip.
CREATE TABLE _rules (
    position       INTEGER PRIMARY KEY,  -- the line
    url            TEXT NOT NULL,        -- the address that tries it, or a malformed line's first word
    fragment       TEXT,
    problem        TEXT,                 -- why hosts skip it
    missing_anchor TEXT                  -- worked out when a crawl ends
);

CREATE INDEX _rules_by_url ON _rules (url);

-- The addresses that a sitemap's entry names with hreflang.
CREATE TABLE _sitemap_translations (
    url         TEXT NOT NULL,
    translation TEXT NOT NULL,
    PRIMARY KEY (url, translation)
) WITHOUT ROWID;

-- The pages and sitemap entries that a folder's robots.txt keeps search engines from.
CREATE TABLE _disallowed (url TEXT PRIMARY KEY) WITHOUT ROWID;

-- The fragments of a list's addresses. The last column is worked out when a crawl ends.
ALTER TABLE _listed ADD COLUMN fragment TEXT;
ALTER TABLE _listed ADD COLUMN expected_fragment TEXT;
ALTER TABLE _listed ADD COLUMN expected_status INTEGER;
ALTER TABLE _listed ADD COLUMN missing_anchor TEXT;

-- Every link of a page, and its content.

ALTER TABLE _pages ADD COLUMN main_words INTEGER;
ALTER TABLE _pages ADD COLUMN h1 TEXT;                 -- the first, be it in the main text or not
ALTER TABLE _links ADD COLUMN count INTEGER;           -- how many such links the page has
ALTER TABLE _links ADD COLUMN main_text TEXT;          -- of the first in its main text; a tab if that is texts

-- In a new row of _links, texts is only the first text, fragments is '#' if there are any, and
-- fragment_places is NULL. The rest is in _documents.

-- Whether an image is only named for social networks, as by og:image, and is not loaded.
ALTER TABLE _links ADD COLUMN is_for_sharing INTEGER NOT NULL DEFAULT 0;

-- Assets are a small part of a site's links, and an audit looks at them all.
CREATE INDEX _asset_links ON _links (page, kind, target) WHERE kind >= 3;

-- What no public view shows is one packed value for each page or stylesheet.
CREATE TABLE _documents (
    page     INTEGER PRIMARY KEY,
    link_ids BLOB NOT NULL,              -- the addresses that the next column numbers
    links    BLOB NOT NULL,              -- every reference; see src/store/references.rs
    content  BLOB                        -- the structure of the main text; see src/page/content.rs
);

-- What other pages call a page's anchors: lines of a count, a fragment and a link text, with tabs
-- between them. Like _anchors.names, it may be a blob. It is worked out when a crawl ends.
CREATE TABLE _fragment_texts (page INTEGER PRIMARY KEY, lines TEXT NOT NULL);

-- These two now have a row for each reference. position tells those of one page apart.

CREATE TABLE _old_anchors AS SELECT * FROM _broken_anchors;
DROP TABLE _broken_anchors;

CREATE TABLE _broken_anchors (
    page         INTEGER NOT NULL,
    target       INTEGER NOT NULL,
    fragment     TEXT NOT NULL,
    position     INTEGER NOT NULL,
    line         INTEGER,
    col          INTEGER,
    text         TEXT,
    href         TEXT,
    in_main_text INTEGER,
    PRIMARY KEY (page, target, fragment, position)
) WITHOUT ROWID;

INSERT INTO _broken_anchors SELECT page, target, fragment, 0, line, col, text, href, NULL FROM _old_anchors;
DROP TABLE _old_anchors;

CREATE TABLE _old_links AS SELECT * FROM _noted_links;
DROP TABLE _noted_links;

CREATE TABLE _noted_links (
    page         INTEGER NOT NULL,
    href         TEXT NOT NULL,
    position     INTEGER NOT NULL,
    line         INTEGER,
    col          INTEGER,
    text         TEXT NOT NULL,
    in_main_text INTEGER,
    kind         INTEGER,                -- as in _links
    PRIMARY KEY (page, href, position)
) WITHOUT ROWID;

INSERT INTO _noted_links SELECT page, href, 0, line, col, text, NULL, NULL FROM _old_links;
DROP TABLE _old_links;
