"""Times crawlite beside its peers and prints the ratios. docs/performance.md lists what it needs."""

import argparse
import json
import os
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sites import generate, nginx, slow_site

HERE = Path(__file__).resolve().parent
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")
}
NOT_PAGES = r"\.(css|js|png|svg|gif|jpg|ico|txt|xml|py|zip|gz|pdf|json)(\?.*)?$"
WGET2 = [
    *["wget2", "-q", "-r", "-l0", "--no-robots", "--no-proxy", "--max-redirect=0"],
    *["--no-tcp-fastopen", "--delete-after", "--filter-urls", "--reject-regex", NOT_PAGES],
]
QUICK_REPORTS = {"incoming", "outgoing", "top-words", "orphans"}
SCRAPY_SETTINGS = [
    "CONCURRENT_REQUESTS=16",
    "CONCURRENT_REQUESTS_PER_DOMAIN=16",
    "LOG_LEVEL=WARNING",
    # These would listen on a port, download a suffix list, or leave the site.
    *(
        f"{it}_ENABLED=0"
        for it in ["TELNETCONSOLE", "REMOTE_CONTROL", "COOKIES", "METAREFRESH", "HTTPPROXY"]
    ),
]


@dataclass
class Run:
    seconds: float
    mebibytes: float
    stdout: str
    stderr: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:.0f} MiB"


def median(runs: Sequence[Run]) -> Run:
    """The median time, with the highest peak of memory."""
    seconds = statistics.median(it.seconds for it in runs)
    return Run(seconds, max(it.mebibytes for it in runs), runs[0].stdout, runs[0].stderr)


@dataclass
class Bench:
    binary: Path
    site: Path
    scratch: Path
    repeats: int

    @property
    def db(self) -> Path:
        return self.scratch / "web.db"

    def run(self, command: Sequence[str | Path], codes: Sequence[int] = (0,)) -> Run:
        """GNU time reads the peak memory: a child of this process would inherit this one's."""
        peak, output = self.scratch / "peak", self.scratch / "stdout"
        with output.open("wb") as out:
            began = time.perf_counter()
            timed = ["time", "-q", "-f", "%M", "-o", peak, *command]
            done = subprocess.run(
                timed,
                stdout=out,
                stderr=subprocess.PIPE,
                cwd=self.scratch,
                env=ENVIRONMENT,
                check=False,
            )
            seconds = time.perf_counter() - began
        if done.returncode not in codes:
            sys.exit(f"{command} exited with {done.returncode}: {done.stderr.decode()[-500:]}")
        printed = output.read_text(errors="replace"), done.stderr.decode(errors="replace")
        return Run(seconds, int(peak.read_text()) / 1024, *printed)

    def by_turns(self, *jobs: Callable[[], Run]) -> list[Run]:
        """Each job's median. They take turns, so all meet the same changes in the machine's speed."""
        rounds = [[job() for job in jobs] for _ in range(self.repeats)]
        return [median(runs) for runs in zip(*rounds, strict=True)]

    def crawlite(self, *args: str | Path, codes: Sequence[int] = (0,)) -> Run:
        return self.run([self.binary, "-q", "--db", self.db, *args], codes)

    def first_crawl(self, source: str | Path) -> Run:
        self.db.unlink(missing_ok=True)
        return self.crawlite("crawl", source)

    def value(self, query: str) -> str:
        with closing(sqlite3.connect(self.db)) as connection:
            return str(connection.execute(query).fetchone()[0])

    def pages(self) -> int:
        return int(self.value("SELECT COUNT(*) FROM Pages"))

    def megabytes(self) -> float:
        return self.db.stat().st_size / 1e6


def expect(who: str, seen: int, pages: int) -> None:
    if seen != pages:
        sys.exit(f"{who} saw {seen} pages, not {pages}, so its time means nothing")


def compare(ours: Run, name: str, theirs: Run) -> None:
    print(f"  {name}: {theirs}; {theirs.seconds / ours.seconds:.2f} times crawlite's time")


def compare_with_quicker(ours: Run, name: str, theirs: Run) -> None:
    print(f"  {name}: {theirs}; crawlite takes {ours.seconds / theirs.seconds:.2f} times its time")


def number(pattern: str, text: str) -> int:
    """The number that a program printed where the pattern's group is, or 0."""
    found = re.search(pattern, text)
    return int(found[1].replace(",", "")) if found else 0


def http(bench: Bench) -> None:
    with nginx(bench.site, bench.scratch) as site:
        start = site.url + "index.html"
        arguments = [f"-aroot={site.url}", "-adb=scrapy.db", *(f"-s{it}" for it in SCRAPY_SETTINGS)]
        spider = [sys.executable, "-B", "-m", "scrapy", "runspider", str(HERE / "spider.py")]

        def seen(who: str, run: Run) -> Run:
            expect(who, site.take_pages(), bench.pages())
            return run

        def refresh() -> Run:
            run = bench.crawlite("crawl")
            site.take_pages()
            return run

        def scrapy() -> Run:
            (bench.scratch / "scrapy.db").unlink(missing_ok=True)
            return seen("Scrapy", bench.run([*spider, *arguments]))

        ours, again, wget, theirs = bench.by_turns(
            lambda: seen("crawlite", bench.first_crawl(start)),
            refresh,
            lambda: seen("wget2", bench.run([*WGET2, start], (0, 8))),
            scrapy,
        )
    print(f"HTTP crawl of {bench.pages()} pages: {ours}, {bench.megabytes():.1f} MB file")
    compare_with_quicker(ours, "wget2", wget)
    print(f"  unchanged refresh: {again}; {again.seconds / ours.seconds:.2f} of the crawl")
    compare(ours, "Scrapy", theirs)


def folder(bench: Bench) -> None:
    pages = sum(1 for _ in bench.site.rglob("*.html"))

    def pagefind() -> Run:
        shutil.rmtree(bench.scratch / "pagefind", ignore_errors=True)
        run = bench.run(
            [sys.executable, "-m", "pagefind", "--site", bench.site, "--output-path", "pagefind"]
        )
        expect("Pagefind", number(r"Found (\d+) files", run.stdout), pages)
        return run

    indexer, ours = bench.by_turns(pagefind, lambda: bench.first_crawl(bench.site))
    expect("crawlite", bench.pages(), pages)
    print(f"Folder crawl of {pages} pages: {ours}, {bench.megabytes():.1f} MB file")
    compare(ours, "Pagefind", indexer)


def check(bench: Bench) -> None:
    pages = sum(1 for _ in bench.site.rglob("*.html"))
    flags = ["--offline", "--no-progress", "--include-fragments", "--index-files", "index.html"]
    lychee = ["lychee", *flags, "--root-dir", str(bench.site), f"{bench.site}/**/*.html"]
    expect("lychee", len(bench.run([*lychee, "--dump-inputs"]).stdout.splitlines()), pages)
    ours, hyperlink, theirs = bench.by_turns(
        lambda: bench.run([bench.binary, "check", bench.site], (0, 1)),
        lambda: bench.run(["hyperlink", bench.site, "--check-anchors"], (0, 1, 2)),
        lambda: bench.run(lychee, (0, 2)),
    )
    expect("crawlite", number(r"Read ([\d,]+) pages", ours.stderr), pages)
    expect("hyperlink", number(r"\((\d+) documents\)", hyperlink.stdout), pages)
    print(f"Check of {pages} pages: {ours}")
    compare_with_quicker(ours, "hyperlink", hyperlink)
    compare(ours, "lychee", theirs)


def rewrite(bench: Bench) -> None:
    """A refresh in which the words and the links of every page have changed."""
    pages = 9000
    old, new = (generate(bench.scratch / f"seed{it}", pages, it) for it in (1, 2))
    site = bench.scratch / "site"

    def crawl(version: Path) -> Run:
        shutil.copytree(version, site, dirs_exist_ok=True)
        return bench.crawlite("crawl", site)

    def first() -> Run:
        bench.db.unlink(missing_ok=True)
        return crawl(old)

    ours, again = bench.by_turns(first, lambda: crawl(new))
    changes = bench.crawlite("report", "changes", "-f", "csv").stdout
    expect("the refresh", changes.count(",changed"), pages)
    print(f"First crawl of {pages} generated pages: {ours}")
    print(f"  refresh with every page changed: {again}; {again.seconds / ours.seconds:.2f} times")


def queries(bench: Bench) -> None:
    """The worst case of each: the word on most pages, and the page with most links to it."""
    bench.first_crawl(bench.site)
    word = bench.value("SELECT Word FROM Wordcounts ORDER BY Pages DESC, Freq DESC")
    page = bench.value(
        "SELECT Url FROM Ranks JOIN Pages USING (Url) ORDER BY Rank DESC, Words DESC"
    )
    quick = [
        ["search", word, "--rank", rank]
        for rank in ["freq", "links", "pagerank", "relevance", "best"]
    ]
    others: list[list[str]] = []
    for report in json.loads(bench.crawlite("report", "-f", "json").stdout):
        argument = {"WORD": [word], "PAGE": [page]}.get(report["Argument"], [])
        group = quick if argument or report["Name"] in QUICK_REPORTS else others
        group.append(["report", report["Name"], *argument])
    for title, commands in [("Searches and quick reports", quick), ("Other reports", others)]:
        print(f"{title}, whole process, in ms:")
        for command in commands:
            runs = [bench.crawlite(*command).seconds for _ in range(5)]
            print(f"  {statistics.median(runs) * 1000:6.0f}  {' '.join(command)}")


def growth(bench: Bench, sizes: Sequence[int] = (10_000, 100_000)) -> None:
    runs = []
    for size in sizes:
        root = generate(bench.scratch / "generated", size)
        with nginx(root, bench.scratch) as site:
            start = site.url + "index.html"
            runs.append(bench.first_crawl(start))
        expect("crawlite", bench.pages(), size)
        print(f"{size} generated pages over HTTP: {runs[-1]}, {bench.megabytes():.0f} MB file")
        shutil.rmtree(root)
    small, large = runs[0], runs[-1]
    slower, larger = large.seconds / small.seconds, large.mebibytes / small.mebibytes
    print(f"  {slower:.1f} times the time, {larger:.1f} times the memory")


def million(bench: Bench) -> None:
    growth(bench, (100_000, 1_000_000))


def latency(bench: Bench) -> None:
    pages, delay, concurrency = 2000, 0.05, 8
    with slow_site(pages, delay) as url:
        run = bench.first_crawl(url + "index.html")
    expect("crawlite", bench.pages(), pages)
    rate = pages / run.seconds
    share = rate * delay / concurrency
    print(f"A server that takes 50 ms: {rate:.0f} pages/s, {share:.0%} of concurrency / latency")


PARTS = {
    part.__name__: part
    for part in (http, folder, check, rewrite, queries, growth, latency, million)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all but the last"
    )
    parser.add_argument("--site", type=Path, default=Path("/usr/share/doc/openjdk-17-doc/api"))
    parser.add_argument(
        "--binary", type=Path, help="a crawlite to time, in place of a release build"
    )
    parser.add_argument("--repeats", type=int, default=5, help="rounds of the first four parts")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if args.binary is None:
        subprocess.run(
            ["cargo", "build", "--release", "--target-dir", "target"],
            cwd=HERE.parents[1],
            check=True,
        )
    binary = args.binary or HERE.parents[1] / "target/release/crawlite"
    for name in args.parts or list(PARTS)[:-1]:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Bench(binary.resolve(), args.site.resolve(), Path(scratch), args.repeats))


if __name__ == "__main__":
    main()
