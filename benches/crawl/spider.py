"""The same job in Scrapy: follow a site's links, and store Hyperlinks and Keywords in SQLite.

It does less than crawlite (no anchors, assets, text or ranks), and is given every fair advantage:
lxml directly, batched commits, and indexes built at the end.
"""

import re
import sqlite3
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from typing import Any
from urllib.parse import urldefrag, urljoin

from scrapy import Request, Spider
from scrapy.http import HtmlResponse, Response

WORDS = re.compile(r"\w+")
PAGES_PER_COMMIT = 250


class TwoTables(Spider):
    name = "two-tables"

    def __init__(self, root: str, db: str, **settings: Any) -> None:
        super().__init__(**settings)
        self.root = root
        self.known = {root + "index.html"}
        self.stored = 0
        self.db = sqlite3.connect(db)
        self.db.execute("PRAGMA journal_mode = WAL")
        self.db.execute("PRAGMA synchronous = NORMAL")
        self.db.execute("CREATE TABLE Hyperlinks (Url, Link)")
        self.db.execute("CREATE TABLE Keywords (Url, Word, Freq)")

    async def start(self) -> AsyncIterator[Request]:
        yield Request(self.root + "index.html")

    def parse(self, response: Response, **_: Any) -> Iterator[Request]:
        if not isinstance(response, HtmlResponse):
            return
        url, tree = response.url, response.selector.root
        hrefs = {anchor.get("href", "").split("#")[0] for anchor in tree.iter("a")}
        links = {urldefrag(urljoin(url, href)).url for href in hrefs if href}
        for hidden in tree.iter("script", "style"):
            hidden.text = ""
        counts = Counter(WORDS.findall(" ".join(tree.itertext("*")).lower()))

        self.db.executemany("INSERT INTO Hyperlinks VALUES (?, ?)", [(url, it) for it in links])
        rows = [(url, word, freq) for word, freq in counts.items()]
        self.db.executemany("INSERT INTO Keywords VALUES (?, ?, ?)", rows)
        self.stored += 1
        if self.stored % PAGES_PER_COMMIT == 0:
            self.db.commit()

        new = links - self.known
        self.known |= new
        yield from (Request(it) for it in new if it.startswith(self.root) and it.endswith(".html"))

    def closed(self, reason: str) -> None:
        for number, columns in enumerate(
            ["Keywords (Word)", "Hyperlinks (Url)", "Hyperlinks (Link)"]
        ):
            self.db.execute(f"CREATE INDEX index{number} ON {columns}")
        self.db.commit()
        self.db.close()
