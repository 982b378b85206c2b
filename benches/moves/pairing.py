"""Times `crawlite moved` beside a crawl, and counts its right and wrong sure pairs."""

import argparse
import json
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

OPENJDK = Path("/usr/share/doc/openjdk-17-jre-headless/api")
START = "index.html"
# Markup, or else a word of the text.
TOKEN = re.compile(r"<script.*?</script>|<[^>]*>|&\w+;|(\w+)", re.DOTALL)


def edited(html: str, chance: random.Random) -> str:
    """The page with one word in twenty replaced."""

    def replace(token: re.Match[str]) -> str:
        if token[1] and chance.random() < 0.05:
            return f"edit{chance.randrange(1000)}"
        return token[0]

    return TOKEN.sub(replace, html)


def write(folder: Path, pages: dict[str, str]) -> Path:
    for name, html in pages.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(html, errors="surrogateescape")
    return folder


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(crawlite: str, old: Path, new: Path, truth: dict[str, str], rounds: int) -> str:
    """One row of the table. `truth` has the new name of each page that has moved."""

    def run(*args: str | Path) -> str:
        command = [crawlite, "--no-config", "-q", *map(str, args)]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode > 1:
            raise SystemExit(f"{command} failed")
        return done.stdout

    old_db, new_db = old.with_suffix(".db"), new.with_suffix(".db")
    run("crawl", new, "--db", new_db)
    crawls, pairings = [], []
    for _ in range(rounds):
        old_db.unlink(missing_ok=True)
        crawls.append(timed(lambda: run("crawl", old, "--db", old_db)))
        pairings.append(timed(lambda: run("moved", old_db, new_db, "-f", "json")))
    rows = json.loads(run("moved", old_db, new_db, "-f", "json"))
    pages = [row for row in rows if "#" not in row["Old"]]
    sure = [row for row in pages if row["Sure"]]
    right = sum(row["New"] == truth.get(row["Old"]) for row in sure)
    crawl, pairing = statistics.median(crawls), statistics.median(pairings)
    counts = f"{len(pages):,} | {right:,} | {len(sure) - right:,}"
    return f"{counts} | {pairing:.1f} | {pairing / crawl:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crawlite", default="crawlite", help="a release build")
    parser.add_argument("--site", type=Path, default=OPENJDK)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    chance = random.Random(1)
    pages = {
        path.relative_to(args.site).as_posix(): path.read_text(errors="surrogateescape")
        for path in sorted(args.site.rglob("*.html"))
    }
    names = [name for name in pages if name != START]
    chance.shuffle(names)
    # A new name says nothing of the old one.
    renamed = {name: f"{number // 100}/{number}.html" for number, name in enumerate(names)}
    moved = {renamed.get(name, name): html for name, html in pages.items()}
    tenth = len(names) // 10
    deleted, added = set(names[:tenth]), set(names[tenth : 2 * tenth])
    cases = [
        ("Every page is renamed", pages, moved, renamed),
        (
            "And one word in twenty is replaced",
            pages,
            {name: edited(html, chance) for name, html in moved.items()},
            renamed,
        ),
        (
            "A tenth is deleted, and another tenth is new",
            {name: html for name, html in pages.items() if name not in added},
            {name: html for name, html in pages.items() if name not in deleted},
            {},
        ),
    ]
    print("| Change | Lost pages | Sure and right | Sure and wrong | Seconds | Of a crawl's time |")
    print("|---|---:|---:|---:|---:|---:|")
    for title, before, after, truth in cases:
        with tempfile.TemporaryDirectory() as folder:
            old, new = write(Path(folder, "old"), before), write(Path(folder, "new"), after)
            row = compare(args.crawlite, old, new, truth, args.rounds)
            print(f"| {title} | {row} |", flush=True)


if __name__ == "__main__":
    main()
