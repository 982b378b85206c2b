-- Format 2: the addresses of `crawl --list`, in the order of their file.

CREATE TABLE _listed (
    position INTEGER PRIMARY KEY,
    url      TEXT NOT NULL,
    expected TEXT                        -- where it should land
);

CREATE VIEW _ListedAddresses (Position, Url, Expected) AS SELECT position, url, expected FROM _listed;
