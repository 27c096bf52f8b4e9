"""Real files, attached to a question: what the model is sent, and what SQL makes of their tables."""

import base64
import csv
import io
import json
import os
import re
from pathlib import Path

import httpx
import openpyxl
import pandas
import pytest
from PIL import Image, ImageChops, ImageOps, ImageStat
from reading import call_tool, finish, upload
from test_office_files import FACTS, check
from word import converted

DATA = Path(os.environ["MORATUS_TEST_DATA"])
FILES = DATA / "office/files"


class Chat:
    """A question with one file, and what its model was sent."""

    def __init__(self, client, mock, name, content):
        self.client, self.file = client, upload(client, name, content)
        run = finish(client, input="Look", attachments=[self.file])
        assert [item.get("state") for item in run["items"]] == ["done", None], run
        self.id = run["conversation_id"]
        sent = json.loads(httpx.get(f"{mock}/requests", trust_env=False).json()[-1]["body"])
        [result] = [it["content"] for it in sent["messages"] if it["role"] == "tool"]
        self.page, parts = json.loads(result)["pages"][0], sent["messages"][-1]["content"]
        urls = [
            it["image_url"]["url"] for it in parts if isinstance(it, dict) and "image_url" in it
        ]
        self.images = [Image.open(io.BytesIO(base64.b64decode(it.split(",")[1]))) for it in urls]

    def text(self):
        page, text = self.page, self.page["text"]
        while page["next_offset"]:
            more = {"file_id": self.file, "offset": page["next_offset"]}
            [page] = call_tool(self.client, self.id, "read_file", more)[1]["pages"]
            text += page["text"][page.get("repeated_chars", 0) :]
        return text

    def rows(self, sql):
        result = call_tool(self.client, self.id, "query_table", {"source": 1, "sql": sql})[1]
        assert "error" not in result, result["error"]
        return result["rows"]


@pytest.fixture
def attach(serve, mock_settings):
    client, mock = serve(), mock_settings["MORATUS_MODEL_URL"].removesuffix("/v1")
    return lambda file: Chat(client, mock, file.name, file.read_bytes())


def test_each_office_file_gives_the_model_its_facts(attach):
    for name in FACTS:
        check(name, attach(FILES / name).text())


def test_each_pdf_gives_its_facts_and_its_table_adds_up(attach):
    checks = attach(DATA / "pdf/nics-background-checks-2015-11.pdf")
    total = checks.page["tables"][0]["columns"][-1]["name"]
    assert "2,236,457" in checks.page["text"]
    assert checks.rows(f'SELECT count(*), sum("{total}") FROM t1') == [[55, 2236457]]

    payments = attach(DATA / "pdf/senate-expenditures.pdf").page["text"]
    assert re.search(
        r"CITIBANK - TRAVEL CBA CARD \| 03/04/2019 \| 03/06/2019 \|.*\d\.\d\d \|", payments
    )
    register = " ".join(
        re.findall(r"\w+", attach(DATA / "pdf/federal-register-2020-17221.pdf").text())
    )
    assert "Send your comments to an address listed under the ADDRESSES section" in register

    # The table of fifteen pages is one, with a row for each line that starts with a date.
    notices = attach(DATA / "pdf/WARN-Report-for-7-1-2015-to-03-25-2016.pdf")
    counts = [int(it) for it in re.findall(r"(?m)^\| \d\d/.*\| (\d+) \| [^|]*\|$", notices.text())]
    assert len(counts) > 600
    assert notices.rows('SELECT count("No. Of"), sum("No. Of") FROM t1') == [
        [len(counts), sum(counts)]
    ]


def test_photos_are_upright_and_a_scan_is_a_picture(attach, tmp_path):
    [waterfall] = attach(FILES / "exif-rotated.jpg").images
    upright = ImageOps.exif_transpose(Image.open(FILES / "exif-rotated.jpg"))
    assert max(ImageStat.Stat(ImageChops.difference(waterfall, upright)).mean) < 5
    [arrow] = attach(FILES / "arrow.heic").images
    [letter] = attach(FILES / "scanned-letter.pdf").images
    assert (waterfall.size, arrow.size) == ((1800, 1200), (1500, 2000))
    assert max(letter.size) == 1700 and ImageStat.Stat(letter.convert("L")).stddev[0] > 20
    for name, image in {"waterfall": waterfall, "arrow": arrow, "letter": letter}.items():
        assert image.format == "JPEG" and not image.getexif()
        image.save(Path(os.environ.get("MORATUS_SCREENSHOTS", tmp_path), f"{name}.png"))


def test_a_real_workbook_s_years_and_totals_are_understood(attach):
    imports = attach(FILES / "tuik-imports.xls")
    names = [column["name"] for column in imports.page["tables"][0]["columns"]]
    year, country, total = (
        next(it for it in names if it.startswith(start)) for start in ("Yıl", "Ülke", "Toplam")
    )
    [[germany]] = imports.rows(
        f"""SELECT "{total}" FROM t1 WHERE "{year}" = 2013 AND "{country}" = 'ALMANYA'"""
    )
    [[all_countries]] = imports.rows(f'SELECT sum("{total}") FROM t1 WHERE "{year}" = 2024')
    assert (germany, all_countries) == (25598452.307, pytest.approx(344010273.402))


def test_tables_as_people_save_them_give_pandas_s_sums(attach, tmp_path):
    cities = ["İzmir", "Iğdır", "Şanlıurfa", "Çorum"]
    rows = [
        (
            cities[n * n % 7 % 4],
            f"2024-{n % 12 + 1:02}-{n % 28 + 1:02}",
            n * 7919 % 500_000 / 100 - 300,
        )
        for n in range(400)
    ]
    clean = pandas.DataFrame(rows, columns=["İl", "Tarih", "Tutar"])
    clean.to_csv(tmp_path / "clean.csv", index=False, float_format="%.2f")
    clean.to_csv(tmp_path / "tabs.txt", index=False, sep="\t", encoding="utf-16")
    clean.to_html(tmp_path / "export.xls", index=False)

    def turkish(amount):
        return f"{amount:,.2f} TL".translate(str.maketrans(",.", ".,"))

    with (tmp_path / "excel.csv").open("w", encoding="cp1254", newline="") as file:
        lines = [["Satış raporu", "", ""], [], ["İl", "Tarih", "Tutar"]]
        for n, (city, day, amount) in enumerate(rows):
            lines += [[city + " " * (n % 2), ".".join(day.split("-")[::-1]), turkish(amount)]] + [
                ["", "", ""]
            ] * (n % 50 == 0)
        csv.writer(file, delimiter=";").writerows(
            [*lines, ["TOPLAM", "", turkish(clean["Tutar"].sum())]]
        )

    sheet = openpyxl.Workbook().active
    sheet.append(["Sales, 2024"])
    sheet.merge_cells("A1:C1")
    sheet.append([])
    sheet.append(["İl", "Tarih", "Tutar"])
    for n, (city, day, amount) in enumerate(rows):
        sheet.append([city, pandas.Timestamp(day), f"{amount:.2f}" if n % 9 == 0 else amount])
        sheet.cell(sheet.max_row, 3).number_format = '"$"#,##0.00;("$"#,##0.00)'
    sheet.append([None, None, "=SUM(C4:C403)"])
    sheet.parent.save(tmp_path / "typed.xlsx")
    saved = [converted([tmp_path / "typed.xlsx"], it, tmp_path)[0] for it in ("xlsx", "xls", "ods")]

    spring = clean[clean["Tarih"] < "2024-06-01"].groupby("İl")["Tutar"].sum()
    for file in [
        *(tmp_path / it for it in ("clean.csv", "tabs.txt", "export.xls", "excel.csv")),
        *saved,
    ]:
        chat = attach(file)
        sums = dict(
            chat.rows("SELECT İl, sum(Tutar) FROM t1 WHERE Tarih < '2024-06-01' GROUP BY 1")
        )
        assert sums == pytest.approx(spring.to_dict(), abs=0.005), file
        assert chat.rows("SELECT sum(Tutar) FROM t1") == [
            [pytest.approx(clean["Tutar"].sum(), abs=0.005)]
        ], file


def test_calculate_gives_the_answers_of_tat_qa_s_derivations(serve):
    excerpts = json.loads((DATA / "tatqa/tatqa_dataset_dev.json").read_text())
    questions = [
        it
        for excerpt in excerpts
        for it in excerpt["questions"]
        if it["answer_type"] == "arithmetic"
    ]
    plain = [it for it in questions if not re.search("[A-Za-z]", it["derivation"])]
    client, wrong = serve(), []
    for start in range(0, len(plain), 100):
        part = plain[start : start + 100]
        formulas = [{"label": it["uid"], "formula": it["derivation"]} for it in part]
        for question, result in zip(
            part, call_tool(client, None, "calculate", {"formulas": formulas})[1]["values"]
        ):
            scales = [1, 100] if question["scale"] == "percent" else [1]
            if not any(
                abs(result.get("value", 1e99) * scale - question["answer"]) < 0.00501
                for scale in scales
            ):
                wrong.append((question["derivation"], question["answer"], result))
    print(f"{len(plain) - len(wrong)} of {len(plain)}", wrong)
    # A spreadsheet reads `(71)` as 71.
    assert (
        len(plain) > 700
        and len(wrong) <= 2
        and all(re.search(r"\([\d,.]+\)", it[0]) for it in wrong)
    )
