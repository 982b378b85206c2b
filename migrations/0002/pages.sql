-- Format 2: where each link stands, stylesheets, and a page's main text, headings and metadata.
-- The rows of a format 1 crawl have NULL in the new columns until a refresh reads their page again.
--
-- A name with an underscore and a capital is an internal view. Reports use those, so that only
-- src/store knows the tables.

ALTER TABLE _pages ADD COLUMN indexable INTEGER;
ALTER TABLE _pages ADD COLUMN is_script_shell INTEGER; -- has scripts, and next to no content without them
ALTER TABLE _pages ADD COLUMN has_h1 INTEGER;          -- anywhere, not only in the main text
ALTER TABLE _pages ADD COLUMN main_text TEXT;          -- byte ranges of _texts.text, like '5-80 95-400'
ALTER TABLE _pages ADD COLUMN fingerprint BLOB;        -- hashes for the next refresh; see Fingerprint

-- Of the first such link: where its tag stands, and its address as written, shortened as the view
-- _link_rows undoes it. In full, those addresses would be a fifteenth of the file.
ALTER TABLE _links ADD COLUMN line INTEGER;
ALTER TABLE _links ADD COLUMN col INTEGER;
ALTER TABLE _links ADD COLUMN href TEXT;
ALTER TABLE _links ADD COLUMN href_shared INTEGER;
ALTER TABLE _links ADD COLUMN fragment_places TEXT;    -- the same for each line of fragments
ALTER TABLE _links ADD COLUMN lacks_alt INTEGER;       -- an <img> of it has no alt attribute

-- _resources.was_read may now also be 2: asked for as a stylesheet.

-- The fragment that a redirect's Location names, and the last one on the way to a landing.
ALTER TABLE _resources ADD COLUMN redirect_fragment TEXT;
ALTER TABLE _landings ADD COLUMN fragment TEXT;

ALTER TABLE _broken_anchors ADD COLUMN line INTEGER;
ALTER TABLE _broken_anchors ADD COLUMN col INTEGER;
ALTER TABLE _broken_anchors ADD COLUMN text TEXT;
ALTER TABLE _broken_anchors ADD COLUMN href TEXT;

-- A stylesheet is no page, but has rows in _links. The columns are those of _pages.
CREATE TABLE _stylesheets (
    id        INTEGER PRIMARY KEY,
    body_hash INTEGER,
    shape     INTEGER,
    etag      TEXT,
    modified  TEXT,
    fingerprint BLOB
);

-- The links that audits need and _links lacks: those whose scheme is not http or https, such as
-- mailto: and file:, and the http: form of an address that the page first writes in another way.
CREATE TABLE _noted_links (
    page INTEGER NOT NULL,
    href TEXT NOT NULL,
    line INTEGER,
    col  INTEGER,
    text TEXT NOT NULL,
    PRIMARY KEY (page, href)
) WITHOUT ROWID;

CREATE TABLE _sections (
    page     INTEGER NOT NULL,
    position INTEGER NOT NULL,
    level    INTEGER NOT NULL,
    start    INTEGER NOT NULL,           -- the byte of _texts.text at which the heading begins
    anchor   TEXT,
    heading  TEXT NOT NULL,
    PRIMARY KEY (page, position)
) WITHOUT ROWID;

-- The <dt> elements of the main text that a fragment leads to.
CREATE TABLE _definitions (
    page     INTEGER NOT NULL,
    position INTEGER NOT NULL,
    start    INTEGER NOT NULL,
    anchor   TEXT NOT NULL,
    term     TEXT NOT NULL,
    PRIMARY KEY (page, position)
) WITHOUT ROWID;

CREATE TABLE _meta (
    page     INTEGER NOT NULL,
    position INTEGER NOT NULL,
    name     TEXT NOT NULL,
    value    TEXT NOT NULL,
    PRIMARY KEY (page, position)
) WITHOUT ROWID;

-- The links that take a reader to another page, as Kind::is_hyperlink has it.
CREATE VIEW _hyperlink_rows AS SELECT * FROM _links WHERE kind <= 2;

-- The links with their addresses. In href, a tab stands for the last href_shared characters of the
-- url, and a newline for two steps up.
CREATE VIEW _link_rows AS
SELECT l.*, u.url AS link_url,
       CAST(replace(replace(href, char(10), '../../'), char(9), substr(url, -href_shared)) AS TEXT) AS written
FROM _links AS l
JOIN _urls AS u ON u.id = l.link;

-- The public views that gain columns.

DROP VIEW IF EXISTS Pages;
CREATE VIEW Pages (Url, Title, Description, Lang, Canonical, Noindex, InSitemap, Depth, Words, PageRank, Indexable) AS
SELECT u.url, p.title, p.description, p.lang, p.canonical, p.noindex,
       CAST(EXISTS (SELECT 1 FROM _sitemap WHERE id = p.id) AS INTEGER), p.depth, p.words, p.pagerank,
       p.indexable
FROM _pages AS p
JOIN _urls AS u ON u.id = p.id;

-- Kind 10 is an asset that is read as a stylesheet, such as an @import.
DROP VIEW IF EXISTS LinkDetails;
CREATE VIEW LinkDetails (Url, Link, Target, Kind, Text, Nofollow, Line, Col, Href) AS
SELECT page.url, l.link_url, target.url,
       CAST(CASE l.kind WHEN 0 THEN 'link' WHEN 1 THEN 'frame' WHEN 2 THEN 'refresh'
                        WHEN 3 THEN 'image' WHEN 4 THEN 'script' WHEN 5 THEN 'style'
                        WHEN 6 THEN 'media' WHEN 7 THEN 'canonical' WHEN 8 THEN 'alternate'
                        WHEN 9 THEN 'asset' WHEN 10 THEN 'asset' END AS TEXT),
       CAST(substr(l.texts, 1, instr(l.texts || char(10), char(10)) - 1) AS TEXT),
       l.nofollow, l.line, l.col, l.written
FROM _link_rows AS l
JOIN _urls AS page ON page.id = l.page
LEFT JOIN _urls AS target ON target.id = l.target;

-- The new public views. src/store/format.rs gives each its name without the underscore, unless a
-- table of the user's has that name.

CREATE VIEW _PageSections (Url, Position, Level, Anchor, Heading) AS
SELECT u.url, s.position, s.level, s.anchor, s.heading FROM _sections AS s JOIN _urls AS u ON u.id = s.page;

CREATE VIEW _PageMeta (Url, Name, Value) AS
SELECT u.url, m.name, m.value FROM _meta AS m JOIN _urls AS u ON u.id = m.page;

-- The internal views.

CREATE VIEW _Addresses (Url) AS SELECT url FROM _urls;

CREATE VIEW _BrokenAnchors (Url, Link, Fragment, Line, Col, Text, Href) AS
SELECT page.url, target.url, b.fragment, b.line, b.col, b.text, b.href
FROM _broken_anchors AS b
JOIN _urls AS page ON page.id = b.page
JOIN _urls AS target ON target.id = b.target;

CREATE VIEW _ImagesWithoutAlt (Url, Link, Line, Col, Href) AS
SELECT page.url, l.link_url, l.line, l.col, l.written
FROM _link_rows AS l
JOIN _urls AS page ON page.id = l.page
WHERE l.lacks_alt;

CREATE VIEW _NotedLinks (Url, Href, Line, Col, Text) AS
SELECT u.url, n.href, n.line, n.col, n.text FROM _noted_links AS n JOIN _urls AS u ON u.id = n.page;

CREATE VIEW _PageChanges (Url, Change) AS SELECT url, change FROM _changes;

CREATE VIEW _PageFacts (Url, Words, TextHash, Forwards, IsScriptShell) AS
SELECT u.url, p.words, p.text_hash, p.forwards, p.is_script_shell FROM _pages AS p JOIN _urls AS u ON u.id = p.id;

CREATE VIEW _RedirectedLinks (Url, Link, Target, Hops) AS
SELECT page.url, link.url, target.url, hops
FROM _landings
JOIN _links ON _links.link = _landings.link AND _links.target = _landings.target
JOIN _urls AS page ON page.id = _links.page
JOIN _urls AS link ON link.id = _links.link
JOIN _urls AS target ON target.id = _links.target;

CREATE VIEW _SitemapEntries (Url) AS SELECT url FROM _sitemap JOIN _urls USING (id);

CREATE VIEW _StartErrors (Url, Kind, Error) AS SELECT url, kind, error FROM _start_errors;
