"""A Word file accepted with `max_pages` 1 is one page in LibreOffice, and little room is wasted."""

import bisect
import functools
import json
import random
import re
import subprocess

import docx
import pytest
from documents import create
from word import converted

SEEDS = range(30)
LAST_WORD = "Fin."
WORDS = {
    "tr": "elektrikli araç pazarı bu yıl ve şarj ağı büyüdü İstanbul'da satışların %46 değerlendirildiğinde "
    "ile için güçlü yatırım 1.823.000 TL Iğdır sürdürülebilirlik üretim ışık bir çeyrekte (tahmini)",
    "en": "the market for electric vehicles grew of and in a year-on-year infrastructure $1.2M "
    "WARNING maximum, little fill manufacturers' demand 2024–2025 supply to is “quoted” — margin",
    "de": "der Markt für Elektrofahrzeuge wuchs und die Ladeinfrastruktur im Jahr größer "
    "Kraftfahrzeugsteuerbefreiung über 12,5 % Zulassungszahlen Förderung mit E-Mobilität",
    "ru": "рынок электромобилей вырос и в на зарядная инфраструктура продажи за год широко",
}
LANGUAGES = ["tr", "en-US", "tr", "de", "en-GB", "tr", "ru"]


class Author:
    """Writes the same Markdown for the same seed. Each leans to its own kinds of block."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.language = LANGUAGES[seed % len(LANGUAGES)]
        self.vocabulary = WORDS[self.language[:2]].split()
        self.title = self.words(2, 11)
        kinds = [self.prose, self.section, self.items, self.table, self.quote, self.code]
        kinds += [self.chart, self.cited, self.marked]
        weights = [8 if index == seed % len(kinds) else 1 for index in range(len(kinds))]
        self.blocks = [kind() for kind in self.random.choices(kinds, weights, k=40)]
        self.ending = self.words(1000, 1000).split()

    def markdown(self, blocks, words=0):
        return "\n\n".join([*self.blocks[:blocks], " ".join([*self.ending[:words], LAST_WORD])])

    def words(self, least, most):
        return " ".join(self.random.choices(self.vocabulary, k=self.random.randint(least, most)))

    def several(self, least, most):
        return range(self.random.randint(least, most))

    def prose(self):
        return f"{self.words(5, 60)} **{self.words(1, 8)}** *{self.words(1, 30)}*."

    def section(self):
        rule = self.random.choice(["", "", "---\n\n"])
        return f"{rule}{'#' * self.random.randint(1, 5)} {self.words(1, 12)}\n\n{self.words(5, 40)}"

    def items(self):
        marker = self.random.choice(["- ", "1. ", "- [x] "])
        nested = ["", "", f"\n    - {self.words(2, 25)}"]
        items = (self.words(2, 30) + self.random.choice(nested) for _ in self.several(2, 6))
        return f"{self.words(3, 9)}:\n\n" + "\n".join(marker + item for item in items)

    def table(self):
        lengths = [self.random.choice([1, 1, 3, 12]) for _ in self.several(2, 7)]
        rows = ["|".join(self.words(1, most) for most in lengths) for _ in self.several(2, 8)]
        rows.insert(1, "|".join("-" for _ in lengths))
        return "\n".join(f"|{row}|" for row in rows)

    def quote(self):
        return f"> {self.words(5, 50)}\n>\n> {self.words(2, 20)}"

    def code(self):
        lines = ("    " * self.random.randint(0, 2) + self.words(1, 14) for _ in self.several(1, 9))
        return "\n".join(["```", *lines, "```"])

    def chart(self):
        series = [{"name": self.words(1, 2), "values": self.random.sample(range(1, 900), 4)}]
        kind, labels = self.random.choice(["bar", "line", "pie"]), [2022, 2023, 2024, 2025]
        chart = {"type": kind, "title": self.words(2, 5), "labels": labels, "series": series}
        return f"```chart\n{json.dumps(chart)}\n```"

    def cited(self):
        name = f"n{self.random.getrandbits(32)}"
        address = f"https://example.org/{name}" + "/annual-report" * self.random.randint(0, 6)
        text = f"{self.words(5, 40)}[^{name}] {self.words(1, 20)}[^{name}]"
        return f"{text}\n\n[^{name}]: {self.words(3, 20)} {address}"

    def marked(self):
        link = f"[{self.words(1, 4)}](https://example.org/)"
        return f"✓ {self.words(3, 30)} `{self.words(1, 4)}` → {link}<br>{self.words(3, 20)}"


def fullest_and_shorter(client, folder, author):
    """The file that one more word would have refused, and one with fewer blocks."""

    @functools.cache
    def attempt(blocks, words=0):
        markdown = author.markdown(blocks, words)
        arguments = {"title": author.title, "language": author.language, "markdown": markdown}
        return create(client, folder, format="docx", max_pages=1, **arguments)

    def most(count, created):
        return bisect.bisect(range(count), False, key=lambda n: created(n).path is None) - 1

    blocks = most(len(author.blocks), attempt)
    words = most(len(author.ending), lambda words: attempt(blocks, words))
    assert attempt(blocks, words + 1).error["code"] == "too_many_pages"
    return attempt(blocks, words).path, attempt(blocks * author.random.randint(6, 9) // 10).path


def render(paths, folder):
    """Where each word is, for each file."""
    pdfs = converted(paths, "pdf", folder)
    commands = {path: ["pdftotext", "-bbox", pdf, "-"] for path, pdf in zip(paths, pdfs)}
    return {path: subprocess.check_output(command, text=True) for path, command in commands.items()}


def filled(path, boxes):
    """The share of the page that is not left blank between the last word and the notes or margin."""
    section = docx.Document(path).sections[0]
    top, bottom = section.top_margin.pt, section.page_height.pt - section.bottom_margin.pt
    words = re.findall(r'yMin="([\d.]+)" xMax="[\d.]+" yMax="([\d.]+)">([^<]*)<', boxes)
    end = next(float(low) for _, low, word in words if word == LAST_WORD)
    below = [float(high) for high, _, _ in words if float(high) > end]
    return 1 - (min([bottom, *below]) - end) / (bottom - top)


@pytest.mark.slow
def test_one_page_means_one_page_and_only_a_full_one_is_refused(serve, tmp_path):
    client = serve()
    pairs = [fullest_and_shorter(client, tmp_path, Author(seed)) for seed in SEEDS]
    boxes = render([path for pair in pairs for path in pair], tmp_path)

    pages = [[boxes[path].count("<page ") for path in pair] for pair in pairs]
    assert pages == [[1, 1]] * len(SEEDS)
    # The fullest file is at the tightest layout, and what was refused is longer still.
    shares = [filled(fullest, boxes[fullest]) for fullest, _ in pairs]
    print(f"The fullest files fill {min(shares):.1%} to {max(shares):.1%} of their page.")
    assert min(shares) >= 0.9, shares
