-- Generated from the migrations beside it, which explain the tables. To write it again:
-- CRAWLITE_WRITE_SCHEMA=1 cargo test --lib a_new_file_has_what_the_migrations_make
CREATE TABLE _identity (id TEXT NOT NULL);
CREATE TABLE _crawls (
    id          INTEGER PRIMARY KEY,
    sources     TEXT NOT NULL,           -- a JSON list, without credentials
    options     TEXT,                    -- JSON; NULL for an import, which cannot be repeated
    starts      TEXT NOT NULL DEFAULT '[]', -- a JSON list of sources and the pages they led to
    state       TEXT NOT NULL CHECK (state IN ('running', 'limited', 'complete')),
    started_at  TEXT NOT NULL,
    finished_at TEXT
, site TEXT, is_in_history INTEGER);
CREATE TABLE _urls (
    id  INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE
);
CREATE TABLE _words (
    id    INTEGER PRIMARY KEY,
    word  TEXT NOT NULL COLLATE NOCASE UNIQUE,
    freq  INTEGER NOT NULL DEFAULT 0,
    pages INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE _pages (
    id          INTEGER PRIMARY KEY,
    words       INTEGER NOT NULL DEFAULT 0,
    depth       INTEGER,
    pagerank    REAL,
    noindex     INTEGER NOT NULL DEFAULT 0,
    forwards    INTEGER NOT NULL DEFAULT 0, -- has a meta refresh
    body_hash   INTEGER,
    text_hash   INTEGER,
    shape       INTEGER,                 -- hash of the options it was parsed with; NULL once edited
    title       TEXT,
    description TEXT,
    lang        TEXT,
    canonical   TEXT,
    etag        TEXT,
    modified    TEXT
, indexable INTEGER, is_script_shell INTEGER, has_h1 INTEGER, main_text TEXT, fingerprint BLOB, login INTEGER, forwards_late INTEGER, main_words INTEGER, h1 TEXT);
CREATE TABLE _texts (page INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE _anchors (page INTEGER PRIMARY KEY, names TEXT NOT NULL, viewer TEXT);
CREATE TABLE _keywords (
    page INTEGER NOT NULL,
    word INTEGER NOT NULL,
    freq INTEGER NOT NULL,
    PRIMARY KEY (page, word)
) WITHOUT ROWID;
CREATE TABLE _links (
    page      INTEGER NOT NULL,
    link      INTEGER NOT NULL,          -- before redirects
    kind      INTEGER NOT NULL,          -- named in LinkDetails; 0 to 2 are hyperlinks
    target    INTEGER,                   -- after redirects; NULL if unparsable
    counted   INTEGER NOT NULL,          -- this row stands for (page, target) in Hyperlinks
    nofollow  INTEGER NOT NULL DEFAULT 0,
    texts     TEXT NOT NULL DEFAULT '',  -- one per line
    fragments TEXT NOT NULL DEFAULT '', line INTEGER, col INTEGER, href TEXT, href_shared INTEGER, fragment_places TEXT, lacks_alt INTEGER, count INTEGER, main_text TEXT, is_for_sharing INTEGER NOT NULL DEFAULT 0,  -- like _anchors.names
    PRIMARY KEY (page, link, kind)
) WITHOUT ROWID;
CREATE TABLE _fields (
    page     INTEGER NOT NULL,
    position INTEGER NOT NULL,
    name     TEXT NOT NULL,
    value    TEXT NOT NULL,
    PRIMARY KEY (page, position)
) WITHOUT ROWID;
CREATE TABLE _sitemap (id INTEGER PRIMARY KEY);
CREATE TABLE _start_errors (
    url   TEXT NOT NULL,
    kind  TEXT NOT NULL CHECK (kind IN ('source', 'sitemap')),
    error TEXT NOT NULL
);
CREATE TABLE _changes (url TEXT PRIMARY KEY, change TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE _landings (link INTEGER PRIMARY KEY, target INTEGER NOT NULL, hops INTEGER NOT NULL, fragment TEXT);
CREATE TABLE _link_texts (page INTEGER PRIMARY KEY, texts TEXT NOT NULL);
CREATE TABLE _log_marks (
    log      INTEGER NOT NULL,
    position INTEGER NOT NULL,           -- how many of its requests lie up to here
    hash     INTEGER NOT NULL, hosts TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (log, position)
) WITHOUT ROWID;
CREATE TABLE _stylesheets (
    id        INTEGER PRIMARY KEY,
    body_hash INTEGER,
    shape     INTEGER,
    etag      TEXT,
    modified  TEXT,
    fingerprint BLOB
);
CREATE TABLE _sections (
    page     INTEGER NOT NULL,
    position INTEGER NOT NULL,
    level    INTEGER NOT NULL,
    start    INTEGER NOT NULL,           -- the byte of _texts.text at which the heading begins
    anchor   TEXT,
    heading  TEXT NOT NULL,
    PRIMARY KEY (page, position)
) WITHOUT ROWID;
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
CREATE TABLE _hits (
    url    TEXT NOT NULL,
    status INTEGER NOT NULL,
    day    INTEGER NOT NULL DEFAULT -1,  -- since 1970-01-01, in UTC
    robot  TEXT NOT NULL DEFAULT '?',    -- '' for a user agent that names none
    hits   INTEGER NOT NULL,
    PRIMARY KEY (url, status, day, robot)
) WITHOUT ROWID;
CREATE TABLE _script_errors (
    page    INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (page, message)
) WITHOUT ROWID;
CREATE TABLE _probes (
    url    TEXT NOT NULL,
    status INTEGER,
    label  TEXT,                         -- the title, a space and the first heading
    text   TEXT                          -- the main text
);
CREATE TABLE _comparison (
    crawl  INTEGER NOT NULL,             -- the refresh
    audits TEXT                          -- a JSON list of those that ran; NULL while nothing differs
, pages INTEGER, indexable INTEGER, counted_audits TEXT);
CREATE TABLE _listed (
    position INTEGER PRIMARY KEY,
    url      TEXT NOT NULL,
    expected TEXT                        -- where it should land
, fragment TEXT, expected_fragment TEXT, expected_status INTEGER, missing_anchor TEXT);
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
CREATE TABLE _flaws (
    page     INTEGER NOT NULL,
    kind     TEXT NOT NULL,
    value    TEXT NOT NULL,
    position INTEGER NOT NULL,
    line     INTEGER,
    col      INTEGER,
    PRIMARY KEY (page, kind, value, position)
) WITHOUT ROWID;
CREATE TABLE _rules (
    position       INTEGER PRIMARY KEY,  -- the line
    url            TEXT NOT NULL,        -- the address that tries it, or a malformed line's first word
    fragment       TEXT,
    problem        TEXT,                 -- why hosts skip it
    missing_anchor TEXT                  -- worked out when a crawl ends
);
CREATE TABLE _sitemap_translations (
    url         TEXT NOT NULL,
    translation TEXT NOT NULL,
    PRIMARY KEY (url, translation)
) WITHOUT ROWID;
CREATE TABLE _disallowed (url TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE _documents (
    page     INTEGER PRIMARY KEY,
    link_ids BLOB NOT NULL,              -- the addresses that the next column numbers
    links    BLOB NOT NULL,              -- every reference; see src/store/references.rs
    content  BLOB                        -- the structure of the main text; see src/page/content.rs
);
CREATE TABLE _fragment_texts (page INTEGER PRIMARY KEY, lines TEXT NOT NULL);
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
CREATE TABLE _history_changes (
    crawl     INTEGER NOT NULL,
    url       TEXT NOT NULL,
    change    TEXT NOT NULL,
    field     TEXT,
    old_value TEXT,
    new_value TEXT
);
CREATE TABLE _earlier_findings (
    id          INTEGER PRIMARY KEY,
    audit       TEXT NOT NULL,
    target      TEXT NOT NULL,
    links       TEXT NOT NULL DEFAULT '[]', -- a JSON list of [page, redirecting address]; a blob if it is long
    since       INTEGER NOT NULL DEFAULT 0, -- the first snapshot that has it
    until       INTEGER,                    -- the first that no longer does
    is_unjudged INTEGER NOT NULL DEFAULT 0  -- it went without having been checked again
);
CREATE TABLE _earlier_addresses (
    url              TEXT PRIMARY KEY,
    role             TEXT NOT NULL,
    status           TEXT,
    is_answered      INTEGER NOT NULL,
    bytes            INTEGER,
    hops             TEXT,
    landing          TEXT,
    landing_fragment TEXT,
    landing_status   TEXT
) WITHOUT ROWID;
CREATE TABLE _earlier_pages (
    url   TEXT PRIMARY KEY,
    state BLOB NOT NULL                  -- see src/change/state.rs
);
CREATE TABLE _log_samples (
    log  INTEGER NOT NULL,               -- as in _log_marks
    hash INTEGER NOT NULL,               -- of one request
    PRIMARY KEY (log, hash)
) WITHOUT ROWID;
CREATE VIEW Hyperlinks (Url, Link) AS
SELECT page.url, target.url
FROM _links AS l
JOIN _urls AS page ON page.id = l.page
JOIN _urls AS target ON target.id = l.target
WHERE l.counted = 1;
CREATE VIEW Keywords (Url, Word, Freq) AS
SELECT u.url, w.word, k.freq
FROM _keywords AS k
JOIN _urls AS u ON u.id = k.page
JOIN _words AS w ON w.id = k.word;
CREATE VIEW Ranks (Url, Rank) AS
SELECT u.url, CAST((SELECT COUNT(*) FROM _links WHERE target = u.id AND counted = 1) AS INTEGER)
FROM _urls AS u
WHERE EXISTS (SELECT 1 FROM _links WHERE target = u.id AND counted = 1);
CREATE VIEW Wordcounts (Word, Freq, Pages) AS
SELECT word, freq, pages FROM _words WHERE pages > 0;
CREATE VIEW PageText (Url, Text) AS
SELECT u.url, t.text FROM _texts AS t JOIN _urls AS u ON u.id = t.page;
CREATE VIEW Resources (Url, Status, ContentType, Bytes, Millis, Redirect, ErrorKind, Error, FetchedAt, Broken) AS
SELECT u.url, r.status, r.content_type, r.bytes, r.millis,
       (SELECT url FROM _urls WHERE id = r.redirect), r.error_kind, r.error,
       CAST(strftime('%Y-%m-%dT%H:%M:%SZ', r.fetched_at, 'unixepoch') AS TEXT), r.broken
FROM _resources AS r
JOIN _urls AS u ON u.id = r.id;
CREATE VIEW Fields (Url, Name, Value) AS
SELECT u.url, f.name, f.value FROM _fields AS f JOIN _urls AS u ON u.id = f.page;
CREATE VIEW Crawls (Id, Sources, StartedAt, FinishedAt) AS
SELECT id, sources, started_at, finished_at FROM _crawls;
CREATE VIEW _edited (url) AS SELECT NULL WHERE 0;
CREATE TRIGGER _edited_insert INSTEAD OF INSERT ON _edited BEGIN
    INSERT INTO _urls (url) SELECT NEW.url WHERE NOT EXISTS (SELECT 1 FROM _urls WHERE url = NEW.url);
    INSERT INTO _pages (id) SELECT id FROM _urls AS u
        WHERE url = NEW.url AND NOT EXISTS (SELECT 1 FROM _pages WHERE id = u.id);
    UPDATE _pages SET shape = NULL WHERE id = (SELECT id FROM _urls WHERE url = NEW.url);
END;
CREATE TRIGGER _hyperlinks_insert INSTEAD OF INSERT ON Hyperlinks BEGIN
    SELECT RAISE(ABORT, 'a row of Hyperlinks needs a Url and a Link')
        WHERE NEW.Url IS NULL OR NEW.Link IS NULL;
    INSERT INTO _edited VALUES (NEW.Url);
    INSERT INTO _urls (url) SELECT NEW.Link WHERE NOT EXISTS (SELECT 1 FROM _urls WHERE url = NEW.Link);
    INSERT INTO _links (page, link, kind, target, counted)
        SELECT page.id, link.id, 0, link.id, 1 FROM _urls AS page, _urls AS link
        WHERE page.url = NEW.Url AND link.url = NEW.Link
          AND NOT EXISTS (SELECT 1 FROM Hyperlinks WHERE Url = NEW.Url AND Link = NEW.Link)
        ON CONFLICT DO UPDATE SET target = excluded.target, counted = 1;
END;
CREATE TRIGGER _hyperlinks_delete INSTEAD OF DELETE ON Hyperlinks BEGIN
    INSERT INTO _edited VALUES (OLD.Url);
    DELETE FROM _links
        WHERE page = (SELECT id FROM _urls WHERE url = OLD.Url)
          AND target = (SELECT id FROM _urls WHERE url = OLD.Link)
          AND counted IN (0, 1) AND kind <= 2;
END;
CREATE TRIGGER _hyperlinks_update INSTEAD OF UPDATE ON Hyperlinks
WHEN NEW.Url IS NOT OLD.Url OR NEW.Link IS NOT OLD.Link BEGIN
    DELETE FROM Hyperlinks WHERE Url = OLD.Url AND Link = OLD.Link;
    INSERT INTO Hyperlinks VALUES (NEW.Url, NEW.Link);
END;
CREATE VIEW _totals (url, word, sign) AS SELECT NULL, NULL, NULL WHERE 0;
CREATE TRIGGER _totals_insert INSTEAD OF INSERT ON _totals
WHEN EXISTS (SELECT 1 FROM Keywords WHERE Url = NEW.url AND Word = NEW.word) BEGIN
    UPDATE _words
        SET pages = pages + NEW.sign,
            freq = freq + NEW.sign * (SELECT Freq FROM Keywords WHERE Url = NEW.url AND Word = NEW.word)
        WHERE word = NEW.word;
    UPDATE _pages
        SET words = words + NEW.sign * (SELECT Freq FROM Keywords WHERE Url = NEW.url AND Word = NEW.word)
        WHERE id = (SELECT id FROM _urls WHERE url = NEW.url);
END;
CREATE TRIGGER _keywords_insert INSTEAD OF INSERT ON Keywords BEGIN
    SELECT RAISE(ABORT, 'a row of Keywords needs a Url, a Word and a whole number as Freq')
        WHERE NEW.Url IS NULL OR NEW.Word IS NULL OR NEW.Freq IS NULL
           OR CAST(NEW.Freq AS INTEGER) <> NEW.Freq OR CAST(NEW.Freq AS INTEGER) < 0;
    INSERT INTO _edited VALUES (NEW.Url);
    INSERT INTO _words (word) SELECT lower(NEW.Word)
        WHERE NOT EXISTS (SELECT 1 FROM _words WHERE word = NEW.Word);
    -- Off and on again, so the totals hold whether a clash is ignored or replaces the old row.
    INSERT INTO _totals VALUES (NEW.Url, NEW.Word, -1);
    INSERT INTO _keywords SELECT u.id, w.id, NEW.Freq FROM _urls AS u, _words AS w
        WHERE u.url = NEW.Url AND w.word = NEW.Word;
    INSERT INTO _totals VALUES (NEW.Url, NEW.Word, 1);
END;
CREATE TRIGGER _keywords_delete INSTEAD OF DELETE ON Keywords BEGIN
    INSERT INTO _edited VALUES (OLD.Url);
    INSERT INTO _totals VALUES (OLD.Url, OLD.Word, -1);
    DELETE FROM _keywords
        WHERE page = (SELECT id FROM _urls WHERE url = OLD.Url)
          AND word = (SELECT id FROM _words WHERE word = OLD.Word);
END;
CREATE TRIGGER _keywords_update INSTEAD OF UPDATE ON Keywords BEGIN
    DELETE FROM Keywords WHERE Url = OLD.Url AND Word = OLD.Word;
    INSERT INTO Keywords VALUES (NEW.Url, NEW.Word, NEW.Freq);
END;
CREATE VIEW _hyperlink_rows AS SELECT * FROM _links WHERE kind <= 2;
CREATE VIEW _PageSections (Url, Position, Level, Anchor, Heading) AS
SELECT u.url, s.position, s.level, s.anchor, s.heading FROM _sections AS s JOIN _urls AS u ON u.id = s.page;
CREATE VIEW _PageMeta (Url, Name, Value) AS
SELECT u.url, m.name, m.value FROM _meta AS m JOIN _urls AS u ON u.id = m.page;
CREATE VIEW Hits (Url, Status, Hits) AS
SELECT url, status, CAST(SUM(hits) AS INTEGER) FROM _hits GROUP BY url, status;
CREATE INDEX _rules_by_url ON _rules (url);
CREATE INDEX _asset_links ON _links (page, kind, target) WHERE kind >= 3;
CREATE INDEX _history_changes_by_crawl ON _history_changes (crawl);
CREATE INDEX _history_changes_by_url ON _history_changes (url);
CREATE VIEW _PageHistory (Crawl, Url, Change, Field, Before, After) AS
SELECT crawl, url, change, field, old_value, new_value FROM _history_changes;
CREATE INDEX _comparison_by_crawl ON _comparison (crawl);
CREATE TRIGGER _hits_delete INSTEAD OF DELETE ON Hits BEGIN
    DELETE FROM _hits WHERE url = OLD.Url AND status = OLD.Status;
    DELETE FROM _log_marks WHERE log IN (
        SELECT log FROM _log_marks LIMIT iif(EXISTS (SELECT 1 FROM _hits), 0, -1));
    DELETE FROM _log_samples WHERE log IN (
        SELECT log FROM _log_samples LIMIT iif(EXISTS (SELECT 1 FROM _hits), 0, -1));
END;
CREATE VIEW Pages (Url, Title, Description, Lang, Canonical, Noindex, InSitemap, Depth, Words, PageRank, Indexable, MainWords) AS
SELECT u.url, p.title, p.description, p.lang, p.canonical, p.noindex,
       CAST(EXISTS (SELECT 1 FROM _sitemap WHERE id = p.id) AS INTEGER), p.depth, p.words, p.pagerank,
       p.indexable, p.main_words
FROM _pages AS p
JOIN _urls AS u ON u.id = p.id;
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
CREATE VIEW LinkDetails (Url, Link, Target, Kind, Text, Nofollow, Line, Col, Href, Count, MainText) AS
SELECT page.url AS page_url, l.link_url, target.url AS target_url, l.kind_name, l.first_text,
       l.nofollow, l.line, l.col, l.written, l.count, l.first_main_text
FROM _link_rows AS l
JOIN _urls AS page ON page.id = l.page
LEFT JOIN _urls AS target ON target.id = l.target;
CREATE VIEW _DailyHits (Url, Status, Day, Robot, Hits) AS
SELECT url, status, CAST(strftime('%Y-%m-%d', nullif(day, -1) * 86400, 'unixepoch') AS TEXT),
       CAST(nullif(nullif(robot, '?'), '') AS TEXT), CAST(SUM(hits) AS INTEGER)
FROM _hits
GROUP BY url, status, day, 4;
INSERT INTO _identity VALUES (hex(randomblob(16)));
