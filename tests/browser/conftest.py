"""Each file gets a new browser, so that no event loop outlives it. They share a server."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium, set_up, watched_page
from tests.support.live import LiveServer, copy_migrated_sqlite

# Live regions poll every few seconds, and CI machines are slow.
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def chromium_browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def reset_dashboard(tmp_path_factory):
    """Puts the server back as it was after its set-up. Returns the overview and the session."""
    folder = tmp_path_factory.mktemp("dashboard")
    copy_migrated_sqlite(folder / "data")
    server = LiveServer(folder)
    try:
        server.start()
        with chromium() as browser, watched_page(browser) as page:
            set_up(page, server.setup_url)
            signed_in = page.url, page.context.storage_state()
        with (
            closing(sqlite3.connect(folder / "data/checkrein.sqlite3")) as live,
            closing(sqlite3.connect(":memory:")) as saved,
        ):
            live.backup(saved)

            def reset():
                saved.backup(live)
                return signed_in

            yield reset
    finally:
        server.stop()


@pytest.fixture
def page(reset_dashboard, chromium_browser):
    """The first owner, signed in on the overview."""
    overview, session = reset_dashboard()
    permissions = ["clipboard-read", "clipboard-write"]
    with watched_page(chromium_browser, permissions=permissions, storage_state=session) as page:
        page.goto(overview)
        yield page
