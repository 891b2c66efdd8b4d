"""The views beside the first: confirming, reviewing, unfamiliar images, the map and the audit."""

import hashlib
import shlex

import pools
from browser import until
from case import PageCase
from pools import CROSSED, LONG, ROUND
from selenium.webdriver import ActionChains, Keys


class Views(PageCase):
    def tiles(self):
        return self.page.each(".tile", "element.title")

    def downloaded(self, ending):
        return until(lambda: list(self.folder.glob(f"*-{ending}")))[0]

    def test_a_sheet_is_confirmed_but_for_its_exceptions(self):
        self.start_on_shapes(9, each=45)
        self.page.press("shift+c")
        shown = until(self.tiles)
        self.assertLess(len(shown), 42)
        self.expect_text(".primary", f"Confirm {len(shown)}")
        self.page.press(Keys.SPACE, Keys.RIGHT, "3")
        self.expect_text(".primary", f"Confirm {len(shown) - 2}")

        # The second press meets a new sheet, whose images cannot have appeared.
        self.page.driver.set_network_conditions(offline=True, latency=0, throughput=0)
        self.page.press(Keys.ENTER)
        until(lambda: set(self.tiles()) - set(shown))
        self.page.press(Keys.ENTER)
        self.page.driver.delete_network_conditions()
        corrected = self.taught | {shown[1]: CROSSED}
        self.expect(self.stored, corrected | dict.fromkeys(shown[2:], ROUND))
        self.assertFalse(set(until(self.tiles)) & set(shown))
        self.page.press(Keys.PAGE_DOWN)
        self.expect(lambda: {self.truth[name] for name in self.tiles()}, {LONG})
        self.page.press("u")
        self.expect(self.tiles, shown[2:])
        self.expect(self.stored, corrected)

    def test_review_brings_up_a_wrong_label(self):
        truth = pools.shapes(self.pool)
        slip = next(iter(truth))
        self.start(truth | {slip: LONG})
        self.page.press("shift+r")
        self.assertEqual(self.page.image(), slip)
        self.assertEqual(self.page.texts(".prompt .tag"), [ROUND, LONG])
        self.page.answer(ROUND)
        self.expect(self.stored, truth)

    def test_an_unfamiliar_group_becomes_a_class(self):
        truth = pools.shapes(self.pool)
        known = {name: kind for name, kind in truth.items() if kind != CROSSED}
        self.start(known)
        self.page.press("shift+u")
        group = until(self.tiles)
        self.expect(lambda: len(self.page.texts(".tile.seen")), len(group))
        self.page.press(Keys.ENTER)
        self.page.write(CROSSED)
        self.expect(self.stored, known | dict.fromkeys(group, CROSSED))

    def test_the_map_leads_to_an_image(self):
        self.start_on_shapes(6)
        self.page.press("shift+o")
        self.expect(lambda: [len(self.page.texts(f"circle.{kind}")) for kind in ("labelled", "guessed")], [6, 54])
        self.assertEqual(self.page.texts(".class-bars .count"), ["2", "2", "2"])
        self.expect_text(".verdict-card", "Keep labelling")
        self.page.press(Keys.LEFT)
        name = until(lambda: self.page.text(".preview .name"))
        self.page.press(Keys.ENTER)
        self.assertEqual(self.page.image(), name)

        self.page.press("shift+o")
        pointer = ActionChains(self.page.driver, 0)
        pointer.move_to_element(self.page.driver.find_element("css selector", "circle.labelled")).perform()
        name = until(lambda: self.page.text(".preview .name"))
        pointer.click().perform()
        self.assertEqual(self.page.image(), name)

    def test_an_audit_is_blind_and_goes_stale(self):
        self.start_on_shapes(12)
        digests = {hashlib.sha256((self.pool / name).read_bytes()).hexdigest(): name for name in self.truth}
        self.page.press("shift+s", Keys.TAB)
        self.page.write("12")
        for _ in range(12):
            shown = self.page.image("data-id")
            name = next(name for digest, name in digests.items() if digest.startswith(shown))
            self.assertNotIn("onerror", self.page.each("main", "element.innerHTML")[0])
            self.assertEqual(self.page.texts("main .tag"), [])
            self.page.answer(self.truth[name])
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
        self.page.press("shift+s", "m")
        self.expect_text(".download .problem", "Label images of two classes first")

    def test_a_poor_classifier_doubts_only_a_few_labels_and_classes(self):
        names = list(pools.shapes(self.pool))[:56]
        self.start({name: f"class {number % 8}" for number, name in enumerate(names)})
        self.page.press("shift+r")
        self.expect(lambda: self.page.texts("#classes .badge"), ["weak"] * 3)
        for left in range(10, 0, -1):
            self.expect(lambda: self.page.text(".prompt .badge"), f"{left} to check")
            self.page.image()
            self.page.press(Keys.ENTER)
        self.expect_text(".notice", "No labels to check")
