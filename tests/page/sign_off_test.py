"""Audits, and what there is to take away."""

import hashlib
import shlex
import shutil

import pools
from browser import until
from case import PageCase
from selenium.webdriver import Keys


class SignOff(PageCase):
    def downloaded(self, ending):
        return until(lambda: list(self.folder.glob(f"*-{ending}")))[0]

    def open_sign_off(self):
        self.page.press("shift+s")
        until(lambda: self.page.text(".download"))

    def start_audit(self, count):
        self.open_sign_off()
        self.page.press(Keys.TAB)
        self.page.write(str(count))

    def judge(self, folder, truth, count):
        """Answers so many of an audit's images rightly. The page must give no hint of their classes."""
        kinds = {hashlib.sha256((folder / name).read_bytes()).hexdigest(): kind for name, kind in truth.items()}
        for _ in range(count):
            kind = kinds[self.page.image("data-id")]
            self.assertNotIn("onerror", self.page.each("main", "element.innerHTML")[0])
            self.assertEqual(self.page.texts("main .tag"), [])
            self.page.answer(kind)

    def another_day(self):
        """A folder of other images under the pool's own names, and their classes."""
        folder = self.folder / "<b>tomorrow"
        folder.mkdir()
        return folder, pools.shapes(folder, seed=2)

    def test_an_audit_is_blind_and_goes_stale(self):
        self.start_on_shapes(12)
        self.start_audit(12)
        self.judge(self.pool, self.truth, 12)
        self.expect_text(".headline strong", "100.0%")
        self.expect_text("#outlook", "would put the audit out of date")
        self.assertEqual(set(self.page.texts("tbody .tag")), set(pools.SHAPES))

        self.page.download_to(self.folder)
        self.page.press("r", "m", "c")
        record, model, labels = (self.downloaded(end) for end in ("record.html", "model.safetensors", "labels.csv"))
        self.assertIn(self.page.each(".card code", "element.title")[0], record.read_text())
        self.assertEqual(labels.read_text(), self.meniscus("export", self.pool, "--labels", "-"))
        self.meniscus("export", self.pool, self.folder / "exported.safetensors")
        self.assertEqual(model.read_bytes(), (self.folder / "exported.safetensors").read_bytes())
        self.assertEqual(shlex.split(self.page.texts(".command code")[0])[2], model.name)

        self.page.press("shift+l")
        self.page.label(self.truth, 1)
        self.page.press("shift+s")
        self.expect_text(".card", "Out of date")
        self.page.press(Keys.ENTER)
        self.expect_text(".prompt", "of 12")

    def test_a_download_says_why_there_is_none(self):
        self.start_on_shapes(each=2)
        self.open_sign_off()
        self.page.press("m")
        self.expect_text(".download .problem", "Label images of two classes first")

    def test_an_audit_of_another_day_and_then_of_the_pool(self):
        truth, (folder, later) = pools.shapes(self.pool), self.another_day()
        self.start(dict(list(truth.items())[:12]), "--audit", folder)
        self.start_audit(10)
        self.expect_text(".prompt", "Blind audit of <b>tomorrow")
        self.judge(folder, later, 10)
        self.expect_text(".card", f"images in {folder.resolve()} that")
        self.assertIn("10 of 10 answered", self.meniscus("status", self.pool))
        self.expect_text("#progress", "12 of 60")

        self.page.driver.find_element("css selector", "select").send_keys(Keys.DOWN, Keys.TAB, Keys.ENTER)
        self.judge(self.pool, truth, 10)
        self.expect_text(".card", "48 images in the pool")

    def test_an_audit_that_a_command_drew_is_answered_and_can_be_paused(self):
        self.start_on_shapes(12)
        folder, later = self.another_day()
        self.open_sign_off()
        self.meniscus("audit", self.pool, folder, "-n", "5")
        self.judge(folder, later, 2)
        self.page.press("shift+p")
        self.expect_text(".card", "2 of 5 images have an answer")
        self.page.press("shift+p")
        self.judge(folder, later, 1)
        self.expect_text(".prompt", "3 of 5")

        shutil.rmtree(folder)
        self.serve()
        self.page.open(self.server.address + "#sign-off")
        self.expect_text(".problem", "The audit's images cannot be shown")

    def test_the_label_view_lets_go_of_an_image_that_an_audit_drew(self):
        self.start_on_shapes(12, each=8)
        self.page.image()
        self.start_audit(12)
        self.expect_text(".prompt", "0 of 12")
        self.page.press("shift+l")
        self.expect_text(".notice", "Every image has an answer")
