"""Headless Chromium, driven through ChromeDriver's WebDriver protocol."""
import json
import os
import re
import shutil
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
PATIENCE = 60  # Seconds.
SELECT_ALL = "\ue009a\ue000"
FLAGS = ["--headless", "--disable-gpu", "--no-first-run", "--no-proxy-server", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def exchange(url: str, body: object = None, method: str = "POST") -> Any:
    """The JSON reply, whatever its status."""
    request = urllib.request.Request(url, json.dumps(body).encode() if method == "POST" else None,
                                     {"Content-Type": "application/json"}, method=method)
    try:
        with DIRECT.open(request, timeout=2 * PATIENCE) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        with error:
            return json.load(error)


def eventually(read: Callable[[], Any], holds: Callable[[Any], Any] = bool) -> Any:
    """What `read` gives once `holds` is true of it."""
    deadline = time.monotonic() + PATIENCE
    while not holds(value := read()):
        if time.monotonic() > deadline:
            raise AssertionError(f"still {value!r}")
        time.sleep(0.05)
    return value


class Browser:
    """Selectors are CSS."""

    def __init__(self, session: str) -> None:
        self.session = session

    def command(self, path: str, **body: object) -> Any:
        value = exchange(f"{self.session}/{path}", body)["value"]
        if isinstance(value, dict) and "error" in value:
            raise AssertionError(value["message"])
        return value

    def run(self, script: str, *arguments: object) -> Any:
        return self.command("execute/sync", script=script, args=arguments)

    def devtools(self, name: str, **parameters: object) -> Any:
        return self.command("goog/cdp/execute", cmd=name, params=parameters)

    def texts(self, selector: str) -> list[str]:
        """Of the matching elements that are on display."""
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".filter((e) => e.checkVisibility()).map((e) => e.textContent)", selector)

    def expect(self, selector: str, texts: list[str]) -> None:
        eventually(lambda: self.texts(selector), lambda found: found == texts)

    def expect_part(self, selector: str, part: str) -> None:
        eventually(lambda: self.texts(selector), lambda found: any(part in text for text in found))

    def find(self, selector: str, text: str = "") -> str:
        found = eventually(lambda: self.run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".find((e) => e.textContent.includes(arguments[1]))", selector, text))
        return "element/" + next(iter(found.values()))

    def click(self, selector: str, text: str = "") -> None:
        """Tries again if the page has replaced the element meanwhile."""
        eventually(lambda: exchange(f"{self.session}/{self.find(selector, text)}/click", {}),
                   lambda reply: reply["value"] is None)

    def press(self, selector: str, keys: str) -> None:
        self.command(f"{self.find(selector)}/value", text=keys)

    def type(self, label: str, text: str) -> None:
        """Replaces what the field with that label holds, key by key."""
        self.press(f"[aria-label={json.dumps(label)}]", SELECT_ALL + text)

    def complaints(self) -> list[str]:
        """New errors of scripts and of the content security policy."""
        return [entry["message"] for entry in self.command("se/log", type="browser")
                if entry["level"] == "SEVERE" and entry["source"] != "network"]


@contextmanager
def start_browser(downloads: Path) -> Iterator[Browser]:
    with subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE,
                          text=True) as driver:
        try:
            assert driver.stdout is not None
            started = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout)
            url = f"http://127.0.0.1:{next(filter(None, started))[1]}/session"
            options = {"binary": shutil.which("chromium"),
                       "args": FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []),
                       "prefs": {"download.default_directory": str(downloads)}}
            opened = exchange(url, {"capabilities": {"alwaysMatch": {
                "goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}}}})
            assert "sessionId" in opened["value"], opened
            browser = Browser(f"{url}/{opened['value']['sessionId']}")
            try:
                browser.devtools("Emulation.setDeviceMetricsOverride", width=1280, height=720,
                                 deviceScaleFactor=1, mobile=False)
                yield browser
            finally:
                exchange(browser.session, method="DELETE")
        finally:
            driver.kill()
