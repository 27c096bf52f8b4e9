"""Documents in other people's templates, and what must not come along."""

import io
import os
import re
import subprocess
import zipfile
from pathlib import Path

import docx
import pptx
import pytest
import word
from documents import board_paper, chat_with_sources, create
from lxml import etree
from pptx.dml.color import RGBColor
from reading import upload
from test_page_limit import Author

FOLDER = Path(os.environ["MORATUS_TEST_DATA"], "office/templates")
TEMPLATES = sorted([*FOLDER.glob("*.docx"), *FOLDER.glob("*.pptx")])
RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


@pytest.fixture
def make(serve, mock_settings, tmp_path):
    client = serve()
    chat = chat_with_sources(client, mock_settings["MORATUS_SEARCH_URL"])

    def make(template, **arguments):
        if template:
            arguments["template"] = upload(client, template.name, template.read_bytes())
        return create(client, tmp_path, chat, **arguments)

    return make


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def found(parts, pattern, query):
    trees = (etree.fromstring(xml) for name, xml in parts.items() if re.fullmatch(pattern, name))
    return [it for tree in trees for it in tree.xpath(query)]


def paragraphs(parts, pattern):
    texts = (
        "".join(it.xpath(".//*[local-name()='t']/text()"))
        for it in found(parts, pattern, "//*[local-name()='p']")
    )
    return {text.strip() for text in texts}


def pictures(parts, holders):
    targets = found(parts, rf".*_rels/({holders})\d+\.xml\.rels", "//@Target")
    names = {
        Path(it).name for it in targets if "media/" in it and not it.endswith((".svg", ".wdp"))
    }
    return {content for name, content in parts.items() if Path(name).name in names}


@pytest.mark.parametrize("template", TEMPLATES, ids=lambda it: it.name)
def test_a_template_gives_its_look_and_none_of_its_sample(make, template):
    is_word = template.suffix == ".docx"
    made = make(template, **board_paper("rapor" if is_word else "sunum"))
    assert made.error is None
    word.validate(made.path)
    theirs, ours = parts(template), parts(made.path)

    accents = r"\w+/theme/theme1.xml", "//*[starts-with(local-name(), 'accent')]/*/@val"
    assert found(ours, *accents)[:6] == found(theirs, *accents)[:6]
    assert found(theirs, *accents)[0].lower() in made.preview.lower()
    assert "accent1" in found(ours, r".*/chart\d+.xml", "//*[local-name()='schemeClr']/@val")
    holders = "header|footer" if is_word else "slideMaster|slideLayout"
    assert pictures(ours, holders) <= pictures(theirs, holders)
    assert bool(pictures(ours, holders)) == bool(pictures(theirs, holders))
    body = r"word/(document|footnotes).xml|ppt/(slides|notesSlides)/\w+.xml"
    sample = {it for it in paragraphs(theirs, body) if len(it) > 12}
    assert not sample & paragraphs(ours, r".*\.xml") - paragraphs(theirs, r"ppt/slide[LM].*\.xml")

    if is_word:
        before, after = docx.Document(template), docx.Document(made.path)
        assert {it.style_id for it in before.styles} <= {it.style_id for it in after.styles}
        assert before.styles["Heading 1"].style_id == after.styles["Heading 1"].style_id
        assert after.sections[0].page_width in {it.page_width for it in before.sections}
    else:
        before, after = pptx.Presentation(template), pptx.Presentation(made.path)
        layouts = {it.name for master in before.slide_masters for it in master.slide_layouts}
        assert {it.slide_layout.name for it in after.slides} <= layouts
        assert (after.slide_width, after.slide_height) == (before.slide_width, before.slide_height)
        assert sum(it.has_notes_slide for it in after.slides) > 3


def test_a_pdf_takes_the_logo_and_a_workbook_the_colours(make):
    template = FOLDER / "unhcr.docx"
    pdf = make(template, title="Özet", markdown="## Başlık\n\nMetin.", format="pdf").path
    assert " image " in subprocess.check_output(["pdfimages", "-list", pdf], text=True)
    accent = found(parts(template), "word/theme/theme1.xml", "//*[local-name()='accent1']/*/@val")
    book = make(template, **board_paper("tablo")).path
    assert accent[0].upper().encode() in parts(book)["xl/styles.xml"]


def test_words_are_light_where_the_master_s_are(make, tmp_path):
    deck = pptx.Presentation()
    for colour in deck.slide_master.element.xpath("p:txStyles//a:schemeClr"):
        colour.set("val", "bg1")
    deck.slide_master.background.fill.solid()
    deck.slide_master.background.fill.fore_color.rgb = RGBColor(0x10, 0x20, 0x40)
    deck.save(tmp_path / "dark.pptx")
    made = parts(make(tmp_path / "dark.pptx", **board_paper("sunum")).path)
    colour = "/*[local-name()='solidFill']/*/@val"
    assert set(found(made, r".*/chart\d+.xml", f"//*[local-name()='defRPr']{colour}")) == {"bg1"}
    cells = "//*[local-name()='tr'][position() > 1]//*[local-name()='rPr']"
    boxes = "//*[local-name()='sp'][*/*/@txBox]//*[local-name()='rPr']"
    for runs in (cells, boxes):
        count = len(found(made, r"ppt/slides/\w+.xml", runs))
        assert count and found(made, r"ppt/slides/\w+.xml", runs + colour) == ["bg1"] * count


def test_a_report_gets_page_numbers_and_the_sample_s_bullets(make, tmp_path):
    docx.Document().save(tmp_path / "bare.docx")
    for markdown, fields in [("Text", []), ("# a\n# b\n# c\n# d", ["PAGE", "NUMPAGES"])]:
        made = parts(make(tmp_path / "bare.docx", title="t", markdown=markdown).path)
        assert found(made, r"word/footer.*\.xml", "//@*[local-name()='instr']") == fields
    made = parts(make(FOLDER / "unhcr.docx", title="t", markdown="- a").path)
    first = "(//*[local-name()='abstractNum'])[last() - 6]/*[local-name()='lvl'][1]"
    assert found(made, "word/numbering.xml", f"{first}/*[local-name()='lvlText']/@*") == ["■"]


def field(instruction, result=""):
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    # Word splits an instruction wherever it was edited.
    pieces = "".join(
        f"<w:r><w:instrText>{it}</w:instrText></w:r>" for it in (instruction[:3], instruction[3:])
    )
    return f"{mark('begin')}{pieces}{mark('separate')}<w:r><w:t>{result}</w:t></w:r>{mark('end')}"


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("Acme GmbH\tQ3 2024 Board Report", "Acme GmbH\tSales Review"),
        ("Acme Holdings: Q3 2024 board report", "Acme Holdings: Sales Review"),
        ("Falcon | Q2 2024 results | EUR thousands", "Falcon"),
        ("Tutarlar bin TL olarak verilmiştir · Gizli", "Gizli"),
        ("Acme plc – Confidential – Q1 2023", "Acme plc – Confidential"),
        ("19 Mayıs Cad. 4 | Eylül 2024", "19 Mayıs Cad. 4"),
        ("Acme\tAs of 30 September 2024", "Acme\t"),
        ("© 2024 Acme AS | Sermaye: 5 milyon TL | Serving millions of homes", None),
    ],
)
def test_an_old_report_s_title_period_and_scale_leave_the_footer(make, tmp_path, theirs, ours):
    report = docx.Document()
    report.add_paragraph("Q3 2024 Board Report", "Title")
    for piece in (theirs[:13], theirs[13:]):
        report.sections[0].footer.paragraphs[0].add_run(piece)
    report.save(tmp_path / "old.docx")
    made = make(tmp_path / "old.docx", title="Sales Review", markdown="Text.")
    assert docx.Document(made.path).sections[0].footer.paragraphs[0].text == (ours or theirs)
    is_left_out = bool(ours) and "Sales Review" not in ours
    assert [it["code"] for it in made.warnings] == ["template_prompt"] * len(made.warnings)
    assert bool(made.warnings) == is_left_out


def test_an_old_deck_s_period_and_scale_leave_the_footer(make, tmp_path):
    deck = pptx.Presentation()
    for holder in (deck.slide_master, *deck.slide_layouts):
        for shape in holder.placeholders:
            if shape.element.xpath(".//p:ph[@type='ftr']"):
                shape.text = "Falcon | Q3 2024 results | EUR thousands"
    deck.save(tmp_path / "old.pptx")
    made = make(tmp_path / "old.pptx", title="t", markdown="## a\n\nb", format="pptx")
    assert "Falcon" in paragraphs(parts(made.path), r"ppt/slides/\w+.xml")
    assert not [it for it in paragraphs(parts(made.path), r"ppt/.*\.xml") if "2024" in it]
    assert {it["code"] for it in made.warnings} == {"template_prompt"}


def test_a_header_s_fields_give_the_current_heading_and_the_new_date(make, tmp_path):
    report = docx.Document()
    header = report.sections[0].header.paragraphs[0]._p
    fields = field('STYLEREF "Heading 1"', "Old chapter") + field('TIME \\@ "d MMMM"', "1 May")
    header.extend(docx.oxml.parse_xml(f"<w:p {docx.oxml.ns.nsdecls('w')}>{fields}</w:p>"))
    report.save(tmp_path / "old.docx")
    cover = {"date": "March 2026"}
    made = make(tmp_path / "old.docx", title="t", markdown="## a\n\nb", cover=cover)
    word.validate(made.path)
    headers = r"word/header.*\.xml"
    assert 'STYLEREF "Heading 1"' in found(parts(made.path), headers, "//@*[local-name()='instr']")
    assert paragraphs(parts(made.path), headers) - {""} == {"March 2026"}


def test_typed_section_numbers_are_not_mixed_with_the_template_s(make, tmp_path):
    report = docx.Document()
    for level in (1, 2):
        numbering = report.styles[f"Heading {level}"].element.pPr.get_or_add_numPr()
        numbering.get_or_add_numId().val = 5
    report.save(tmp_path / "numbered.docx")
    for markdown, unnumbered in [
        ("## Summary\n## 1. Sales\n### Europe\n## 2. Costs", 4),
        ("## Summary\n## Sales\n### Europe\n## Costs", 0),
    ]:
        made = parts(make(tmp_path / "numbered.docx", title="t", markdown=markdown).path)
        assert (
            found(made, "word/document.xml", "//*[local-name()='numId']/@*") == ["0"] * unnumbered
        )


def with_additions(blank, path, holder, before, markup):
    """Every addition holds the word SECRET."""
    saved = io.BytesIO()
    blank.core_properties.author = blank.core_properties.comments = "SECRET"
    blank.save(saved)
    content = parts(saved)
    folder, name = holder.rsplit("/", 1)
    content[holder] = content[holder].replace(before.encode(), (markup + before).encode(), 1)
    links = "".join(
        f'<Relationship Id="{kind}" Type="{RELATIONSHIP}/{kind}" Target="{target}" {mode}/>'
        for kind, target, mode in [
            ("oleObject", "/SECRET.bin", ""),
            ("vbaProject", "/SECRET.bin", ""),
            ("customXml", "/SECRET.xml", ""),
            ("comments", "/SECRET.xml", ""),
            ("image", "http://127.0.0.1:9/SECRET.png", 'TargetMode="External"'),
            ("hyperlink", "file:///SECRET.exe", 'TargetMode="External"'),
            ("attachedTemplate", "http://127.0.0.1:9/SECRET.dotm", 'TargetMode="External"'),
        ]
    )
    empty = b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"></Relationships>'
    content.setdefault(f"{folder}/_rels/{name}.rels", empty)
    content |= {"SECRET.bin": b"SECRET", "SECRET.xml": b"<SECRET/>"}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in content.items():
            archive.writestr(
                name, data.replace(b"</Relationships>", f"{links}</Relationships>".encode())
            )
    return path


def test_nothing_that_runs_fetches_or_was_private_passes(make, tmp_path):
    letter = docx.Document()
    letter.sections[0].header.paragraphs[0].text = "Letterhead"
    letter.add_paragraph("SECRET")
    letter.styles["Strong"].font.hidden = True
    letter.sections[0].header.paragraphs[0].add_run("SECRET", "Strong")
    change = 'w:id="1" w:author="SECRET"'
    markup = (
        field("INCLUDETEXT SECRET.docx", "SECRET")
        + field("DDEAUTO SECRET")
        + field("FILENAME", "SECRET.docx")
        + field("PAGE", "1")
        + '<w:fldSimple w:instr="INCLUDEPICTURE http://127.0.0.1:9/SECRET"/>'
        + f"<w:del {change}><w:r><w:delText>SECRET</w:delText></w:r></w:del>"
        + f"<w:ins {change}><w:r><w:t>Accepted</w:t></w:r></w:ins>"
        + "<w:r><w:rPr><w:vanish/></w:rPr><w:t>SECRET</w:t></w:r><!-- SECRET -->"
        + '<w:bookmarkStart w:id="2" w:name="SECRET"/><w:bookmarkEnd w:id="2"/>'
        + '<w:hyperlink r:id="hyperlink" w:tooltip="SECRET"><w:r><w:t>Site</w:t></w:r></w:hyperlink>'
        + '<w:r><w:object><o:OLEObject ProgID="SECRET" r:id="oleObject"/></w:object></w:r>'
        + '<w:r><w:pict><v:shape alt="SECRET"><v:imagedata r:id="image"/></v:shape></w:pict></w:r>'
    )
    letter = with_additions(letter, tmp_path / "a.dotx", "word/header1.xml", "</w:p>", markup)

    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = slide.notes_slide.notes_text_frame.text = "SECRET"
    slide.element.set("show", "0")
    shape = (
        '<p:sp><p:nvSpPr><p:cNvPr id="{}" {}</p:cNvPr><p:cNvSpPr/><p:nvPr/></p:nvSpPr><p:spPr/></p:sp>'
    ).format
    markup = shape(90, 'name="SECRET" hidden="1">') + shape(
        91, 'name="a"><a:hlinkClick r:id="hyperlink" action="ppaction://program?SECRET"/>'
    )
    master = "ppt/slideMasters/slideMaster1.xml"
    deck = with_additions(deck, tmp_path / "a.potx", master, "</p:spTree>", markup)

    files = [
        make(template, title="Rapor", markdown="## Bölüm\n\nMetin.", format=format).path
        for template, format in [(letter, "docx"), (deck, "pptx")]
    ]
    for file in files:
        content = parts(file)
        assert [name for name, data in content.items() if b"SECRET" in name.encode() + data] == []
        assert "External" not in found(content, r".*\.rels", "//@TargetMode")
        word.validate(file)
    assert "Letterhead1AcceptedSite" in paragraphs(parts(files[0]), r"word/header\d+.xml")


def test_a_file_that_cannot_serve_says_why(make, tmp_path):
    whole = (FOLDER / "unhcr.docx").read_bytes()
    for content, format, cause in [
        (b"Plain text", "docx", "not a Word or PowerPoint file"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "docx", "password"),
        (whole[: len(whole) // 2], "pdf", "damaged"),
        (whole, "pptx", "a deck needs a .pptx"),
    ]:
        (tmp_path / "a.docx").write_bytes(content)
        error = make(tmp_path / "a.docx", title="a", markdown="b", format=format).error
        assert error["code"] == "unsupported_content" and cause in error["message"]


def pages_of(pdf):
    return subprocess.check_output(["pdftotext", "-layout", pdf, "-"], text=True).split("\f")[:-1]


def varied_report(seed):
    """Each section's heading has a word that is found nowhere else."""
    author = Author(seed)
    blocks = [it for it in author.blocks + Author(seed + 63).blocks if "#" not in it]
    text = [
        f"## Z{at:02}z {author.words(1, 5)}\n\n{block}" if at % 6 == 0 else block
        for at, block in enumerate(blocks[: author.random.randint(45, 80)])
    ]
    cover = {"cover": {"subtitle": author.words(3, 9)}} if seed % 3 == 0 else {}
    return {
        "title": author.title,
        "language": author.language,
        "markdown": "\n\n".join(text),
    } | cover


@pytest.mark.parametrize("count", [4, pytest.param(30, marks=pytest.mark.slow)])
def test_pages_and_contents_are_within_one_of_libreoffice_s(make, tmp_path, count):
    templates = [
        None,
        *(FOLDER / f"{it}.docx" for it in ("strategy-unit", "hamburg-university", "unhcr")),
    ]
    made = [make(templates[seed % len(templates)], **varied_report(seed)) for seed in range(count)]
    misses = []
    for ours, pdf in zip(made, word.converted([it.path for it in made], "pdf", tmp_path)):
        pages, content = pages_of(pdf), parts(ours.path)
        listed = [
            it for it in (re.search(r"(Z\d\dz).*?(\d+)$", it) for it in contents(content)) if it
        ]
        assert listed or ours.pages <= 6
        assert not listed or b"updateFields" in content["word/settings.xml"]
        # A heading stands after its entry in the contents.
        real = {
            mark: at for at, it in enumerate(pages, 1) for mark in re.findall(r"Z\d\dZ", it.upper())
        }
        off = [int(it[2]) - real[it[1].upper()] for it in listed]
        misses.append((ours.pages - len(pages), max(off, key=abs, default=0)))
    print("Pages, and the worst of the contents, less LibreOffice's:", misses)
    assert all(abs(it) <= 1 for pair in misses for it in pair), misses


def contents(content):
    entries = found(
        content, "word/document.xml", "//*[local-name()='hyperlink'][@*[local-name()='anchor']]"
    )
    return [" ".join(it.xpath(".//*[local-name()='t']/text()")) for it in entries]


@pytest.mark.parametrize("seeds", [1, pytest.param(10, marks=pytest.mark.slow)])
def test_max_pages_holds_in_a_template(make, tmp_path, seeds):
    """Each file is the longest of its text that was accepted."""
    fullest = []
    for seed in range(seeds):
        for index, template in enumerate(sorted(FOLDER.glob("*.docx"))):
            author, limit = Author(seed * 3 + index), 1 + (seed + index) % 3
            least, most, accepted = 0, len(author.blocks) + 1, None
            while most - least > 1:
                middle = (least + most) // 2
                text = {"title": author.title, "markdown": author.markdown(middle)}
                made = make(template, **text, language=author.language, max_pages=limit)
                assert made.path or made.error["code"] == "too_many_pages"
                least, most = (middle, most) if made.path else (least, middle)
                accepted = made.path or accepted
            fullest.append((accepted, limit))
    pdfs = word.converted([path for path, _ in fullest], "pdf", tmp_path)
    pages = [(len(pages_of(pdf)), limit) for pdf, (_, limit) in zip(pdfs, fullest)]
    assert all(real <= limit for real, limit in pages), pages
