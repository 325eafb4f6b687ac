"""Fixtures that open a page in Chromium or Firefox, and check that it raised no error and fetched nothing."""

import shutil
import time
from typing import NamedTuple

import pytest

PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox", "firefox-esr")}
PHONE, DESK = {"width": 360, "height": 700}, {"width": 1100, "height": 800}


class Setting(NamedTuple):
    browser: str
    language: str
    is_phone: bool  # and in dark mode

    def __str__(self):
        return f"{self.browser}-{self.language}-{'dark-phone' if self.is_phone else 'desk'}"


# Any two of the browser, the language and the screen meet in one of these.
SETTINGS = [
    Setting("chromium", "en", False),
    Setting("chromium", "zh", True),
    Setting("firefox", "en", True),
    Setting("firefox", "zh", False),
]
everywhere = pytest.mark.parametrize("setting", SETTINGS, ids=str)


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture
def save(setting, downloads):
    """A function that clicks a button, and gives the bytes of the file of this name that it saves."""

    def click(button, name):
        if setting.browser == "chromium":
            with button.page.expect_download() as download:
                button.click()
            download.value.save_as(downloads / download.value.suggested_filename)
        else:  # Playwright hears nothing of an ordinary Firefox's downloads.
            button.click()
        path, deadline = downloads / name, time.monotonic() + 15
        while not (path.exists() and path.stat().st_size) or list(downloads.glob("*.part")):
            assert time.monotonic() < deadline, list(downloads.iterdir())
            time.sleep(0.02)
        content = path.read_bytes()
        path.unlink()
        return content

    return click


@pytest.fixture(scope="session")
def browser(downloads):
    """A function that gives the running browser for a setting."""
    from playwright.sync_api import sync_playwright

    running = {}

    def launch(setting):
        program = next(filter(None, map(shutil.which, PROGRAMS[setting.browser])), None)
        if not program:
            pytest.skip(f"{setting.browser} is not on the PATH")
        if setting.browser == "chromium":
            return playwright.chromium.launch(executable_path=program)
        # An ordinary Firefox takes its colour scheme only from its preferences.
        preferences = {"layout.css.prefers-color-scheme.content-override": 0 if setting.is_phone else 1}
        return playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=program,
            firefox_user_prefs=preferences,
            downloads_path=downloads,
        )

    def get(setting):
        key = setting if setting.browser == "firefox" else setting.browser
        if key not in running:
            running[key] = launch(setting)
        return running[key]

    with sync_playwright() as playwright:
        yield get


@pytest.fixture
def setting():
    return SETTINGS[0]


@pytest.fixture
def open_page(browser, setting, monkeypatch):
    """A function that opens an address in a new tab."""
    monkeypatch.setenv("LANMU_LANG", setting.language)
    options = {
        "color_scheme": "dark" if setting.is_phone else "light",
        "permissions": ["clipboard-read", "clipboard-write"],
    }
    if setting.browser == "firefox":
        options = dict.fromkeys(("color_scheme", "reduced_motion", "forced_colors", "contrast"), "null")
    context, trouble = (
        browser(setting).new_context(viewport=PHONE if setting.is_phone else DESK, **options),
        [],
    )
    context.set_default_timeout(15_000)

    def opened(address):
        page, own = context.new_page(), (address.partition("?")[0].rpartition("/")[0], "data:", "blob:")
        page.on(
            "console",
            lambda message: (
                message.type == "error" and "status of 4" not in message.text and trouble.append(message.text)
            ),
        )
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(own) or trouble.append(request.url))
        page.goto(address)
        return page

    yield opened
    context.close()
    assert trouble == []
