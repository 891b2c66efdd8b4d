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

    def test_a_sheet_is_confirmed_but_for_its_exceptions(self):
        self.start_on_shapes(9, each=45)
        self.page.press("shift+c")
        shown = until(self.tiles)
        self.assertLess(len(shown), 42)
        self.expect_text(".primary", f"Confirm {len(shown)}")
        self.page.press(Keys.SPACE, Keys.RIGHT, "3")
        self.expect_text(".primary", f"Confirm {len(shown) - 2}")

        # The second press meets a new sheet, which nobody can have seen yet.
        self.page.press(Keys.ENTER, Keys.ENTER)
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
        self.assertEqual(set(self.page.texts("tbody .tag")), set(pools.SHAPES))

        for line in self.page.texts(".command code")[:2]:
            *words, file = shlex.split(line)
            self.meniscus(*words[1:], self.folder / file)
            self.assertTrue((self.folder / file).exists())

        self.page.press("shift+l")
        self.page.label(self.truth, 1)
        self.page.press("shift+s")
        self.expect_text(".card", "Out of date")
