"""No label is lost: to a second tab, or to a server that goes away."""

import resource

from browser import until
from case import PageCase
from pools import LONG


class Saving(PageCase):
    def label_while_away(self):
        """Kills the server; then labels an image, takes that back, and labels three."""
        self.start_on_shapes(3)
        self.page.image()
        until(lambda: self.page.requests("size=1280") >= 5)
        self.server.kill()
        self.expect_text("#outage", "not answering")
        self.page.press("x", "u")
        given = self.page.label(dict.fromkeys(self.truth, LONG), 3)
        self.expect_text("#saving", "5 answers not saved")
        self.assertEqual(self.stored(), self.taught)
        return self.taught | given

    def test_two_tabs_lose_nothing_and_ask_nothing_twice(self):
        self.start_on_shapes(3)
        driver, given = self.page.driver, self.taught
        first = driver.current_window_handle
        self.page.image()
        self.addCleanup(self.page.keep_one_tab)
        driver.switch_to.new_window("tab")
        self.page.open(self.server.address)
        for tab in [driver.current_window_handle, first] * 2:
            driver.switch_to.window(tab)
            self.expect_text("#progress", f"{len(given)} of 60")
            until(lambda given=given: self.page.image() not in given)
            given |= self.page.label(self.truth, 3)
        self.assertEqual(len(given), 15)
        self.expect(self.stored, given)
        self.expect_text("#progress", "15 of 60")

    def test_labels_wait_out_a_dropped_connection(self):
        self.start_on_shapes(3)
        name = self.page.image()
        self.page.driver.set_network_conditions(offline=True, latency=0, throughput=0)
        self.page.press("x", "u")
        self.page.label({name: LONG}, 1)
        self.expect_text("#saving", "3 answers not saved")
        self.page.driver.delete_network_conditions()
        self.expect_text("#saving", "Saved")
        self.assertEqual(self.stored(), self.taught | {name: LONG})
        self.assertEqual(self.page.text("#outage"), "")

    def test_labels_are_saved_though_the_browser_stores_nothing(self):
        refusals = {
            "full": "Storage.prototype.setItem = () => { throw new DOMException('full', 'QuotaExceededError') }",
            "off": "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('denied') } })",
        }
        self.start_on_shapes(3)
        given = self.taught
        for name, script in refusals.items():
            with self.subTest(name), self.page.running_first(script):
                self.page.open(self.server.address)
                self.page.image()
                self.page.driver.set_network_conditions(offline=True, latency=0, throughput=0)
                given |= self.page.label(self.truth, 1)
                self.expect_text("#outage", "in this tab, which must stay open")
                self.page.driver.delete_network_conditions()
                self.expect_text("#saving", "Saved")
                self.assertEqual(self.stored(), given)

    def test_labels_wait_out_a_full_disk(self):
        self.start_on_shapes(3)
        name, server = self.page.image(), self.server.process.pid
        limits = resource.prlimit(server, resource.RLIMIT_FSIZE)
        resource.prlimit(server, resource.RLIMIT_FSIZE, (1000, limits[1]))
        self.page.press("2")
        self.expect_text("#outage", "Labels cannot be saved just now")
        self.expect_text("#saving", "1 answer not saved")
        self.assertEqual(self.page.texts("#outage button"), ["Download as CSV"])
        self.assertNotEqual(self.page.image(), name)
        self.assertEqual(self.stored(), self.taught)
        resource.prlimit(server, resource.RLIMIT_FSIZE, limits)
        self.expect_text("#saving", "Saved")
        self.assertEqual(self.stored(), self.taught | {name: LONG})
        self.assertEqual(self.page.text("#outage"), "")

    def test_labels_outlast_the_page_and_reach_the_next_server(self):
        given = self.label_while_away()
        self.serve(port=self.server.port)
        self.expect_text("#outage", "new address")
        self.page.open(self.server.address)
        self.expect(self.stored, given)
        self.expect_text("#saving", "Saved")

    def test_labels_go_along_to_another_port(self):
        given = self.label_while_away()
        self.serve()
        self.page.driver.find_element("css selector", "#outage input").click()
        self.page.write(self.server.address)
        self.expect(self.stored, given)

    def test_unsaved_labels_download_as_a_table_to_teach(self):
        given = self.label_while_away()
        self.page.download_to(self.folder)
        self.page.driver.find_element("xpath", "//button[.='Download as CSV']").click()
        table = self.folder / "unsaved-labels.csv"
        until(table.exists)
        self.assertNotIn('"=', table.read_text())
        self.meniscus("teach", self.pool, table)
        self.assertEqual(self.stored(), given)
        self.page.driver.find_element("xpath", "//button[.='I have taught that file']").click()
        self.expect_text("#saving", "Offline")
