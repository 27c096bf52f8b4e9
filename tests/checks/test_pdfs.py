"""Real PDFs, read through the API."""

import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

from reading import call_tool, read

DATA = Path(os.environ["MORATUS_TEST_DATA"])


def words(text):
    return Counter(re.findall(r"\w+", text.lower()))


def poppler(file, *options):
    return subprocess.check_output(["pdftotext", "-q", *options, file, "-"], text=True)


def rows(text):
    lines = [line for line in text.splitlines() if line.startswith("|") and "---" not in line]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def test_tables_score_at_least_0_97_and_the_words_are_kept(text_of, tmp_path):
    files = sorted((DATA / "icdar2013").glob("*.pdf"))
    texts = {file.stem: text_of(file) for file in files}
    (tmp_path / "texts.json").write_text(json.dumps(texts))
    scorer = [DATA.parent / "score-tables", DATA / "icdar2013", tmp_path / "texts.json"]
    scores = subprocess.check_output(scorer, text=True)

    theirs = {file.stem: words(poppler(file)) for file in files}
    kept = {name: (all & words(texts[name])).total() / all.total() for name, all in theirs.items()}
    print(scores, f"the least share of words: {min(kept.values()):.3f}")
    assert len(texts) == 34 and float(re.findall(r"F1 (\S+)", scores)[0]) >= 0.97
    assert {name: share for name, share in kept.items() if share < 0.97} == {}


def test_each_row_of_25_narrow_columns_adds_up(text_of):
    groups, names, *states, totals = rows(
        text_of(DATA / "pdf/nics-background-checks-2015-11.pdf", "text/html")
    )
    assert (groups[7], names[7], totals[-1]) == ("Pre-Pawn", "**Handgun**", "2,236,457")
    figures = [[int(re.sub(r"[, ]", "", cell) or 0) for cell in row[1:]] for row in states]
    assert len(figures) == 55 and all(sum(row[:-1]) == row[-1] for row in figures)
    assert [f"{sum(column):,}" for column in zip(*figures)] == totals[1:]


def test_the_figure_check_defends_the_true_total(linked):
    file = DATA / "pdf/nics-background-checks-2015-11.pdf"
    chat, _ = read(linked.client, urls=[linked.link(file, "application/pdf")])

    def warnings(total):
        brief = {"title": "Checks", "markdown": f"There were {total} checks.[^1]"}
        _, result = call_tool(linked.client, chat, "create_document", brief)
        return [warning["code"] for warning in result.get("warnings", [])]

    assert (warnings("2,236,457"), warnings("52,236,457")) == ([], ["unsupported_figure"])


def test_a_pdf_is_read_after_a_script_s_stray_output(text_of, tmp_path):
    file = DATA / "pdf/senate-expenditures.pdf"
    (tmp_path / "late.pdf").write_bytes(b"<b>Warning</b>: line 3\n" + file.read_bytes())
    assert text_of(tmp_path / "late.pdf", "text/html") == text_of(file)


def test_a_turned_page_has_each_payee_with_its_dates_and_amount(text_of):
    file = DATA / "pdf/senate-expenditures.pdf"
    _, _, *payments = rows(text_of(file))
    assert [row[-1] for row in payments] == re.findall(r"[\d,]+\.\d\d\b", poppler(file, "-layout"))
    assert all(row[2] for row in payments)
    assert payments[10][:5] == [
        "DHAW20190001",
        "05/03/2019",
        "CITIBANK - TRAVEL CBA CARD",
        "03/04/2019",
        "03/06/2019",
    ]


def test_each_of_three_columns_is_read_to_its_end(text_of):
    file = DATA / "pdf/federal-register-2020-17221.pdf"
    ours = " ".join(re.findall(r"\w+", text_of(file)))
    # This file is drawn in reading order, which the reader does not rely on.
    # Its printer's marks are white on white, and so are left out.
    drawn = re.sub(r"(?m)-\n(?=[a-z])|^VerDate(?s:.*?)^PROPOSALS", "", poppler(file, "-raw"))
    drawn = re.findall(r"\w+", drawn)
    stretches = [" ".join(drawn[start : start + 25]) for start in range(0, len(drawn), 25)]
    assert sum(stretch in ours for stretch in stretches) > 0.9 * len(stretches)
    assert "Send your comments to an address listed under the ADDRESSES section" in ours
    assert "following methods Federal eRulemaking Portal" in ours


def test_later_pages_of_a_table_have_its_column_names(text_of):
    text = text_of(DATA / "pdf/WARN-Report-for-7-1-2015-to-03-25-2016.pdf")
    pages = [rows(page) for page in text.split("[Page ")[1:]]
    assert [page[0][0] for page in pages] == ["Notice Date"] * 15 + ["Summary by Month"]
    assert pages[1][:2] == [
        ["Notice Date", "Effective", "Received", "Company", "City", "No. Of", "Layoff/Closure"],
        [
            "07/17/2015",
            "09/18/2015",
            "07/21/2015",
            "Boeing Company",
            "Huntington Beach",
            "65",
            "Layoff Unknown at this time",
        ],
    ]


def test_thirty_pages_of_dense_tables_are_read_whole(text_of, tmp_path):
    page = DATA / "pdf/nics-background-checks-2015-11.pdf"
    subprocess.run(["pdfunite", *[page] * 30, tmp_path / "long.pdf"], check=True)
    assert text_of(tmp_path / "long.pdf").count("| 2,236,457 |") == 30


def test_a_scan_is_refused_by_name(text_of):
    refusal = text_of(DATA / "office/files/scanned-letter.pdf")
    assert refusal.startswith("no_text") and "scanned" in refusal
