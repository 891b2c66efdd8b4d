"""The views beside the first: confirming, reviewing, unfamiliar images and the map."""

import json

import pools
from browser import until
from case import PageCase
from pools import CROSSED, LONG, ROUND
from selenium.webdriver import ActionChains, Keys


def replace_text(path, text):
    """At one stroke, so that no reader finds half of it."""
    path.with_suffix(".draft").write_text(text)
    path.with_suffix(".draft").replace(path)


class Views(PageCase):
    def tiles(self):
        return self.page.each(".tile", "element.title")

    def test_a_sheet_is_confirmed_but_for_its_exceptions(self):
        self.start_on_shapes(9, each=45)
        self.page.press("shift+c")
        shown = until(self.tiles)
        self.assertLess(len(shown), 42)
        self.expect_text(".primary", f"Confirm {len(shown)}")

        # Offline, the next sheet comes from the same predictions, however quick the worker is.
        self.page.driver.set_network_conditions(offline=True, latency=0, throughput=0)
        self.page.strike("z2z")  # labels nothing, since the enlarged image is not there yet
        self.page.press(Keys.SPACE, Keys.RIGHT, "3")
        self.expect_text(".primary", f"Confirm {len(shown) - 2}")

        # The second press meets a new sheet, whose images cannot have appeared.
        self.page.press(Keys.ENTER)
        until(lambda: set(self.tiles()) - set(shown))
        self.page.press(Keys.ENTER)
        self.page.driver.delete_network_conditions()
        corrected = self.taught | {shown[1]: CROSSED}
        self.expect(self.stored, corrected | dict.fromkeys(shown[2:], ROUND))
        self.assertFalse(set(until(self.tiles)) & set(shown))
        self.expect(lambda: len(self.page.texts(".tile.seen")), len(self.tiles()))
        self.page.press(Keys.PAGE_DOWN)
        self.expect(lambda: {self.truth[name] for name in self.tiles()}, {LONG})
        self.page.press("u")
        self.expect(self.tiles, shown[2:])
        self.expect(self.stored, corrected)

    def test_a_sheet_stays_through_a_renaming_of_its_class(self):
        self.start_on_shapes(9)
        self.page.press("shift+c", Keys.PAGE_DOWN)
        shown = until(self.tiles)
        self.meniscus("teach", self.pool, "--rename", LONG, "rod")
        self.expect_text(".choices", "rod")
        self.assertEqual((self.page.text(".choice[aria-pressed=true]"), self.tiles()), ("rod", shown))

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
        self.expect_text(".finding", "Unlike the known classes")
        self.page.press(Keys.ENTER)
        self.page.write(CROSSED)
        self.expect(self.stored, known | dict.fromkeys(group, CROSSED))

    def test_a_group_with_few_flags_is_not_called_unlike_the_known_classes(self):
        truth = pools.shapes(self.pool)
        crosses = [name for name, kind in truth.items() if kind == CROSSED]
        for name in crosses[4:]:
            (self.pool / name).unlink()
        self.start({name: kind for name, kind in truth.items() if kind != CROSSED})
        self.page.press("shift+u")
        self.expect_text(".finding", "Only the least covered")
        self.assertEqual(self.page.texts(".choice .badge"), [])

    def test_the_map_grows_with_the_ranked_part_of_the_pool(self):
        self.start_on_shapes(3)
        self.page.press("shift+o")
        self.expect(lambda: len(self.page.texts("circle")), 60)
        # A ranker that starts again follows the encoder's note, while the page sees no change in the count.
        note = self.pool / ".meniscus" / f"page-{self.server.port}" / "encoded"
        finished = note.read_text()
        replace_text(note, json.dumps({"count": 60, "first": 20}))
        self.server.kill_worker("rank")
        until(lambda: len(self.page.texts("circle")) <= 23)
        replace_text(note, finished)
        self.expect(lambda: len(self.page.texts("circle")), 60)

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
