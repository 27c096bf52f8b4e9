"""Text from users, models and pages stays text."""

import pytest
from playwright.sync_api import expect

MARKUP = '"><img src=x onerror=window.pwned=1><script>window.pwned=1</script>'


@pytest.mark.parametrize("width", [390, 1280])
def test_hostile_titles_snippets_and_markdown(visit, width):
    tab, requested = visit(width), []
    tab.page.on("request", lambda request: requested.append(request.url))
    turn = tab.ask(f"Hostile {MARKUP} {'W' * 200}")
    expect(turn.locator(".row[data-state=done]")).to_have_count(3)
    preview = tab.page.frame_locator("#preview iframe")
    expect(preview.locator("h1")).to_have_text(MARKUP)
    expect(preview.locator("script, img, iframe")).to_have_count(0)
    tab.audit("hostile-document")
    tab("#close-panel").click()
    for summary in turn.locator("summary").all():
        summary.click()
    expect(turn.locator(".row pre")).to_have_count(3)

    for place in ("#title", "#chats", ".question", ".row .snippet", ".cited a"):
        expect(tab(place).first).to_contain_text("<img src=x onerror")
    expect(turn.locator(".markdown")).to_contain_text("<script>window.pwned=1</script>")
    expect(turn.locator(".markdown")).to_contain_text("invented[^99], and code[^1]")
    expect(turn.locator("script, style, img, iframe, b")).to_have_count(0)
    links = turn.locator("a").evaluate_all("links => links.map(link => link.href)")
    assert links and all(link.startswith("http://127.0.0.1:") for link in links), links
    assert not [url for url in links if "/v1/" in url]
    assert not [url for url in requested if "beacon" in url or url.endswith("/x")]
    assert tab.page.evaluate("window.pwned") is None
    tab.audit("hostile")


def test_the_policy_stops_markup_and_outside_images_even_from_the_page_s_own_code(
    visit, mock_settings
):
    tab = visit()
    with pytest.raises(Exception, match="TrustedHTML"):
        tab.page.evaluate("document.body.innerHTML = '<b>x</b>'")
    blocked = tab.page.evaluate(
        """address => new Promise(resolve => {
            document.addEventListener("securitypolicyviolation", event => {
                if (event.blockedURI === address) resolve(event.effectiveDirective);
            });
            new Image().src = address;
        })""",
        f"{mock_settings['MORATUS_SEARCH_URL'].rstrip('/')}/beacon",
    )
    assert blocked == "img-src"
    tab.forgive("TrustedHTML")
    tab.forgive("Content Security Policy")
