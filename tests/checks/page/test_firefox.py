"""The demo in Firefox, which Playwright cannot drive as Debian ships it."""

import os
import shutil

import docx
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait
from test_chat import QUESTION, ROWS

# Whatever Firefox would fetch by itself meets a closed port. Loopback takes no proxy.
OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 1,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    **{f"network.proxy.{kind}": "127.0.0.1" for kind in ("http", "ssl")},
    **{f"network.proxy.{kind}_port": 9 for kind in ("http", "ssl")},
}


def test_the_demo_a_reload_and_a_download(server, key, tmp_path):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    options.add_argument("-headless")
    saved = tmp_path / "saved"
    own = {
        "intl.accept_languages": "tr",
        "browser.download.folderList": 2,
        "browser.download.dir": str(saved),
    }
    for name, value in (OFFLINE | own).items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(os.environ["GECKODRIVER"])) as firefox:

        def find(selector):
            return WebDriverWait(firefox, 60).until(
                lambda _: firefox.find_elements("css selector", selector)
            )

        firefox.set_window_size(1280, 900)
        firefox.get(f"{server.base_url}#key={key}")
        find("#welcome:not([hidden])")
        find("#message")[0].send_keys(QUESTION)
        find("#send:enabled")[0].click()
        find(".row")
        firefox.refresh()
        find("article[data-status=completed] a.citation")
        assert [row.get_property("textContent") for row in find(".row .line")] == ROWS
        if firefox.find_element("id", "panel").get_property("hidden"):
            find(".file .open")[0].click()
        firefox.switch_to.frame(find("#preview iframe")[0])
        assert "30.093" in find("table")[0].text
        firefox.switch_to.default_content()
        if folder := os.environ.get("MORATUS_SCREENSHOTS"):
            firefox.save_screenshot(f"{folder}/firefox.png")
        find("#download")[0].click()
        file = saved / "EV pazarı özeti.docx"
        WebDriverWait(firefox, 60).until(
            lambda _: file.exists() and file.stat().st_size and not list(saved.glob("*.part"))
        )
    assert "105.315" in docx.Document(file).element.xml
