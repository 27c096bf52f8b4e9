"""Every example of the Markdown specifications, in every format."""

import html
import json
import os
import re
import subprocess
import unicodedata
import zipfile
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
import word

SPECS = Path(os.environ["MORATUS_TEST_DATA"], "markdown-spec")
EXAMPLES = [
    example for file in sorted(SPECS.glob("*.json")) for example in json.loads(file.read_text())
]
# The specifications share most of their examples.
DISTINCT = list({example["markdown"]: example for example in EXAMPLES}.values())

# Where the dialect sees an item or emphasis, and the specification prints its marks.
MEANT = {
    "> foo\n    - bar\n": "foo bar",
    "- a\n - b\n  - c\n   - d\n    - e\n": "a b c d e",
    "1. a\n\n  2. b\n\n    3. c\n": "a b c",
    "*$*alpha.\n\n*£*bravo.\n\n*€*charlie.\n\n*𞋿*delta.\n": "$alpha. £bravo. €charlie. 𞋿delta.",
    'a**"foo"**\n': 'a"foo"',
    # It is a comment since CommonMark 0.31, and those are never printed.
    "foo <!-- not a comment -- two hyphens -->\n": "foo",
}


class VisibleText(HTMLParser):
    """Leaves out the numbers and back-links that a renderer adds to footnotes."""

    def __init__(self, page):
        super().__init__()
        self.text, self.in_generated = "", False
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.in_generated |= tag == "a" and dict(attributes).get("href", "").startswith("#fn")

    def handle_endtag(self, tag):
        self.in_generated &= tag != "a"

    def handle_data(self, data):
        self.text += "" if self.in_generated else data


def write(binaries, folder, format, texts):
    sources = [folder / f"{index}.md" for index in range(len(texts))]
    for source, text in zip(sources, texts):
        source.write_bytes(text.encode())
    lines = subprocess.check_output([binaries / "testkit", "write", format, *sources]).splitlines()
    outcomes = [json.loads(line) for line in lines]
    assert [text for text, outcome in zip(texts, outcomes, strict=True) if outcome["error"]] == []
    return [source.with_suffix(f".{format}") for source in sources], outcomes


def parts(file):
    """Fails unless every XML part is well-formed."""
    with zipfile.ZipFile(file) as package:
        names = [name for name in package.namelist() if name.endswith((".xml", ".rels"))]
        return {name: ElementTree.fromstring(package.read(name)) for name in names}


def word_text(file):
    found = parts(file)
    return "".join(
        "".join(found[f"word/{name}.xml"].itertext()) for name in ("document", "footnotes")
    )


def pdf_text(file):
    read = subprocess.run(["pdftotext", "-raw", file, "-"], capture_output=True, check=True)
    assert read.stderr == b""
    return read.stdout.decode()


def keeps(shown, expected):
    """Whether all of the expected characters are there, in order. Raw HTML is shown as typed, so
    there may be more, and its entities may be spelled out."""

    def characters(text):
        return iter(re.sub(r"\s", "", unicodedata.normalize("NFC", text)))

    def holds(text):
        rest = characters(text)
        return all(character in rest for character in characters(expected))

    return holds(shown) or holds(html.unescape(shown))


@pytest.mark.slow
@pytest.mark.parametrize("format", ["docx", "pdf", "xlsx", "pptx"])
def test_every_example_is_well_formed_and_keeps_its_text(binaries, tmp_path, format):
    assert len(EXAMPLES) == 1356
    files, outcomes = write(binaries, tmp_path, format, [each["markdown"] for each in DISTINCT])
    read = {"docx": word_text, "pdf": pdf_text}.get(format)
    lost = []
    for example, file, outcome in zip(DISTINCT, files, outcomes):
        expected = MEANT.get(example["markdown"]) or VisibleText(example["html"]).text
        if "missing_glyph" in outcome["warnings"]:
            print("no font has some of", repr(expected))
            expected = "".join(character for character in expected if ord(character) < 0x500)
        if read is None:
            assert "[Content_Types].xml" in parts(file)
        elif not keeps(read(file), expected):
            lost.append((example["markdown"], read(file)))
    assert lost == []


@pytest.mark.slow
@pytest.mark.parametrize("format", ["docx", "xlsx", "pptx"])
def test_the_examples_together_pass_the_validators(binaries, tmp_path, format):
    # An example may leave a fence or an HTML block open, which the end of a quote closes.
    quoted = ("> " + each["markdown"].replace("\n", "\n> ") for each in DISTINCT)
    closed = [each["markdown"] for each in DISTINCT if not re.search("```|~~~|<", each["markdown"])]
    files, _ = write(binaries, tmp_path, format, ["\n\n".join(quoted), "\n\n".join(closed)])
    for file in files:
        word.validate(file)
