"""The dashboard in headless Chromium, which can reach nothing but loopback."""

import os
import shutil

from harness import wait_until
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in (
            "--headless",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--lang=en-US",
            # Chromium's sandbox does not start for root.
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
        ):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        # Given the driver's path, Selenium looks for nothing to download.
        self.driver = webdriver.Chrome(options, webdriver.ChromeService("/usr/bin/chromedriver"))

    def open(self, server, width=1280, height=900):
        self.driver.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride",
            {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False},
        )
        self.driver.get(f"http://{server.http}/")

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def texts(self, selector):
        """Of the matching elements that are on show."""
        return self.evaluate(
            "[...document.querySelectorAll(arguments[0])]"
            ".filter((found) => found.checkVisibility()).map((found) => found.innerText)",
            selector,
        )

    def wait_for(self, selector, *words):
        def is_shown():
            return any(all(word in text for word in words) for text in self.texts(selector))

        wait_until(is_shown, f"{selector} to show {words}")

    def click(self, selector):
        self.wait_for(selector)
        self.driver.find_element(By.CSS_SELECTOR, selector).click()

    def answer(self, title, text=None):
        """Confirms the dialog of that title."""
        self.wait_for("#dialog-title", title)
        if text is not None:
            self.driver.find_element(By.ID, "dialog-input").send_keys(text)
        self.click("#dialog-confirm")

    def readout(self, chart):
        """The values that a chart shows, by label, with the pointer at its right edge."""
        box = self.driver.find_element(By.ID, f"{chart}-chart")
        self.evaluate("arguments[0].scrollIntoView({block: 'center'})", box)
        edge = box.size["width"] // 2 - 2
        ActionChains(self.driver, duration=0).move_to_element_with_offset(box, edge, 0).perform()
        entries = self.texts(f"#{chart}-chart li:has(b)")
        return dict(entry.rsplit("\n", 1) for entry in entries)

    def marks(self, chart):
        """The width of each line or band that a chart has drawn."""
        return self.evaluate(
            "[...document.querySelectorAll(arguments[0])].map((mark) => mark.getBBox().width)",
            f"#{chart}-chart path",
        )

    def errors(self):
        """What the console has reported since the last call, breaches of the policy included."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
