import os

import pytest
from playwright.sync_api import Error

from benchmarks.harness import chromium, serve, settle


@pytest.fixture(scope="module")
def browser():
    try:
        with chromium() as running:
            yield running
    except Error:
        if os.environ.get("CI"):
            raise
        pytest.skip("Chromium is not installed")


@pytest.fixture(scope="module")
def server(browser):
    with serve() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Open an address as a new visitor. The test fails if a script or a page raises."""
    pages, errors = [], []

    def open_page(url, **context):
        page = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | context).new_page()
        page.set_default_timeout(40_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        settle(page)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        errors += page.get_by_test_id("stException").all_inner_texts()
        page.context.close()
    assert not errors
