"""A plain Playwright crawler: eight tabs, each page read once the network is idle.

Usage: peer.py BROWSER START_URL. Prints each page's text as JSON, by address.
"""

import asyncio
import json
import sys

from playwright.async_api import Page, async_playwright

TABS = 8


async def crawl(program: str, start: str) -> dict[str, str]:
    texts: dict[str, str] = {}
    seen = {start}
    queue: asyncio.Queue[str] = asyncio.Queue()
    queue.put_nowait(start)

    async def work(tab: Page) -> None:
        while url := await queue.get():
            try:
                await tab.goto(url, wait_until="networkidle")
                texts[url], links = await tab.evaluate(
                    "[document.body.innerText, [...document.links].map(link => link.href)]"
                )
                for link in set(links) - seen:
                    seen.add(link)
                    queue.put_nowait(link)
            finally:
                queue.task_done()

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=program,
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        context = await browser.new_context()
        workers = [asyncio.create_task(work(await context.new_page())) for _ in range(TABS)]
        await queue.join()
        for worker in workers:
            worker.cancel()
        await browser.close()
    return texts


if __name__ == "__main__":
    json.dump(asyncio.run(crawl(sys.argv[1], sys.argv[2])), sys.stdout)
