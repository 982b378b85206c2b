-- Format 2: the internal views by which audits guess fixes and say what was not checked.

-- Names are one per line; a long list is a blob, which store::unpack reads.
CREATE VIEW _AnchorLists (Url, Names) AS SELECT url, names FROM _anchors JOIN _urls ON id = page;

-- Missing files, each with the file whose name differs only in letter case.
CREATE VIEW _CaseMismatches (Url, Near) AS SELECT url, near FROM _resources JOIN _urls USING (id) WHERE near NOT NULL;

-- The addresses that links lead to and that the crawl neither requested nor refused.
CREATE VIEW _UnaskedTargets (Url) AS
SELECT url FROM _urls WHERE id NOT IN (SELECT id FROM _resources) AND id IN (SELECT target FROM _links);
