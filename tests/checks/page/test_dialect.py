"""The page reads Markdown as the server does, by the cases of `shared/markdown/tests/dialect.rs`."""

import json
from pathlib import Path

CASES = Path(__file__).parents[3] / "shared/markdown/tests/dialect.json"
PAGE = Path(__file__).parents[3] / "functions/api/page"
OUTLINES = """async texts => {
    const {render} = await import("/source/js/markdown/render.js");
    const sources = new Map([1, 2, 3].map(source => [source, {source, url: "https://example.org/"}]));
    const isBlock = node => /^(P|H\\d|UL|OL|BLOCKQUOTE|PRE|DIV|HR)$/.test(node.nodeName);
    const words = nodes => [...nodes].map(word).join("").replaceAll(" {", "{");
    const word = node => {
        const inside = words(node.childNodes);
        if (node.className === "citation") return `{${inside}}`;
        const tag = {STRONG: "b", EM: "i", S: "s"}[node.nodeName];
        if (tag) return `<${tag}>${inside}</${tag}>`.replace(/^<i><b>(.*)<.b><.i>$/, "<b><i>$1</i></b>");
        const link = `<${node.href}|${inside}>`;
        return {"#text": node.data, BR: "⏎", CODE: `\\`${inside}\\``, A: link}[node.nodeName] ?? inside;
    };
    const marker = item => {
        const {value} = item;
        return {
            none: "",
            decimal: `${value}. `,
            "lower-alpha": `${(value + 9).toString(36)}. `,
            "upper-alpha": `${(value + 9).toString(36).toUpperCase()}. `,
            "lower-roman": `${"i".repeat(value)}. `,
        }[getComputedStyle(item).listStyleType] ?? "• ";
    };
    const outline = parent => {
        const own = words([...parent.childNodes].filter(node => !isBlock(node)));
        return [...(own ? [own] : []), ...[...parent.children].filter(isBlock).flatMap(lines)];
    };
    const lines = block => {
        const row = row => `|${[...row.cells].map(cell => `${words(cell.childNodes)}|`).join("")}`;
        const item = item => outline(item).map((line, index) => (index ? "  " : marker(item)) + line);
        switch (block.nodeName) {
            case "P": return words(block.childNodes);
            case "UL": case "OL": return [...block.children].flatMap(item);
            case "BLOCKQUOTE": return outline(block).map(line => `> ${line}`);
            case "PRE": return "```" + block.textContent.trimEnd() + "```";
            case "DIV": return [...block.querySelectorAll("tr")].map(row);
            case "HR": return "---";
            default: return `# ${words(block.childNodes)}`;
        }
    };
    const view = document.body.appendChild(document.createElement("div"));
    view.className = "markdown";
    return texts.map(text => {
        view.replaceChildren(...render(text, sources));
        return outline(view).join("\\n");
    });
}"""


def test_each_case_is_shown_as_in_a_document(visit):
    groups = json.loads(CASES.read_text())
    groups["documents only"] = [("10<sup>6</sup> and $$a/b$$",) * 2]
    cases = dict(case for group in groups.values() for case in group)
    page = visit().page
    page.route(
        "**/source/**",
        lambda route: route.fulfill(path=PAGE / route.request.url.split("/source/")[1]),
    )
    assert dict(zip(cases, page.evaluate(OUTLINES, list(cases)), strict=True)) == cases


def test_a_footnote_of_the_model_s_own_is_shown_and_is_no_source(visit):
    turn = visit().ask("Item one\n\nIt is 412[^a] or 9[^7].\n\n[^a]: At 3~5 m\n[^7]: 810")
    assert turn.locator(".markdown p").all_inner_texts()[1:] == [
        "It is 412[a] or 9[7].",
        "[a] At 3~5 m",
        "[7] 810",
    ]
    assert turn.locator(".markdown a").count() == 0
