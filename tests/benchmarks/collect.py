"""Times `headlines collect` on 200 loopback feeds that each take a second to answer."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.collect.newsstand import item, rss, serving, stored

FEEDS, ITEMS = 200, 30


def slowly(page):
    return lambda _: time.sleep(1) or page


def main():
    with serving() as site, tempfile.TemporaryDirectory() as folder:
        for feed in range(FEEDS):
            items = [item(feed * ITEMS + n, description="<p>A sentence of summary.</p> " * 8) for n in range(ITEMS)]
            site.pages[f"/{feed}"] = slowly(rss(items))
        job, inbox = Path(folder, "job.toml"), Path(folder, "inbox")
        job.write_text(f"[collect]\nto = '{inbox}'\nfeeds = {[site.url + path for path in site.pages]}")
        for name in ("all new", "all unchanged"):
            started, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run([sys.executable, "-m", "mining", "collect", "--job", job], check=True, capture_output=True)
            cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
            print(f"{FEEDS} feeds of {ITEMS} items, {name}: {time.perf_counter() - started:.1f} s, {cpu:.1f} s of CPU")
        assert len(stored(inbox)) == FEEDS * ITEMS


if __name__ == "__main__":
    main()
