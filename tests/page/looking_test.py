"""The tools for looking at an image."""

import pools
from browser import until
from case import PageCase
from selenium.webdriver import ActionChains, Keys


class Looking(PageCase):
    def start_on(self, width, height, level, white=255):
        pools.write_image(self.pool / "only.pgm", width, height, level, white)
        self.start()
        self.page.image()

    def box(self):
        self.page.await_frame()
        return self.page.each(".plane", "element.getBoundingClientRect().toJSON()")[0]

    def corners(self):
        """The levels at the top left and top right of the picture, with its filter applied."""
        read = """{
            const copy = new OffscreenCanvas(element.width, 1).getContext("2d");
            copy.filter = element.style.filter;
            copy.drawImage(element, 0, 0);
            return [0, element.width - 1].map((x) => copy.getImageData(x, 0, 1, 1).data[0]);
        }"""
        return self.page.each("canvas[data-id]", read)[0]

    def test_a_speck_is_crisp_and_can_be_zoomed_and_panned(self):
        self.start_on(8, 14, lambda x, y: 16 * y + x)
        fitted = self.box()
        self.assertEqual((fitted["width"], fitted["height"]), (8 * 32, 14 * 32))
        self.assertEqual(self.page.each("canvas[data-id]", "getComputedStyle(element).imageRendering"), ["pixelated"])
        self.page.press("z", "z")
        zoomed = self.box()
        self.assertEqual(zoomed["height"], 14 * 64)
        self.page.press(Keys.DOWN)
        self.assertEqual(self.box()["top"], zoomed["top"] - 80)
        self.page.press("f")
        self.assertEqual(self.box(), fitted)

    def test_a_long_thin_image_is_whole_and_widened(self):
        self.start_on(3000, 4, lambda x, y: x % 256)
        self.assertLess(self.box()["width"], 1280)
        self.assertEqual(self.box()["height"], 48)
        self.expect_text(".scale", "widened")

    def test_an_image_that_cannot_be_shown_can_only_be_set_aside(self):
        (self.pool / "cut short.pgm").write_bytes(b"P5 8 8 255\n" + bytes(64))
        self.serve()
        (self.pool / "cut short.pgm").write_bytes(b"P5 8 8 255\n")
        self.page.open(self.server.address)
        self.expect_text(".notice", "This image cannot be shown")
        self.page.press("x", "b")
        self.expect(self.stored, {"cut short.pgm": "bad_image"})

    def test_contrast_and_the_window_spread_a_dim_16_bit_image(self):
        self.start_on(2, 2, lambda x, y: 1000 + 400 * x + y, white=65535)
        dark, light = self.corners()
        self.assertLess(light - dark, 110)
        self.page.press("c")
        for level, expected in zip(self.corners(), (0, 255), strict=True):
            self.assertAlmostEqual(level, expected, delta=6)
        self.page.press("c", "w")
        self.expect(lambda: len(self.page.texts(".window :focus")), 1)
        self.page.write("1000")
        self.page.press(Keys.TAB, Keys.TAB)
        self.page.write("3000")
        self.expect(self.corners, [0, 255 * 400 // 2000])

    def test_evidence_lies_over_what_the_model_sees(self):
        self.encoder = self.tiny_model('require "tests.tiny_model".write()')
        self.start_on_shapes(6, each=4)
        self.page.image()
        self.page.press("e")
        self.expect(lambda: len(self.page.texts(".legend .tag")), 1)
        self.assertEqual([self.box()], self.page.each(".heat", "element.getBoundingClientRect().toJSON()"))
        self.page.press("e")
        self.assertEqual(self.page.texts(".heat, .legend"), [])

    def test_evidence_can_be_turned_off_while_it_is_awaited(self):
        self.start_on_shapes(3)
        self.page.image()
        self.page.press("v")
        until(lambda: self.page.requests("as=model") > 1)
        self.page.strike("ee")
        until(lambda: self.page.requests("api/evidence"))
        self.expect(self.stored, self.taught | self.page.label(self.truth, 1))
        self.assertEqual(self.page.text("#toasts"), "")

    def test_a_region_by_keyboard_and_by_mouse(self):
        self.start_on(100, 50, lambda x, y: x + y)
        self.page.press("r", Keys.RIGHT, Keys.RIGHT, "shift+" + Keys.UP)
        self.expect_text("output", "80 × 39 at 12, 5")
        self.page.press(Keys.ENTER)
        self.expect(lambda: self.page.text("output"), "")
        self.assertRegex(self.meniscus("view", self.pool), r"12\D+5\D+80\D+39|80\D+39\D+12\D+5")

        self.page.press("r")
        self.expect_text("output", "80 × 39")
        plane, scale = self.page.driver.find_element("css selector", ".plane"), self.box()["width"] / 100
        ActionChains(self.page.driver, 0).click_and_hold(plane).move_by_offset(
            -20 * scale, 10 * scale
        ).release().perform()
        self.expect_text("output", "20 × 10 at 30, 25")
