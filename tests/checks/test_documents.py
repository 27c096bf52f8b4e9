"""The four formats, made by the product and read back by other people's libraries."""

import datetime
import json
import re
import subprocess
from pathlib import Path

import docx
import openpyxl
import pptx
import pytest
import word
from documents import call, create

SAMPLES = Path(__file__).parent / "samples"
SUMMARY = (SAMPLES / "ozet.md").read_text()
REPORT = "\n".join(
    (SAMPLES / "bolum.md").read_text().replace("NUMBER", str(number)) for number in range(1, 14)
)


@pytest.fixture
def make(serve, mock_settings, tmp_path):
    client = serve()
    pages = [f"{mock_settings['MORATUS_SEARCH_URL']}/haber/{number}" for number in (1, 2, 3)]
    chat = call(client, "read_webpage", {"urls": pages})["conversation_id"]

    def make(markdown, format, title="Elektrikli araç pazarı", **more):
        options = {"title": title, "markdown": markdown, "format": format, "language": "tr"}
        made = create(client, tmp_path, chat, **options, **more)
        assert made.error is None
        return made.path

    return make


@pytest.mark.parametrize("format", ["docx", "xlsx", "pptx"])
def test_office_files_pass_both_validators(make, format):
    hostile = 'a\0b\fc\vd\ufffe <&"> _x000D_\n\n|=a|\x1b|\n|-|-|\n|@b|😀|'
    for markdown, title in [(SUMMARY, "Özet"), (REPORT, "Rapor"), (hostile, 'ı😀"/\n\f<&>')]:
        word.validate(make(markdown, format, title))


def test_python_docx_reads_the_summary_which_is_one_page(make):
    file = make(SUMMARY, "docx", max_pages=1)
    document = docx.Document(file)
    assert document.core_properties.title == "Elektrikli araç pazarı"
    assert "Öne çıkanlar" in [paragraph.text for paragraph in document.paragraphs]
    assert [cell.text for cell in document.tables[0].rows[1].cells][:2] == ["Togg", "30.093"]
    assert word.rendered_text(file).count("\f") == 1


def test_openpyxl_reads_typed_cells(make):
    book = openpyxl.load_workbook(make(SUMMARY, "xlsx"))
    sheet = book["Markalar"]
    date = datetime.datetime.fromisoformat("2024-12-01")
    assert [cell.value for cell in sheet[4]] == ["Diğer", 63688, 0.604, 1234.5, date, "=1+1"]
    assert (sheet["F2"].value, sheet["F4"].data_type) == ("00123", "s")
    assert sheet.freeze_panes and (sheet.auto_filter.ref or sheet.tables)
    assert "Elektrikli araç haberi 2" in [cell for row in book["Kaynaklar"].values for cell in row]


def test_python_pptx_reads_titles_tables_and_charts(make):
    slides = pptx.Presentation(make(SUMMARY, "pptx")).slides
    assert {"Elektrikli araç pazarı", "Öne çıkanlar", "Markalar"} <= {
        slide.shapes.title.text for slide in slides
    }
    shapes = [shape for slide in slides for shape in slide.shapes]
    [chart] = [shape.chart for shape in shapes if getattr(shape, "has_chart", False)]
    [table] = [shape.table for shape in shapes if getattr(shape, "has_table", False)]
    assert chart.plots[0].series[0].values == (2800, 7700, 65600, 105315)
    assert table.cell(1, 1).text == "30.093"


def test_the_pdf_has_embedded_fonts_and_selectable_text(make):
    file = make(SUMMARY, "pdf", max_pages=1)
    text = subprocess.check_output(["pdftotext", file, "-"], text=True)
    assert "İstanbul, İzmir ve Iğdır" in text and text.count("\f") == 1
    fonts = subprocess.check_output(["pdffonts", file], text=True).splitlines()[2:]
    assert fonts and all(font.split()[-5] == "yes" for font in fonts)


@pytest.mark.parametrize("format", ["docx", "pdf", "pptx"])
def test_a_pie_of_rounded_percentages_prints_them_and_not_their_shares(serve, tmp_path, format):
    series = [{"name": "Share (%)", "values": [49, 40, 9]}]
    pie = json.dumps({"type": "pie", "labels": ["a", "b", "c"], "series": series})
    options = {"title": "t", "format": format, "language": "en"}
    file = create(serve(), tmp_path, markdown=f"```chart\n{pie}\n```", **options).path
    if format != "pdf":
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--convert-to", "pdf", "--outdir", tmp_path, file]
        subprocess.run(command, check=True, capture_output=True)
    text = subprocess.check_output(["pdftotext", file.with_suffix(".pdf"), "-"], text=True)
    assert set(re.findall(r"\d+%", text)) == {"49%", "40%", "9%"}
