"""The sites that the benchmark crawls: folders behind nginx, generated ones, and a slow one."""

import asyncio
import random
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

WORDS_PER_PAGE = 200
LINKS_PER_PAGE = 20
VOCABULARY = 50_000


@dataclass
class Served:
    url: str
    log: Path

    def take_pages(self) -> int:
        """How many different pages were sent since the last call."""
        time.sleep(1.5)  # nginx flushes its log every second
        lines = set(self.log.read_text().splitlines())
        self.log.write_text("")
        return sum(line.startswith("GET 200 ") and line.endswith(".html") for line in lines)


@contextmanager
def nginx(root: Path, scratch: Path) -> Iterator[Served]:
    """Serves a folder on loopback with one worker."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log, config = scratch / f"{port}.log", scratch / "nginx.conf"
    temps = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    config.write_text(f"""
        daemon off; master_process off; pid "{scratch}/nginx.pid"; events {{}}
        http {{
            types {{ text/html html; }} default_type application/octet-stream; sendfile on;
            {" ".join(f'{it}_temp_path "{scratch}/temp";' for it in temps)}
            log_format short '$request_method $status $uri';
            access_log "{log}" short buffer=64k flush=1s;
            server {{ listen 127.0.0.1:{port}; root "{root}"; log_not_found off; }}
        }}""")
    with subprocess.Popen(["nginx", "-e", "stderr", "-c", str(config)]) as server:
        try:
            time.sleep(0.5)
            yield Served(f"http://127.0.0.1:{port}/", log)
        finally:
            server.terminate()


def address(number: int) -> str:
    return f"/{number // 1000}/{number}.html" if number else "/index.html"


def generated_pages(count: int, seed: int = 1) -> Iterator[str]:
    """Words follow Zipf's law. Half the links form a tree, so all pages are reached; the rest are random."""
    chance = random.Random(seed)
    words = [f"w{rank:x}" for rank in range(VOCABULARY)]
    stream = chance.choices(words, [1 / (rank + 1) for rank in range(VOCABULARY)], k=3_000_000)
    for number in range(count):
        start = chance.randrange(len(stream) - WORDS_PER_PAGE)
        text = stream[start : start + WORDS_PER_PAGE]
        targets = [it for it in range(10 * number + 1, 10 * number + 11) if it < count]
        targets += [chance.randrange(count) for _ in range(LINKS_PER_PAGE - len(targets))]
        links = "".join(
            f'<li><a href="{address(to)}">{word}</a>' for to, word in zip(targets, text)
        )
        yield f"<title>{text[-1]}</title><ul>{links}</ul><p>{' '.join(text[LINKS_PER_PAGE:-1])}"


def generate(folder: Path, count: int, seed: int = 1) -> Path:
    for number, page in enumerate(generated_pages(count, seed)):
        if number % 1000 == 0:
            (folder / str(number // 1000)).mkdir(parents=True)
        (folder / address(number)[1:]).write_text(page)
    return folder


@contextmanager
def slow_site(count: int, latency: float) -> Iterator[str]:
    """Serves generated pages on loopback, each after `latency` seconds."""
    pages = {address(n).encode(): page.encode() for n, page in enumerate(generated_pages(count))}

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                page = pages.get((await reader.readuntil(b"\r\n\r\n")).split()[1], b"")
                await asyncio.sleep(latency)
                status = b"200 OK" if page else b"404 Not Found"
                head = b"HTTP/1.1 %s\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n"
                writer.write(head % (status, len(page)) + page)
        writer.close()

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(answer, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
    finally:
        loop.call_soon_threadsafe(server.close)
