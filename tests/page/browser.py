"""Runs `meniscus label`, and works its page in headless Chromium as a user would."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("MENISCUS_BUILD", ROOT / "build")) / "meniscus"
MODIFIERS = {"shift": Keys.SHIFT, "ctrl": Keys.CONTROL}


def until(condition, seconds=60):
    """Waits for a function to give something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the page never got there")
        time.sleep(0.03)
    return value


class Server:
    def __init__(self, *words):
        command = [PROGRAM, "label", "--no-open", *map(str, words)]
        # It goes on ignoring SIGXFSZ as Python does, so that a limit on its files' size acts as a full disk.
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, start_new_session=True, restore_signals=False
        )
        self.address, self.port = re.search(r"http://[\d.]+:(\d+)/\S+", self.process.stdout.readline()).group(0, 1)

    def kill_worker(self, role):
        subprocess.run(["pkill", "--parent", str(self.process.pid), "--full", f"worker {role}"], check=True)

    def kill(self):
        """Ends it and its worker with no warning."""
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.communicate()


class Browser:
    def __init__(self, width=1280, height=800):
        options = webdriver.ChromeOptions()
        # Chromium's sandbox does not start as root or in most containers.
        for flag in ("--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.resize(width, height)

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def open(self, address):
        self.driver.get(address)
        until(lambda: self.text("#saving"))

    @contextlib.contextmanager
    def running_first(self, script):
        """Meanwhile, each page that is opened runs this before its own scripts."""
        added = self.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": script})
        try:
            yield
        finally:
            self.driver.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", added)

    def keep_one_tab(self):
        first, *others = self.driver.window_handles
        for tab in others:
            self.driver.switch_to.window(tab)
            self.driver.close()
        self.driver.switch_to.window(first)
        self.driver.get("about:blank")

    def each(self, selector, expression):
        """An expression's value for each `element` that matches and is not hidden."""
        script = f"""return [...document.querySelectorAll(arguments[0])]
            .filter((element) => element.checkVisibility()).map((element) => {expression})"""
        return self.driver.execute_script(script, selector)

    def await_frame(self):
        """Waits until the page has been laid out and painted, and has adapted to that layout."""
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def texts(self, selector):
        return self.each(selector, "element.textContent")

    def text(self, selector):
        return " ".join(self.texts(selector))

    def press(self, *keys):
        """Presses keys such as "1", Keys.ENTER and "shift+c", one after another."""
        chain = ActionChains(self.driver)
        for key in keys:
            modifier, _, plain = key.rpartition("+") if len(key) > 1 else ("", "", key)
            if modifier:
                chain.key_down(MODIFIERS[modifier]).send_keys(plain).key_up(MODIFIERS[modifier])
            else:
                chain.send_keys(plain)
        chain.perform()

    def strike(self, keys):
        """Presses some characters' keys at one instant, before the page can paint or the server can reply."""
        script = """for (const key of arguments[0])
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }))"""
        self.driver.execute_script(script, keys)

    def key_down(self, **event):
        """Sends what WebDriver's own keyboard cannot: a repeat, or a key of another layout."""
        self.driver.execute_cdp_cmd("Input.dispatchKeyEvent", {"type": "keyDown", **event})

    def write(self, text):
        """Types into the focused field, and presses Enter."""
        self.driver.execute_cdp_cmd("Input.insertText", {"text": text})
        self.press(Keys.ENTER)

    def requests(self, words):
        """How many requests with these words in their address have had their reply."""
        script = "return performance.getEntries().filter((entry) => entry.name.includes(arguments[0])).length"
        return self.driver.execute_script(script, words)

    def forget_requests(self):
        self.driver.execute_script("performance.clearResourceTimings()")

    def download_to(self, folder):
        self.driver.execute_cdp_cmd("Page.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)})

    def image(self, attribute="aria-label"):
        """Waits for an image to be on the screen, and returns its name."""
        return until(lambda: self.each("canvas.seen", f"element.getAttribute('{attribute}')"))[0]

    def keys(self):
        """Each class's key, as the panel shows it."""
        pair = "[element.querySelector('.tag').textContent, element.querySelector('kbd')?.textContent.toLowerCase()]"
        return dict(self.each(".class", pair))

    def answer(self, label):
        """Gives a class by its key, or by name if it is new."""
        if key := self.keys().get(label):
            self.press(key)
        else:
            self.press("n")
            self.write(label)
            until(lambda: label in self.keys())

    def label(self, truth, count):
        """Answers so many images rightly, and returns the answers by name."""
        given = {}
        for _ in range(count):
            name = self.image()
            given[name] = truth[name]
            self.answer(truth[name])
        return given
