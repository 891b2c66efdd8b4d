"""The labelling page in Chromium: from a key going down to the next image on the screen."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import ROOT, print_table
from page_bench import CLASSES, IMAGES, LABELS_A_SECOND, SECONDS, serve, write_pool

# The page's tests have the driver, and use Debian's selenium, which suits Debian's Chromium.
sys.path += [str(ROOT / "tests" / "page"), "/usr/lib/python3/dist-packages"]
from browser import Browser

# A delay ends when a frame with another image has been rendered. If that is the key's own frame, the browser also
# reports when it reached the screen, in steps of 8 ms and only from 16 ms, and the later time counts.
STOPWATCH = """
window.delays = new Map();
const note = (start, delay) => delays.set(start, Math.max(delay, delays.get(start) ?? 0));
const shown = () => document.querySelector("canvas[data-id]")?.dataset.id;
window.addEventListener("keydown", ({ timeStamp }) => {
  const before = shown();
  requestAnimationFrame(function look() {
    if (shown() && shown() !== before) setTimeout(() => note(timeStamp, performance.now() - timeStamp));
    else requestAnimationFrame(look);
  });
}, true);
new PerformanceObserver((list) => {
  for (const { startTime, duration } of list.getEntriesByName("keydown")) note(startTime, duration);
}).observe({ type: "event", durationThreshold: 16 });
"""


def label_for_a_minute(page):
    page.driver.execute_script(STOPWATCH)
    start = time.perf_counter()
    for turn in range(SECONDS * LABELS_A_SECOND):
        digit = str(int(page.image()[0]) + 1)
        time.sleep(max(0, start + (turn + 1) / LABELS_A_SECOND - time.perf_counter()))
        page.key_down(key=digit, code=f"Digit{digit}")
    time.sleep(1)
    return page.driver.execute_script("return [...delays.values()]")


def measure(scratch):
    with serve(write_pool(scratch / "large", IMAGES)) as (_, client):
        for kind in range(CLASSES):
            client.fetch("api/class/add", {"name": str(kind)})
        page = Browser(1440, 900)
        with page.driver:
            page.open(client.address.geturl())
            delays = label_for_a_minute(page)
        client.connection.close()  # the server has dropped it by now, for being idle
        state = client.fetch("api/state")
    print_table(
        ["images", "encoded by the end", "keys", "labels saved", "median ms", "95th percentile", "longest"],
        [
            [f"{count:,}" for count in (state["images"], state["encoded"], len(delays), state["labelled"])]
            + [f"{delay:.0f}" for delay in np.percentile(delays, [50, 95, 100])]
        ],
    )


def main():
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch))
