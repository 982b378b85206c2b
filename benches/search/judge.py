"""Scores crawlite's search and SQLite's FTS5 by other people's answers, as docs/performance.md reports.

Usage: judge.py CRAWLITE [CRANFIELD]

It needs Debian's postgresql-doc-15 and sqlite3-doc, and codespell for its list of misspellings.
CRANFIELD is a folder with that collection's cran.all.1400, cran.qry and cranqrel.
"""

import html
import importlib.resources
import json
import math
import random
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

POSTGRESQL = Path("/usr/share/doc/postgresql-doc-15/html")
SQLITE = Path("/usr/share/doc/sqlite3")
SAMPLE = 400

# A query, and the names of the pages or sections that answer it.
Question = tuple[str, set[str]]
Search = Callable[[str], list[str]]


class Sections(HTMLParser):
    """A page's text cut at its headings, and the section of each anchor."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.headings, self.texts = [""], [""]
        self.section_of: dict[str, int] = {}
        self.waiting: list[str] = []
        self.is_in_heading = False
        self.feed(path.read_text(errors="replace"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if re.fullmatch("h[1-6]", tag):
            self.headings.append("")
            self.texts.append("")
            self.is_in_heading = True
        naming = ("id", "name") if tag == "a" else ("id",)
        self.waiting += [value for name, value in attrs if value and name in naming]

    def handle_endtag(self, tag: str) -> None:
        self.is_in_heading &= not re.fullmatch("h[1-6]", tag)

    def handle_data(self, data: str) -> None:
        (self.headings if self.is_in_heading else self.texts)[-1] += " " + data
        # An anchor belongs to the text after it, which may be the next heading.
        while self.waiting and data.strip():
            self.section_of.setdefault(self.waiting.pop(), len(self.texts) - 1)


@cache
def sections(page: str) -> Sections:
    return Sections(SQLITE / page)


def section_name(link: str) -> str:
    """Names the section of SQLite's manual that a link leads to; empty if there is none."""
    page, _, fragment = link.partition("#")
    if not fragment or not (SQLITE / page).is_file():
        return ""
    number = sections(page).section_of.get(unquote(fragment))
    return "" if number is None else f"{page} {number}"


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


class Crawl:
    """A folder, crawled into a file in `scratch`."""

    def __init__(self, scratch: Path, folder: Path, *flags: str) -> None:
        self.path = scratch / f"{folder.name}.db"
        self.run("crawl", str(folder), *flags)

    def run(self, *arguments: str) -> str:
        command = [sys.argv[1], "-q", "--db", str(self.path), *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def search(self, rank: str, column: str = "Url") -> Search:
        def search(query: str) -> list[str]:
            rows = self.run("search", "--rank", rank, "-n", "10", "-f", "jsonl", "--", query)
            return [json.loads(row).get(column, "") for row in rows.splitlines()]

        return search

    def pages(self) -> list[tuple[str, str, str]]:
        query = "SELECT Url, Title, Text FROM Pages JOIN PageText USING (Url)"
        return sqlite3.connect(self.path).execute(query).fetchall()

    def rivals(self) -> list[Search]:
        return [self.search("best"), self.search("relevance"), fts5(self.pages())]


def fts5(rows: Iterable[tuple[str, str, str]]) -> Search:
    """Any of the words, stemmed and ranked by bm25, with the title or heading weighted 5."""
    db = sqlite3.connect(":memory:")
    tokenizer = "porter unicode61 tokenchars '_'"
    db.execute(f'CREATE VIRTUAL TABLE t USING fts5(name UNINDEXED, a, b, tokenize="{tokenizer}")')
    db.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)

    def search(query: str) -> list[str]:
        ranked = "SELECT name FROM t WHERE t MATCH ? ORDER BY bm25(t, 0, 5, 1) LIMIT 10"
        return [name for (name,) in db.execute(ranked, ['"' + '" OR "'.join(words(query)) + '"'])]

    return search


def sample(entries: Iterable[tuple[str, str]]) -> list[Question]:
    answers = defaultdict(set)
    for term, answer in entries:
        if answer and (query := " ".join(words(html.unescape(term)))):
            answers[query].add(answer)
    return random.Random(0).sample(sorted(answers.items()), SAMPLE)


def with_typos(questions: list[Question]) -> list[Question]:
    """Misspells one word of five letters or more in each query, if codespell knows a way."""
    known = importlib.resources.files("codespell_lib") / "data" / "dictionary.txt"
    typos = defaultdict(list)
    for typo, word in re.findall(r"(?m)^([a-z]+)->([a-z]{5,})$", known.read_text()):
        typos[word].append(typo)
    dice, misspelt = random.Random(0), []
    for query, answers in questions:
        if choices := [word for word in query.split() if word in typos]:
            word = dice.choice(choices)
            misspelt.append((re.sub(rf"\b{word}\b", dice.choice(typos[word]), query), answers))
    return misspelt


def reciprocal_rank(hits: list[str], answers: set[str]) -> float:
    return max((1 / (at + 1) for at, hit in enumerate(hits) if hit in answers), default=0.0)


def first_is_right(hits: list[str], answers: set[str]) -> float:
    return float(bool(hits) and hits[0] in answers)


def ndcg(hits: list[str], answers: set[str]) -> float:
    gains = [1 / math.log2(at + 2) for at in range(10)]
    earned = sum(gain for gain, hit in zip(gains, hits, strict=False) if hit in answers)
    return earned / sum(gains[: len(answers)])


def report(
    name: str,
    questions: list[Question],
    measure: Callable[[list[str], set[str]], float],
    rivals: list[Search],
) -> None:
    means = (statistics.fmean(measure(it(q), right) for q, right in questions) for it in rivals)
    print(f"{name}\t{len(questions)}", *(f"{mean:.3f}" for mean in means), sep="\t", flush=True)


def judge_postgresql(scratch: Path) -> None:
    index = (POSTGRESQL / "bookindex.html").read_text()
    entries = re.findall(r'<dt id="ientry[^>]*>([^<]*)(.*?)</dt>', index, re.DOTALL)
    link = re.compile(r'<a class="indexterm" href="([^"#]*)')
    questions = sample((term, page) for term, links in entries for page in link.findall(links))
    rivals = Crawl(scratch, POSTGRESQL, "--exclude", "bookindex").rivals()
    report("terms", questions, reciprocal_rank, rivals)
    report("typos", with_typos(questions), reciprocal_rank, rivals)


def judge_sqlite(scratch: Path) -> None:
    index = (SQLITE / "keyword_index.html").read_text()
    entries = re.findall(r'<li> *<a href="([^"]*)">([^<]*)</a>', index)
    questions = sample((term, section_name(link)) for link, term in entries)
    crawl = Crawl(scratch, SQLITE, "--exclude", "keyword_index|crossref|sitemap|doclist")
    best = crawl.search("best", "Link")
    rows = (
        (f"{page} {number}", heading, sections(page).texts[number])
        for page, _, _ in crawl.pages()
        for number, heading in enumerate(sections(page).headings)
    )
    # `relevance` names no section.
    rivals: list[Search] = [lambda it: [*map(section_name, best(it))], lambda _: [], fts5(rows)]
    report("sections", questions, first_is_right, rivals)


def judge_cranfield(scratch: Path, folder: Path) -> None:
    def records(name: str) -> Iterable[tuple[int, str]]:
        return enumerate(("\n" + (folder / name).read_text()).split("\n.I ")[1:], 1)

    site = scratch / "cranfield"
    site.mkdir()
    for number, record in records("cran.all.1400"):
        title = html.escape(record.split(".T", 1)[1].split("\n.A", 1)[0])
        abstract = html.escape(record.split("\n.W", 1)[1])
        (site / f"{number}.html").write_text(f"<html lang=en><title>{title}</title>{abstract}")
    answers = defaultdict(set)
    for line in (folder / "cranqrel").read_text().splitlines():
        question, paper, grade = map(int, line.split())
        if grade > 0:
            answers[question].add(f"{paper}.html")
    # The even-numbered questions are kept unseen, for judging a later formula.
    odd = ((n, record.split(".W", 1)[1]) for n, record in records("cran.qry") if n % 2)
    questions = [(" ".join(words(text)), answers[number]) for number, text in odd]
    report("questions", questions, ndcg, Crawl(scratch, site).rivals())


def main() -> None:
    print("set\tqueries\tbest\trelevance\tFTS5")
    with tempfile.TemporaryDirectory() as scratch:
        judge_postgresql(Path(scratch))
        judge_sqlite(Path(scratch))
        for folder in sys.argv[2:]:
            judge_cranfield(Path(scratch), Path(folder))


if __name__ == "__main__":
    main()
