import pytest
from playwright.sync_api import expect


@pytest.fixture
def server(serve, engine_settings):
    return serve(**engine_settings)


@pytest.mark.parametrize("width", [390, 1280])
def test_media_play_in_place_and_can_be_sought_in(visit, width):
    tab = visit(width, locale="en-GB")
    tab.ask("Launch our bay tour.")
    tab("#close-panel").click()
    expect(tab(".media img")).to_have_js_property("naturalWidth", 640)
    for player in (tab("video"), tab("audio")):
        expect(player).to_have_js_property("readyState", 4)
        player.evaluate("player => { player.currentTime = 3 }")
        expect(player).to_have_js_property("seeking", False)
        expect(player).to_have_js_property("currentTime", 3)
        player.evaluate("player => { player.muted = true; return player.play() }")
        expect(player).to_have_js_property("ended", True)
        assert player.evaluate("player => player.played.start(0)") > 2.5
    tab("video").scroll_into_view_if_needed()
    tab.audit("media")


@pytest.mark.parametrize("width", [390, 1280])
def test_waiting_jobs_show_their_progress_after_a_reload_and_can_be_stopped(visit, width):
    tab = visit(width)
    tab.send("Endless bir tanıtım hazırla.")
    for _ in range(2):
        expect(tab(".row").first).to_contain_text("Sırada, önünde 3 iş var")
        expect(tab("progress")).to_have_js_property("value", 0.4)
        tab.page.reload()
    expect(tab("progress")).to_be_visible()
    tab.audit("media-waiting")
    tab("#stop").click()
    expect(tab.ended("cancelled").locator(".row[data-state=cancelled]")).to_have_count(2)
