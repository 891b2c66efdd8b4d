"""What the page's tests share: one browser, and for each test a pool and a server of its own."""

import atexit
import contextlib
import functools
import sqlite3
import subprocess
import tempfile
import unittest
from pathlib import Path

import pools
from browser import PROGRAM, ROOT, Browser, Server, until


@functools.cache
def shared_browser():
    browser = Browser()
    atexit.register(browser.driver.quit)
    return browser


class PageCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.pool = self.folder / "<h1>it's a pool"
        self.pool.mkdir()
        self.page, self.encoder = shared_browser(), "shape"
        self.addCleanup(self.page.driver.delete_network_conditions)

    def serve(self, *words, port=0):
        self.server = Server(self.pool, "--encoder", self.encoder, "--port", port, *words)
        self.addCleanup(self.server.kill)

    def start(self, labels=None, *words):
        """Opens the page on the pool. Given labels, it is taught and encoded first, so no list is of a part of it."""
        if labels:
            quoted = ['"{}","{}"\n'.format(*(cell.replace('"', '""') for cell in row)) for row in labels.items()]
            self.meniscus("teach", self.pool, "-", stdin="file,label\n" + "".join(quoted))
            self.meniscus("next", self.pool, "--encoder", self.encoder)
        self.serve(*words)
        self.page.open(self.server.address)

    def start_on_shapes(self, labelled=0, **changes):
        """The first images are labelled, so the classes' keys are 1, 2 and 3 in the order of pools.SHAPES."""
        self.truth = pools.shapes(self.pool, **changes)
        self.taught = dict(list(self.truth.items())[:labelled])
        self.start(self.taught)

    def tearDown(self):
        self.assertEqual(self.page.each("body :is(b, i, u, img[src='x'], h1 h1)", "element.outerHTML"), [])
        self.page.driver.get("about:blank")
        errors = [entry["message"] for entry in self.page.driver.get_log("browser") if entry["source"] != "network"]
        self.assertEqual(errors, [])

    def meniscus(self, *words, stdin=""):
        done = subprocess.run([PROGRAM, *words], input=stdin, cwd=ROOT, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def tiny_model(self, expression):
        """A lasting copy of a model with random weights, which the Lua expression writes."""
        folder, script = tempfile.mkdtemp(dir=self.folder), self.folder / "model.lua"
        script.write_text(f'assert(os.execute("cp -r " .. {expression} .. "/. {folder}"))')
        self.meniscus("run", script)
        return folder

    def stored(self):
        """What is on disk: by file, its class, or else its kind of answer."""
        with contextlib.closing(sqlite3.connect(self.pool / ".meniscus" / "project.sqlite")) as database:
            return dict(
                database.execute("SELECT file, coalesce(class, kind) FROM current_answer WHERE kind != 'withdrawn'")
            )

    def expect(self, read, expected):
        """Waits for a function to give a value."""
        try:
            until(lambda: read() == expected)
        except TimeoutError:
            self.assertEqual(read(), expected)

    def expect_text(self, selector, words):
        try:
            until(lambda: words in self.page.text(selector))
        except TimeoutError:
            self.assertIn(words, self.page.text(selector))
