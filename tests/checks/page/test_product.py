"""Assistants, tokens, functions and branches on the page."""

from playwright.sync_api import expect

SHOP = {
    "title": "Bisiklet Dükkânı",
    "greeting": "Merhaba! <b>Siparişinizi</b> bulabilirim.",
    "functions": [{"name": "find_order"}],
}


def test_a_message_is_edited_answered_again_and_each_version_goes_on(visit, width):
    tab = visit(width)
    tab.ask("Repeat a")
    tab.ask("Repeat b")
    tab.ask("Repeat c")
    second = tab("article").nth(1)
    second.get_by_role("button", name="Mesajı düzenle").click()
    second.locator("textarea").fill("Repeat x")
    tab.audit("editing")
    second.get_by_role("button", name="Gönder").click()
    expect(tab.ended(turns=2)).to_contain_text("Heard Repeat a, Repeat x.")
    second.get_by_role("button", name="Yeniden yanıtla").click()
    expect(second.locator(".arrows")).to_have_text("3 / 3")
    tab.ended(turns=2)
    tab.audit("versions")

    second.get_by_role("button", name="Önceki sürüm").click()
    tab.page.keyboard.press("Enter")
    expect(tab(".question p")).to_have_text(["Repeat a", "Repeat b", "Repeat c"])
    expect(tab.ask("Repeat d")).to_contain_text("Heard Repeat a, Repeat b, Repeat c, Repeat d.")
    tab.page.reload()
    tab.ended(turns=4)
    expect(second.locator(".arrows")).to_have_text("1 / 3")
    second.get_by_role("button", name="Sonraki sürüm").click()
    expect(tab(".question p")).to_have_text(["Repeat a", "Repeat x"])


def test_an_assistant_is_chosen_greets_and_stays_with_its_chat(visit, server, width):
    server.put("/v1/assistants/shop", json=SHOP).raise_for_status()
    server.put("/v1/assistants/default", json={"title": "Genel"}).raise_for_status()
    tab = visit(width)
    expect(tab("#welcome h2")).to_have_text("Genel")
    tab("#assistant").select_option("shop")
    expect(tab("#welcome h2")).to_have_text(SHOP["title"])
    expect(tab("#welcome p")).to_have_text(SHOP["greeting"])
    tab.audit("assistant")
    tab.ask("Item one")
    tab.page.reload()
    tab.ended()
    expect(tab("#assistant")).to_have_value("shop")
    tab("#assistant").select_option("default")
    tab.ask("Item two")
    chat = server.get("/v1/conversations").json()["items"][0]["id"]
    runs = server.get(f"/v1/conversations/{chat}/runs").json()["items"]
    assert [run["assistant"] for run in runs] == ["default", "shop"]


def test_a_bound_token_signs_in_and_its_function_asks_the_user_nothing(visit, server):
    server.put("/v1/assistants/shop", json=SHOP).raise_for_status()
    token = server.post("/v1/tokens", json={"user": "c-42", "assistant": "shop"}).json()["token"]
    tab = visit(390, signed_in=False)
    tab("#key").fill(token)
    tab("#with-key").click()
    expect(tab("#welcome h2")).to_have_text(SHOP["title"])
    expect(tab("#from-template")).to_have_attribute("hidden", "")
    with tab.page.expect_response("**/v1/runs") as started:
        tab.send("Where is my order?")
    expect(tab(".row .label")).to_have_text("Uygulama bekleniyor")
    expect(tab(".approval")).to_have_count(0)
    tab.audit("function")
    route = f"/v1/runs/{started.value.json()['id']}/calls/call_1_1/result"
    server.post(route, json={"content": "Yolda."}, headers={"Moratus-User": "c-42"})
    expect(tab.ended()).to_contain_text("Yolda.")
