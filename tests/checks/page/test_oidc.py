import time

import pytest
from issuer import Issuer
from playwright.sync_api import expect


@pytest.fixture
def issuer():
    return Issuer()


@pytest.fixture
def server(serve, issuer):
    return serve(MORATUS_OIDC_ISSUER=issuer.name, MORATUS_OIDC_CLIENT_ID=issuer.client)


def sign_in(tab):
    tab("#with-account").click()
    expect(tab("#message")).to_be_visible()


def expire(tab, issuer):
    """From the next load on, so that the page that is leaving renews nothing."""
    tab.page.add_init_script(f"""if (!sessionStorage.getItem("expired")) {{
        sessionStorage.setItem("expired", "yes");
        localStorage.setItem("key", "{issuer.token(seconds=-5)}");
    }}""")


def chat_with_expired_token(visit, issuer):
    tab = visit(signed_in=False)
    sign_in(tab)
    tab.ask("Table")
    expire(tab, issuer)
    return tab


@pytest.mark.parametrize("width", [390, 1280])
def test_an_account_has_its_own_chats_and_signing_out_asks_again(visit, issuer, server, width):
    tab = visit(width, signed_in=False)
    tab.audit("sign-in-with-account")
    sign_in(tab)
    assert "code=" not in tab.page.url and issuer.visits[0]["scope"] == "openid offline_access"
    tab.ask("Table")
    assert server.get("/v1/conversations").json()["items"] == []
    account = {"Authorization": f"Bearer {issuer.token()}"}
    assert len(server.get("/v1/conversations", headers=account).json()["items"]) == 1

    if width < 500:
        tab("#show-chats").click()
    expect(tab("#account")).to_have_text("Oturum: one")
    tab("#sign-out").click()
    deadline = time.monotonic() + 30
    expect(tab("#with-account")).to_be_visible()
    assert tab.page.evaluate("localStorage.getItem('refresh')") is None
    while issuer.refresh_tokens:
        tab.page.wait_for_timeout(50)
        assert time.monotonic() < deadline
    sign_in(tab)
    assert [visit.get("prompt") for visit in issuer.visits] == [None, "login"]


def test_an_expired_token_is_renewed_once_for_all_requests(visit, issuer):
    tab = chat_with_expired_token(visit, issuer)
    tab.page.reload()
    tab.ended()
    tab.ask("Recall")
    assert issuer.renewals == 1
    tab.forgive("401")


def test_a_refused_renewal_leads_back_to_the_same_chat(visit, issuer):
    tab = chat_with_expired_token(visit, issuer)
    issuer.refresh_tokens.clear()
    tab.page.reload()
    expect(tab("#sign-in-error")).to_have_text("Lütfen yeniden giriş yapın.")
    sign_in(tab)
    tab.ended()
    tab.forgive("401")
    tab.forgive("400")


def test_a_refusal_or_a_return_that_this_tab_did_not_begin_signs_no_one_in(visit, issuer, server):
    tab = visit(signed_in=False)
    issuer.refuses = True
    tab("#with-account").click()
    expect(tab("#sign-in-error")).to_contain_text("Giriş yapılamadı")

    code = next(iter(issuer.codes))
    tab.page.goto(f"{server.base_url}/?code={code}&state={issuer.visits[0]['state']}")
    expect(tab("#sign-in-error")).to_contain_text("Giriş yapılamadı")
    assert code in issuer.codes


def test_an_issuer_that_is_down_as_the_server_starts_signs_no_one_out(
    visit, issuer, serve, cable, width
):
    tab = visit(width, base=cable.base, signed_in=False)
    sign_in(tab)
    expire(tab, issuer)
    issuer.is_down = True
    restarted = serve(MORATUS_OIDC_ISSUER=issuer.name, MORATUS_OIDC_CLIENT_ID=issuer.client)
    cable.cut()
    cable.port, cable.is_cut = restarted.base_url.port, False
    tab.page.reload()
    tab.sees("#connection", "Yeniden")
    issuer.is_down = False
    with tab.page.expect_response(f"{issuer.name}/token", timeout=60_000):
        pass
    tab.ask("Table")
    tab.forgive("Failed to load resource")
