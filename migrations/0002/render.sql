-- Format 2: what went wrong while a browser loaded a page, and the documents that were not read.

CREATE TABLE _script_errors (
    page    INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (page, message)
) WITHOUT ROWID;

CREATE VIEW _ScriptErrors (Url, Message) AS
SELECT u.url, e.message FROM _script_errors AS e JOIN _urls AS u ON u.id = e.page;

-- The PDFs and Markdown files that fragments point into, and that are no pages. A file above the
-- crawled folder has no type.
CREATE VIEW _UnreadFragmentDocuments (Url) AS
SELECT url FROM _resources JOIN _urls USING (id)
WHERE CASE WHEN status = 200 AND error IS NULL AND id NOT IN (SELECT id FROM _pages)
            AND (content_type IN ('application/pdf', 'text/markdown') OR url GLOB '../*.md')
           THEN id IN (SELECT target FROM _hyperlink_rows WHERE fragments <> '') END;
