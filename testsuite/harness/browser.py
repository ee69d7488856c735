# SPDX-License-Identifier: GPL-2.0-or-later
"""Drives a report's page in headless Chromium, with the mouse and the keys as a reader would."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import parse_qs, urlencode

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.select import Select

FLAGS = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
         "disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=1400,1000"]

# A row is its name and then the exact value of each weight, which a cell has as its title.
READ_ROWS = """return [...document.querySelectorAll(`#${arguments[0]} .row`)].map(row => [
    (row.querySelector(".name > span") ?? row.querySelector(".name")).textContent.trim(),
    ...[...row.querySelectorAll(".weight")].map(cell => cell.title)])"""


def start_browser(folder):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in [*FLAGS, f"user-data-dir={folder}", *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def exact(title):
    """Gives the number in a weight's title, or in a comparison the two numbers."""
    numbers = tuple(int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", title))
    return numbers if "→" in title else numbers[0]


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, file, size=(1400, 900), scheme="light", **choices):
        self.browser.get("about:blank")
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False})
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.browser.get(f"{Path(file).absolute().as_uri()}#{urlencode(choices, doseq=True)}")
        return self.settle()

    def settle(self):
        """Waits until the page has opened, and has drawn all that the last event asked for."""
        self.run("return opened.then(each => new Promise(done => {"
                 "window.shown = each; requestAnimationFrame(() => setTimeout(done)); }))")
        return self

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def text(self, selector):
        return self.find(selector).text

    @property
    def choices(self):
        pairs = parse_qs(self.browser.current_url.partition("#")[2])
        return {key: values if key in ("zoom", "up") else values[0] for key, values in pairs.items()}

    @property
    def total(self):
        return exact(self.find("#total").get_attribute("title"))

    @property
    def focused(self):
        return self.run("return document.activeElement.id")

    def rows(self, pane):
        """Gives the rows that are in sight."""
        return [(name, *map(exact, titles)) for name, *titles in self.run(READ_ROWS, pane)]

    def names(self, pane):
        return [row[0] for row in self.rows(pane)]

    def cursor(self, pane):
        return self.text(f"#{pane} [aria-selected=true] .name").split(" ")[0]

    def select(self, menu, option):
        Select(self.find(f"#{menu}")).select_by_visible_text(option)

    def press(self, *keys, holding=None):
        actions = webdriver.ActionChains(self.browser)
        (actions.key_down(holding).send_keys(*keys).key_up(holding) if holding else actions.send_keys(*keys)).perform()
        self.settle()

    def focus(self, selector):
        self.run("document.querySelector(arguments[0]).focus()", selector)

    def pointer_at(self, x, y):
        actions = webdriver.ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(round(x), round(y))
        return actions

    def click_at(self, x, y):
        self.pointer_at(x, y).click().perform()
        self.settle()

    def drag(self, x, y, right=0, down=0):
        self.pointer_at(x, y).click_and_hold().move_by_offset(round(right), down).release().perform()
        self.settle()

    def box_of(self, selector):
        return self.run("return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()", selector)

    def name_box(self, pane, name):
        return self.run("""return [...document.querySelectorAll(`#${arguments[0]} .name`)]
            .find(cell => cell.firstChild.textContent === arguments[1]).getBoundingClientRect().toJSON()""", pane, name)

    def click_name(self, pane, name, twice=False):
        box = self.name_box(pane, name)
        pointer = self.pointer_at(box["x"] + 12, box["y"] + box["height"] / 2)
        (pointer.double_click() if twice else pointer.click()).perform()
        self.settle()

    def frames(self):
        """Gives the name, the place in the window and the width of each box of the graph that is in sight."""
        return self.run("""const graph = shown.panes[1], {left, top, height} = graph.viewport.getBoundingClientRect();
            return graph.boxes.map(({node, x, row, width}) => ({name: shown.report.stacks.functions[node.func].name,
                width, x: left + x + width / 2, y: top + (row + 0.5) * FRAME_HEIGHT - graph.viewport.scrollTop}))
                .filter(({y}) => y > top && y < top + height)""")

    def frame(self, name):
        return next(frame for frame in self.frames() if frame["name"] == name)

    def click_frame(self, name):
        self.click_at(self.frame(name)["x"], self.frame(name)["y"])

    def place_of(self, thread, seconds, below=0):
        """Gives the point of the window for that time, in a thread's row or in one of those below it."""
        row, track = self.name_box("threads", thread), self.box_of("#ruler")
        start, end = (time / 1e9 for time in self.run("return shown.timeline.scale.range"))
        return (track["x"] + track["width"] * (seconds - start) / (end - start),
                row["y"] + row["height"] / 2 + 20 * below)

    def colour_at(self, x, y):
        """Gives what the canvas under the pointer has there, as in "#2f9e5b", or None if that is not opaque."""
        *colour, alpha = self.run("""const [x, y] = arguments, canvas = document.elementFromPoint(x, y);
            const {left, top} = canvas.getBoundingClientRect(), copy = new OffscreenCanvas(1, 1).getContext("2d");
            copy.drawImage(canvas, -Math.floor(x - left), -Math.floor(y - top));
            return [...copy.getImageData(0, 0, 1, 1).data]""", x, y)
        return f"#{bytes(colour).hex()}" if alpha == 255 else None

    def theme_colour(self, name):
        return self.run("return getComputedStyle(document.body).getPropertyValue(arguments[0]).trim()", f"--{name}")
