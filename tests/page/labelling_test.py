"""Labelling one image after another, and keeping the classes in order."""

import os
import unittest
from pathlib import Path

import pools
from browser import until
from case import PageCase
from pools import CROSSED, LONG, ROUND
from selenium.webdriver import Keys


class Labelling(PageCase):
    def test_a_whole_pool_from_nothing(self):
        self.start_on_shapes(each=5)
        self.expect_text("#welcome", "What does this image show?")
        self.assertEqual(self.page.text("#pool"), self.pool.name)
        self.assertEqual(self.page.label(self.truth, 15), self.truth)
        self.expect_text(".notice", "Every image has an answer")
        self.expect(self.stored, self.truth)
        self.expect(lambda: self.page.texts("#classes .count"), ["5", "5", "5"])
        self.expect(lambda: len(self.page.texts(".examples .loaded")), 15)

    @unittest.skipUnless("MENISCUS_DATA" in os.environ, "needs MENISCUS_DATA")
    def test_real_silhouettes_from_nothing(self):
        truth = pools.sample(self.pool, Path(os.environ["MENISCUS_DATA"]) / "in713c-lpbf")
        self.start()
        given = self.page.label(truth, 16)
        self.assertEqual(len(given), 16)
        self.expect(self.stored, given)

    def test_described_classes_have_keys_before_they_have_labels(self):
        pools.shapes(self.pool, each=2)
        ontology = self.folder / "classes.csv"
        ontology.write_text("class,description\nround,a <b>dot\nlong,a thin line\n")
        model = self.tiny_model('require "tests.tiny_towers".siglip()')
        self.meniscus("describe", self.pool, ontology, "--language-encoder", model, "--encoder", self.encoder)
        self.start()
        self.assertEqual(sorted(self.page.texts(".description")), ["a <b>dot", "a thin line"])
        name = self.page.image()
        self.page.press(self.page.keys()["long"])
        self.expect(self.stored, {name: "long"})

    def test_undo_brings_each_image_back_in_turn(self):
        self.start_on_shapes(3)
        names = []
        for key in "1xb":
            names.append(self.page.image())
            self.page.press(key)
        waiting = self.page.image()
        self.expect(self.stored, self.taught | dict(zip(names, [ROUND, "cant_tell", "bad_image"], strict=True)))
        for name, key in zip(reversed(names), ["u", "ctrl+z", Keys.BACKSPACE], strict=True):
            self.page.press(key)
            self.assertEqual(self.page.image(), name)
        self.expect(self.stored, self.taught)
        self.assertEqual(list(self.page.label(self.truth, 4)), [*names, waiting])

    def test_an_undo_that_overtakes_the_saving_still_brings_the_image_back(self):
        self.start_on_shapes(3)
        (first,) = self.page.label(self.truth, 1)
        second = self.page.image()
        self.page.strike("xuu")
        self.expect(lambda: self.page.requests("api/undo"), 2)
        self.assertEqual(list(self.page.label(self.truth, 2)), [first, second])

    def test_two_keys_struck_together_label_one_image(self):
        self.start_on_shapes(3)
        name = self.page.image()
        until(lambda: self.page.requests("size=1280") >= 3)
        self.page.strike("12")
        given = self.page.label(dict.fromkeys(self.truth, CROSSED), 1)
        self.expect(self.stored, self.taught | {name: ROUND} | given)

    def test_the_image_stays_through_a_new_ranking_and_a_held_key(self):
        self.start_on_shapes(3)
        first = self.page.image()
        self.page.press("2")
        second = self.page.image()
        for _ in range(5):
            self.page.key_down(key="2", code="Digit2", autoRepeat=True)
        self.meniscus("teach", self.pool, "-", stdin='file,label\n"{}",other\n'.format(second.replace('"', '""')))
        self.expect_text("#classes", "other")
        self.page.forget_requests()
        self.meniscus("teach", self.pool, "--rename", "other", "another")
        until(lambda: self.page.requests("api/queue"))
        self.expect_text("#classes", "another")
        self.assertEqual(self.page.image(), second)
        self.assertEqual(self.stored(), self.taught | {first: LONG, second: "another"})

    def test_keys_of_many_classes_on_any_layout(self):
        labels = {name: f"class {number:02}" for number, name in enumerate(list(pools.shapes(self.pool))[:12], 1)}
        self.start(labels)
        self.assertEqual(list(self.page.keys().values()), list("1234567890ad"))
        for label, event in {
            "class 02": {"key": "é", "code": "Digit2"},  # French
            "class 11": {"key": "a", "code": "KeyQ"},  # French
            "class 12": {"key": "в", "code": "KeyD"},  # Russian
            "class 10": {"key": "0", "code": "Numpad0"},
        }.items():
            labels[self.page.image()] = label
            self.page.key_down(**event)
        self.expect(self.stored, labels)

    def test_every_class_is_in_sight_in_a_low_window(self):
        self.start({name: f"class {number % 7}" for number, name in enumerate(list(pools.shapes(self.pool))[:14])})
        self.addCleanup(self.page.resize, 1280, 800)
        for height in 760, 600:
            self.page.resize(1280, height)
            self.expect(lambda: len(self.page.texts(".examples .loaded")), 14)
            self.expect(lambda: self.page.each("#class-room", "element.scrollHeight - element.clientHeight"), [0])
            self.page.await_frame()
        self.assertEqual(self.page.text("#toasts"), "")

    def test_renaming_and_merging_keep_the_keys(self):
        self.start_on_shapes(6)
        self.page.press("m", Keys.DOWN, Keys.TAB)
        self.page.write(ROUND)
        until(lambda: self.page.text("dialog .problem"))
        self.page.press("ctrl+a")
        self.page.write("<u>rod")
        self.expect(lambda: self.page.texts("dialog"), [])
        self.assertEqual(self.page.keys(), {ROUND: "1", "<u>rod": "2", CROSSED: "3"})

        self.page.press("m", Keys.TAB, Keys.TAB, Keys.DOWN)
        self.expect_text("dialog", "Its 2 labels will become “<u>rod”")
        self.page.press(Keys.TAB, Keys.ENTER)
        self.expect(self.page.keys, {"<u>rod": "2", CROSSED: "3"})
        self.page.open(self.server.address)
        self.expect(self.page.keys, {"<u>rod": "2", CROSSED: "3"})
        self.assertEqual(list(self.stored().values()).count("<u>rod"), 4)

    def test_a_guess_follows_a_merge_and_the_old_name_is_free_again(self):
        self.start_on_shapes(6)
        until(lambda: self.page.text("#outlook strong") != "Getting ready")
        self.page.open(self.server.address)
        name, guess = self.page.image(), self.page.text(".prompt .tag")
        other = ROUND if guess != ROUND else LONG
        self.meniscus("teach", self.pool, "--merge", guess, other)
        self.expect(lambda: self.page.text(".prompt .tag"), other)
        self.page.answer(guess)
        self.assertEqual(self.stored()[name], guess)

    def test_keys_outlast_changes_that_were_made_while_the_page_was_closed(self):
        self.start_on_shapes(3)
        self.page.driver.get("about:blank")
        self.meniscus("teach", self.pool, "--merge", ROUND, CROSSED)
        self.meniscus("teach", self.pool, "--rename", LONG, "rod")
        self.page.open(self.server.address)
        self.assertEqual(self.page.keys(), {"rod": "2", CROSSED: "3"})

    def test_a_key_labels_the_neighbouring_frame_that_is_shown(self):
        self.start_on_shapes(3)
        asked, names = self.page.image(), list(self.truth)
        step = -1 if asked == names[-1] else 1
        self.page.press(Keys.RIGHT if step > 0 else Keys.LEFT)
        neighbour = names[names.index(asked) + step]
        self.expect(self.page.image, neighbour)
        self.page.press("3")
        self.assertEqual(self.page.image(), asked)
        self.expect(self.stored, self.taught | {neighbour: CROSSED})

    def test_the_key_sheet_holds_back_other_keys(self):
        self.start_on_shapes(3)
        name = self.page.image()
        self.page.press("?", "1")
        self.expect_text("dialog", "Neighbouring frames")
        self.page.press(Keys.ESCAPE, "2")
        self.expect(self.stored, self.taught | {name: LONG})
