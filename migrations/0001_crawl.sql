-- Format 1. The public names are views over integer-keyed tables, which are a fifth of the size
-- and quicker to fill. Names that start with an underscore are private.
-- Everything here has to work in a stock SQLite 3.40.

-- Tells this file's exports from those of other files.
CREATE TABLE _identity (id TEXT NOT NULL);
INSERT INTO _identity VALUES (hex(randomblob(16)));

CREATE TABLE _crawls (
    id          INTEGER PRIMARY KEY,
    sources     TEXT NOT NULL,           -- a JSON list, without credentials
    options     TEXT,                    -- JSON; NULL for an import, which cannot be repeated
    starts      TEXT NOT NULL DEFAULT '[]', -- a JSON list of sources and the pages they led to
    state       TEXT NOT NULL CHECK (state IN ('running', 'limited', 'complete')),
    started_at  TEXT NOT NULL,
    finished_at TEXT
);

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

-- In the tables below, id, page, link, target and redirect are ids of _urls.

CREATE TABLE _resources (
    id           INTEGER PRIMARY KEY,
    crawl        INTEGER,                -- the crawl that needs no second look at it, if any
    was_read     INTEGER NOT NULL,       -- asked for as a page, not only for its status
    status       INTEGER,
    content_type TEXT,
    bytes        INTEGER,
    millis       INTEGER,
    redirect     INTEGER,
    error_kind   TEXT,
    error        TEXT,
    fetched_at   INTEGER,                -- Unix time
    broken       INTEGER NOT NULL,
    near         TEXT                    -- a file whose name differs only in letter case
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
);

CREATE TABLE _texts (page INTEGER PRIMARY KEY, text TEXT NOT NULL);

-- Names and fragments are one per line. A long list is a blob of that text, compressed with zstd.
CREATE TABLE _anchors (page INTEGER PRIMARY KEY, names TEXT NOT NULL);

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
    fragments TEXT NOT NULL DEFAULT '',  -- like _anchors.names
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

-- The sources and sitemaps that could not be used. An error reads on from "this source".
CREATE TABLE _start_errors (
    url   TEXT NOT NULL,
    kind  TEXT NOT NULL CHECK (kind IN ('source', 'sitemap')),
    error TEXT NOT NULL
);

CREATE TABLE _changes (url TEXT PRIMARY KEY, change TEXT NOT NULL) WITHOUT ROWID;

-- The next three are worked out when a crawl ends.

-- Where each redirecting address leads, which is what _links.target holds.
CREATE TABLE _landings (link INTEGER PRIMARY KEY, target INTEGER NOT NULL, hops INTEGER NOT NULL);

-- What other pages call a page: lines of a count, a space, and a link text's words.
CREATE TABLE _link_texts (page INTEGER PRIMARY KEY, texts TEXT NOT NULL);

CREATE TABLE _broken_anchors (
    page     INTEGER NOT NULL,
    target   INTEGER NOT NULL,
    fragment TEXT NOT NULL,
    PRIMARY KEY (page, target, fragment)
) WITHOUT ROWID;

-- The public names.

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

-- Over one table and without GROUP BY, so that a join looks rows up instead of building them all.
CREATE VIEW Ranks (Url, Rank) AS
SELECT u.url, CAST((SELECT COUNT(*) FROM _links WHERE target = u.id AND counted = 1) AS INTEGER)
FROM _urls AS u
WHERE EXISTS (SELECT 1 FROM _links WHERE target = u.id AND counted = 1);

CREATE VIEW Wordcounts (Word, Freq, Pages) AS
SELECT word, freq, pages FROM _words WHERE pages > 0;

CREATE VIEW Pages (Url, Title, Description, Lang, Canonical, Noindex, InSitemap, Depth, Words, PageRank) AS
SELECT u.url, p.title, p.description, p.lang, p.canonical, p.noindex,
       CAST(EXISTS (SELECT 1 FROM _sitemap WHERE id = p.id) AS INTEGER), p.depth, p.words, p.pagerank
FROM _pages AS p
JOIN _urls AS u ON u.id = p.id;

CREATE VIEW PageText (Url, Text) AS
SELECT u.url, t.text FROM _texts AS t JOIN _urls AS u ON u.id = t.page;

CREATE VIEW Resources (Url, Status, ContentType, Bytes, Millis, Redirect, ErrorKind, Error, FetchedAt, Broken) AS
SELECT u.url, r.status, r.content_type, r.bytes, r.millis,
       (SELECT url FROM _urls WHERE id = r.redirect), r.error_kind, r.error,
       CAST(strftime('%Y-%m-%dT%H:%M:%SZ', r.fetched_at, 'unixepoch') AS TEXT), r.broken
FROM _resources AS r
JOIN _urls AS u ON u.id = r.id;

CREATE VIEW LinkDetails (Url, Link, Target, Kind, Text, Nofollow) AS
SELECT page.url, link.url, target.url,
       CAST(CASE l.kind WHEN 0 THEN 'link' WHEN 1 THEN 'frame' WHEN 2 THEN 'refresh'
                        WHEN 3 THEN 'image' WHEN 4 THEN 'script' WHEN 5 THEN 'style'
                        WHEN 6 THEN 'media' WHEN 7 THEN 'canonical' END AS TEXT),
       CAST(substr(l.texts, 1, instr(l.texts || char(10), char(10)) - 1) AS TEXT),
       l.nofollow
FROM _links AS l
JOIN _urls AS page ON page.id = l.page
JOIN _urls AS link ON link.id = l.link
LEFT JOIN _urls AS target ON target.id = l.target;

CREATE VIEW Fields (Url, Name, Value) AS
SELECT u.url, f.name, f.value FROM _fields AS f JOIN _urls AS u ON u.id = f.page;

CREATE VIEW Crawls (Id, Sources, StartedAt, FinishedAt) AS
SELECT id, sources, started_at, finished_at FROM _crawls;

-- Editing Hyperlinks and Keywords. An outer INSERT OR REPLACE overrides a trigger's OR IGNORE and
-- would renumber ids, so rows are added with WHERE NOT EXISTS.

-- Inserting an address here makes it a page, and has the next refresh read it again.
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

-- Inserting here adds a stored keyword row to its word's and its page's totals (sign 1), or takes
-- it off them (sign -1).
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

-- Access logs.

CREATE TABLE _hits (
    url    TEXT NOT NULL,
    status INTEGER NOT NULL,
    hits   INTEGER NOT NULL,
    PRIMARY KEY (url, status)
) WITHOUT ROWID;

CREATE VIEW Hits (Url, Status, Hits) AS SELECT url, status, hits FROM _hits;

-- Hashes of a few requests in a row, by which an imported log is known again.
CREATE TABLE _log_marks (
    log      INTEGER NOT NULL,
    position INTEGER NOT NULL,           -- how many of its requests lie up to here
    hash     INTEGER NOT NULL,
    PRIMARY KEY (log, position)
) WITHOUT ROWID;

-- Deleting every row also forgets the logs, so that they can be imported afresh.
CREATE TRIGGER _hits_delete INSTEAD OF DELETE ON Hits BEGIN
    DELETE FROM _hits WHERE url = OLD.Url AND status = OLD.Status;
    DELETE FROM _log_marks WHERE log IN (
        SELECT log FROM _log_marks LIMIT iif(EXISTS (SELECT 1 FROM _hits), 0, -1));
END;
