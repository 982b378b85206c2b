"""Times `crawl --render` beside a plain Playwright script, by turns, on the same Chromium.

Linux only. It needs `pip install playwright`, but none of Playwright's own browsers.
"""

import argparse
import ctypes
import json
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")
}
PR_SET_CHILD_SUBREAPER = 36
SHELL = '<!doctype html><meta charset="utf-8"><main></main><script src="/app.js"></script>'
APP = """fetch(location.pathname + "data.json").then(it => it.json()).then(page => {
  document.querySelector("main").innerHTML = page.text.map(it => `<p>${it}</p>`).join("")
    + page.links.map(it => `<p><a href="${it}">more</a></p>`).join("");
});
"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    stdout: bytes


def generate(site: Path, pages: int) -> None:
    """Each page is a shell that loads a shared 150 kB script, which fetches the page's text."""
    chance = random.Random(1)
    library = "".join(
        f"function f{n}(a, b) {{ return a * {n} + b.length; }}\n" for n in range(3000)
    )
    (site / "app.js").write_text(library + APP)
    for number in range(pages):
        folder = site / str(number) if number else site
        folder.mkdir(exist_ok=True)
        text = [" ".join(f"w{chance.randrange(5000)}" for _ in range(50)) for _ in range(10)]
        links = [f"/{it}/" for it in range(number * 10 + 1, min(number * 10 + 11, pages))]
        (folder / "index.html").write_text(SHELL)
        (folder / "data.json").write_text(json.dumps({"text": text, "links": links}))


def run(command: Sequence[str | Path]) -> Run:
    """The CPU time covers the browser's processes too, which this one adopts and waits for."""
    before, began = os.times(), time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, env=ENVIRONMENT, check=True)
    seconds = time.perf_counter() - began
    with suppress(ChildProcessError):
        while True:
            os.wait()
    after = os.times()
    cpu = after.children_user + after.children_system
    return Run(seconds, cpu - before.children_user - before.children_system, done.stdout)


def summarise(name: str, runs: Sequence[Run]) -> float:
    seconds = statistics.median(it.seconds for it in runs)
    cpu = statistics.median(it.cpu_seconds for it in runs)
    print(f"{name}: {seconds:.1f} s, {cpu:.1f} s of CPU")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=HERE / "../../target/release/crawlite")
    parser.add_argument("--browser", default=shutil.which("chromium"))
    parser.add_argument("--pages", type=int, default=300)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    with tempfile.TemporaryDirectory() as site, tempfile.TemporaryDirectory() as scratch:
        generate(Path(site), args.pages)
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site))
        server.socket.listen(128)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        start, db = f"http://127.0.0.1:{server.server_port}/", Path(scratch) / "web.db"
        crawl = [args.binary, "-q", "--db", db, "crawl", start, "--replace", "--render"]
        ours, theirs = [], []
        for _ in range(args.repeats):
            ours.append(run([*crawl, "--browser", args.browser]))
            theirs.append(run([sys.executable, HERE / "peer.py", args.browser, start]))
            with closing(sqlite3.connect(db)) as connection:
                rows = connection.execute("SELECT Url, Text FROM PageText").fetchall()
            words = {url: text.split() for url, text in rows}
            expected = {url: text.split() for url, text in json.loads(theirs[-1].stdout).items()}
            if len(words) != args.pages or words != expected:
                sys.exit("the two did not read the same text, so their times mean nothing")
    own_time, peer_time = summarise("crawlite", ours), summarise("Playwright", theirs)
    print(f"Playwright takes {peer_time / own_time:.2f} times crawlite's time")


if __name__ == "__main__":
    main()
