-- Format 2: what went wrong while a browser loaded a page.

CREATE TABLE _script_errors (
    page    INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (page, message)
) WITHOUT ROWID;

CREATE VIEW _ScriptErrors (Url, Message) AS
SELECT u.url, e.message FROM _script_errors AS e JOIN _urls AS u ON u.id = e.page;
