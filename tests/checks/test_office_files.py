"""Real Office files, and the same as LibreOffice saves them in other formats, read through the API."""

import mimetypes
import os
from pathlib import Path

import docx
import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from word import converted

FILES = Path(os.environ["MORATUS_TEST_DATA"], "office/files")
WRONG_TYPES = ["text/html", "image/png", "application/pdf", "text/plain; charset=utf-8"]
KIN = [["docx", "doc", "odt", "rtf"], ["xlsx", "xls", "ods"], ["pptx", "odp"]]

# What each file's text must hold.
FACTS = {
    "tracked-changes.docx": [
        "This is a test.",
        "This is a whole paragraph where one word is deleted.",
    ],
    "comments.docx": [
        "This is a test comment. 12df-321a",
        "Yet another comment in the doc. 55yiyi-asd09",
        "\n# Abstract\n",
        "\n# Introduction\n",
    ],
    "form-with-footnote.docx": [
        "VISA APPLICATION FORM",
        "CONSULADO-GERAL EM SAN FRANCISCO",
        "[note 1] testdoc",
        "test phrase",
    ],
    "text-boxes.docx": ["Student falls ill", "within 24 hours", "within 48 hours", "Case closed."],
    "formulas-and-dates.xlsx": [
        "## Products1\n\n| Date | Product | Region | Amount |\n| --- | --- | --- | --- |\n| 2007-04-09 |",
        "4101.5",
        "| | Widgets | Widgets | Widgets | Whatnots |",
        "| **Account #** | **Actuals** | **Budget** | **Variance** |",
    ],
    "tuik-imports.xls": [
        "\nÜlkelere göre ithalat, 2013-2025 (genel ticaret sistemi)\n",
        "\n| Yıl | | Ülke | Toplam | Ocak |",
        "\n| 2024 | | Toplam | 344010273.402 |",
        "\n| | 4 | Almanya | 25598452.307 |",
    ],
    "legacy.doc": [
        "Swimming in the lake",
        "Figure 1: This is a cute duckling",
        "| Food | Calories per portion |",
        "| Berries | Blueberry, Strawberry, Cranberry | 150 |",
        "- Paddle about",
        "3. Use sun cream",
    ],
    "notes.pptx": [
        "## Slide 1: Test Table Slide",
        "A merged with B",
        "Speaker notes: Some notes on the second slide.\n\n## Slide 3",
        "Speaker notes: Final notes on the third slide.",
    ],
    "charts.pptx": [
        "Quarterly Duck Survey",
        "| Freshwater Ducks | Saltwater Ducks |",
        "| 2022 | 175 | 130 |",
        "Quarterly revenue",
        "| Q1 | 10 |\n| Q2 | 20 |\n| Q3 | 30 |",
    ],
    "tables.odt": [
        "# Table with rich cells\n",
        "• A First • A Second • A Third",
        "| Cell 1 | Cell 2 | Cell 3 |",
        "x^2 and H_2O",
    ],
    "ducks.ods": ["\nNumber of freshwater ducks per year\n", "| 2019 | 120 |", "| 2024 | 180 |"],
    "sample.rtf": ["This is a Sample RTF File", "can correctly convert RTF files."],
}


def check(name, text):
    assert [fact for fact in FACTS[name] if fact not in text] == [], name
    match name:
        case "tracked-changes.docx":
            assert text.endswith(FACTS[name][-1]) and "another Test" not in text
        case "text-boxes.docx":
            assert text.count("Student falls ill") == 1
        case "sample.rtf":
            assert text.lstrip("# ").startswith(FACTS[name][0]) and text.endswith(FACTS[name][1])


def test_every_file_has_its_facts_listed():
    others = {file.name for file in FILES.iterdir()} - set(FACTS)
    assert {Path(name).suffix for name in others} <= {".pdf", ".jpg", ".heic"}


def test_each_file_holds_its_facts_under_any_media_type(text_of):
    for name in FACTS:
        right = mimetypes.guess_type(name)[0] or "application/octet-stream"
        check(name, text_of(FILES / name, right))
        start = text_of(FILES / name, right, whole=False)
        for wrong in WRONG_TYPES:
            assert text_of(FILES / name, wrong, whole=False) == start, (name, wrong)


@pytest.mark.parametrize("kin", KIN, ids=lambda kin: kin[0])
def test_the_facts_survive_in_other_formats(text_of, kin, tmp_path):
    for extension in kin:
        names = [name for name in FACTS if name.split(".")[1] in set(kin) - {extension}]
        for name, file in zip(names, converted([FILES / it for it in names], extension, tmp_path)):
            check(name, text_of(file))


def test_raised_and_deleted_digits_stay_apart_in_every_kind_of_text(text_of, tmp_path):
    digits = r"10{\super 3} or {\deleted\revauthdel1 55}{\revised\revauth1 66}"
    note = rf"{{\super\chftn{{\footnote\pard Or {digits}.}}}}"
    source = tmp_path / "digits.rtf"
    source.write_text(rf"{{\rtf1\ansi{{\*\revtbl{{Unknown;}}{{A;}}}}\pard {digits}{note}\par}}")
    lists = docx.Document()
    for text, style in [("a", "List Number"), ("b", "Normal"), ("c", "List Number")]:
        lists.add_paragraph(text, style)
    lists.save(tmp_path / "lists.docx")
    for extension in KIN[0]:
        files = converted([source, tmp_path / "lists.docx"], extension, tmp_path)
        assert [text_of(file) for file in files] == [
            "10^3 or 66[note 1]\n\n[note 1] Or 10^3 or 66.",
            "1. a\n\nb\n\n2. c",
        ], extension


def test_a_cell_reads_the_same_in_every_kind_of_workbook(text_of, tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Year", "Code", "Share", "Day", "Failed"])
    year = CellRichText("2020", TextBlock(InlineFont(vertAlign="superscript"), "1"))
    sheet.append([year, 6420, 0.185, 45323, "=1/0"])
    for cell, code in [("B2", "00000"), ("C2", "0%"), ("D2", "d.m.yy")]:
        sheet[cell].number_format = code
    sheet["C2"].comment = Comment("Estimated", "Ada")
    book.create_sheet("Workings").sheet_state = "hidden"
    book.save(tmp_path / "cells.xlsx")

    assert "| [not calculated: =1/0] |" in text_of(tmp_path / "cells.xlsx")
    for extension in KIN[1]:
        text = text_of(*converted([tmp_path / "cells.xlsx"], extension, tmp_path))
        assert "| 2020^1 | 06420 | 18.5% | 2024-02-01 | #DIV/0! |" in text, extension
        assert "Comment on C2" in text and "Estimated" in text and "## Workings (hidden)" in text


def test_a_locked_or_damaged_file_says_so(text_of, tmp_path):
    whole = (FILES / "legacy.doc").read_bytes()
    locked = bytearray(whole)
    # The flag in Word's header that says that the rest is encrypted.
    locked[whole.index(b"\xec\xa5") + 11] |= 1
    for cause, content in [("password", locked), ("damaged", whole[:2000])]:
        (tmp_path / cause).write_bytes(content)
        error = text_of(tmp_path / cause)
        assert error.startswith("unsupported_content") and cause in error


def test_a_long_table_is_read_within_the_parsers_limits(text_of, tmp_path):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    rows = [["Port", "In", "Out"]] + [[f"Port {n}", n, n / 8] for n in range(1, 200_000)]
    for row in rows:
        sheet.append(row)
    book.save(tmp_path / "long.xlsx")
    (tmp_path / "long.csv").write_text("".join(f"{a};{b};{c}\n" for a, b, c in rows))
    for name in ["long.xlsx", "long.csv"]:
        assert "| Port 9 | 9 | 1.125 |" in text_of(tmp_path / name, whole=False), name
