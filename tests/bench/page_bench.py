"""The labelling page's server: delays on a large pool that is being encoded, and labels kept through kill -9."""

import http.client
import json
import os
import random
import signal
import sqlite3
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from harness import PROGRAM, print_table

IMAGES, SIDE, CLASSES = 100_000, 48, 4
SECONDS, LABELS_A_SECOND = 60, 3
ROUNDS = 200


def write_pool(folder, count):
    """Noisy frames with a dark bar, whose width gives the class."""
    generator = np.random.default_rng(0)
    for kind in range(CLASSES):
        (folder / str(kind)).mkdir(parents=True)
    for number in range(count):
        kind, pixels = number % CLASSES, generator.integers(200, 216, (SIDE, SIDE), "u1")
        pixels[8 : 20 + number % 19, 8 : 11 + 6 * kind + number % 7] //= 4
        (folder / f"{kind}/{number}.pgm").write_bytes(b"P5 %d %d 255\n" % (SIDE, SIDE) + pixels.tobytes())
    return folder


class Client:
    def __init__(self, address):
        self.address = urlsplit(address)
        self.connection = http.client.HTTPConnection(self.address.netloc)

    def fetch(self, path, data=None):
        method, body = ("POST", json.dumps(data).encode()) if data else ("GET", None)
        self.connection.request(method, self.address.path + path, body, {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        content = response.read()
        assert response.status == 200, content
        return json.loads(content) if path.startswith("api/") else content

    def answer(self, item, label):
        request = {"action": str(uuid.uuid4()), "answers": [{"id": item["id"], "label": label}]}
        return self.fetch("api/answer", request)["revision"]


@contextmanager
def serve(pool):
    command = [PROGRAM, "label", pool, "--encoder", "shape", "--port", "0", "--no-open"]
    environment = os.environ | {"MENISCUS_CACHE": str(pool.parent / "cache")}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield server, Client(server.stdout.readline().decode().strip())
        finally:
            server.send_signal(signal.SIGINT)


def timed(times, work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    times.append(time.perf_counter() - start)
    return result


def seconds_to_first_image(pool):
    start = time.perf_counter()
    with serve(pool) as (_, client):
        client.fetch("image/" + client.fetch("api/queue")["items"][0]["id"])
        return time.perf_counter() - start


def label_for_a_minute(client):
    saving, showing, ranking, waiting = [], [], [], []
    start = time.perf_counter()
    while len(saving) < SECONDS * LABELS_A_SECOND or waiting:
        if len(saving) < min(time.perf_counter() - start, SECONDS) * LABELS_A_SECOND:
            item = client.fetch("api/queue")["items"][0]
            timed(showing, client.fetch, "image/" + item["id"])
            sent = time.perf_counter()
            waiting.append((timed(saving, client.answer, item, item["name"][0]), sent))
        time.sleep(0.03)
        state = client.fetch("api/state")
        assert "trouble" not in state, state["trouble"]
        while waiting and waiting[0][0] <= state["ranked"]:
            ranking.append(time.perf_counter() - waiting.pop(0)[1])
    delays = {"a label is on disk": saving, "an image arrives": showing, "the queue reflects a label": ranking}
    return delays, state["encoded"]


def measure_delays(scratch):
    pool = write_pool(scratch / "large", IMAGES)
    first, again = seconds_to_first_image(pool), seconds_to_first_image(pool)
    with serve(pool) as (_, client):
        delays, encoded = label_for_a_minute(client)
    print(f"{IMAGES:,} images: the first is shown after {first:.1f} s, and after {again:.1f} s on a second start.")
    print(f"{LABELS_A_SECOND} labels a second for {SECONDS} s, by the end of which {encoded:,} were encoded:\n")
    rows = [[name, *(f"{1000 * x:.0f}" for x in np.percentile(times, [50, 95, 100]))] for name, times in delays.items()]
    print_table(["ms until", "median", "95th percentile", "longest"], rows)


def measure_kills(scratch):
    """Each round labels without a pause, and is killed at a random moment. Every label differs from the last."""
    pool, chance, acknowledged = write_pool(scratch / "small", 2000), random.Random(0), []
    for _ in range(ROUNDS):
        with serve(pool) as (server, client):
            items = client.fetch("api/queue")["items"]
            threading.Timer(chance.uniform(0, 0.1), server.kill).start()
            with suppress(OSError, http.client.HTTPException):
                for turn in range(10**6):
                    item, label = items[turn % 5], "ab"[turn % 2]
                    client.answer(item, label)
                    acknowledged.append((item["id"], label))
    with closing(sqlite3.connect(pool / ".meniscus/project.sqlite")) as database:
        soundness = database.execute("PRAGMA integrity_check").fetchone()[0]
        log = iter(database.execute("SELECT item, class FROM named_answer ORDER BY id").fetchall())
    kept = sum(answer in log for answer in acknowledged)  # each search goes on from the last match
    print_table(
        ["rounds of kill -9", "labels acknowledged", "lost", "database"],
        [[ROUNDS, len(acknowledged), len(acknowledged) - kept, soundness]],
    )


def main():
    with tempfile.TemporaryDirectory() as scratch:
        measure_delays(Path(scratch))
        measure_kills(Path(scratch))
