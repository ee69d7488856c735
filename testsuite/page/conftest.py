# SPDX-License-Identifier: GPL-2.0-or-later
"""Gives each test of the page a browser. Any error in its console fails the test, as does any use of the network."""

import pytest

from harness.browser import Page, start_browser


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with start_browser(tmp_path_factory.mktemp("browser")) as driver:
        yield driver


@pytest.fixture
def page(browser):
    yield Page(browser)
    assert browser.get_log("browser") == []
