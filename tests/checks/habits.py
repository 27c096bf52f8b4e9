"""Random Markdown made of models' habits, with what a reader must see of it."""

import itertools
import random
import re
import string

# How a figure is written. Every `#` is a random number.
AS_TYPED = [
    "#~# and #~#",
    "(~$#) or (~$#)",
    "#*#*#",
    "# * # * #",
    "(1+r)*n*#",
    "#**# + #**#",
    "#_#_#",
    "$# and $#",
    "x^#^",
    "#<sup>#</sup>",
    "<# or >#",
    "-#",
    "#%*#*(#+#)",
    "[net](#)",
    "a*b*#",
    "#/#",
    "±#",
    "#:#",
]
MARKED = {"**#%**of": "#%of", "**Sum:**#": "Sum:#", "*#*# in all*": "#*# in all", "`#*#`": "#*#"}
OPENINGS = ["<#", ">#", ">= #", "+ #", "-#", "[#]: #", "2024. yılında #", "07. #", "3. 4. #"]


class Writer:
    """Each thing to be seen stands between words that occur once, so it is found or it is not."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.tags = ("q" + "".join(it) for it in itertools.product("bcdghkmpsvxz", repeat=3))
        self.expected: list[str] = []

    def document(self) -> str:
        kinds = [self.paragraph, self.opening, self.numbered, self.nested, self.table, self.total]
        blocks = [kind() for kind in self.random.sample(kinds * 4, 4 * len(kinds))]
        blocks += [self.numbered() for _ in range(6)]
        # A word between two lists keeps them apart.
        return "\n\nNext\n\n".join(blocks)

    def number(self) -> str:
        whole = self.random.randint(1, 10 ** self.random.randint(1, 7))
        long = "1" + "".join(self.random.choices(string.digits, k=self.random.randint(14, 22)))
        forms = [f"{whole}", f"{whole}", f"{whole:,}", f"{whole / 1000:.3f}", f"0.0{whole}", long]
        return self.random.choice(forms)

    def filled(self, written: str, shown: str) -> tuple[str, str]:
        for _ in range(written.count("#")):
            number = self.number()
            written, shown = written.replace("#", number, 1), shown.replace("#", number, 1)
        return written, shown

    def phrase(self, marker: str = "") -> str:
        habit = self.random.choice([*AS_TYPED, *MARKED])
        written, shown = self.filled(habit, MARKED.get(habit, habit))
        first, last = next(self.tags), next(self.tags)
        self.expected.append(f"{marker} {first} {shown} {last}")
        return f"{first} {written} {last}"

    def paragraph(self) -> str:
        return " ".join(self.phrase() for _ in range(self.random.randint(1, 3)))

    def opening(self) -> str:
        habit = self.random.choice(OPENINGS)
        line = f"{self.filled(habit, habit)[0]} {next(self.tags)}"
        self.expected.append(line)
        return line

    def numbered(self) -> str:
        some = [self.random.randint(2, 999) for _ in range(3)]
        numbers = self.random.choice([some, [3, 2, 1], [1, 2, 2, 4], [1, 1, 3], [8, 8], [9, 10]])
        gap = self.random.choice(["\n", "\n\n"])
        return gap.join(f"{number}. {self.phrase(f'{number}.')}" for number in numbers)

    def nested(self) -> str:
        indent, lines = " " * self.random.randint(0, 6), []
        for number in sorted(self.random.sample(range(1, 30), 2)):
            lines.append(f"{number}. {self.phrase(f'{number}.')}")
            for marker in self.random.choice([["-", "-"], ["a.", "b."], ["i.", "ii."]]):
                lines.append(f"{indent}{marker} {self.phrase(marker.strip('-'))}")
        return "\n".join(lines)

    def table(self) -> str:
        lines = ["| Name | Value | End |", "|---|---|---|"]
        for _ in range(3):
            forms = ["#", "-#", "$#", "#%", "~#", ">#"]
            values = self.random.choices(forms, k=self.random.choice([1, 1, 2]))
            cells = [next(self.tags), *(self.filled(it, it)[0] for it in values), next(self.tags)]
            self.expected.append(" ".join(cells))
            lines.append(f"| {' | '.join(cells)} |")
        return "\n".join(lines)

    def total(self) -> str:
        lines = [f"{sign} {self.number()} {next(self.tags)}" for sign in "+-="]
        self.expected += lines
        return "\n".join([self.number(), *lines])


def missing(expected: list[str], shown: str) -> list[str]:
    """A line may break anywhere, and a batch's cell parts a table's columns with bars."""

    def pattern(text: str) -> str:
        return r"(?<![\d.,])" + r"[\s|]*".join(map(re.escape, text.replace(" ", "")))

    # A document raises what the page shows between its tags.
    raised = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
    plain = str.maketrans(raised, string.digits + "-")
    shown = re.sub(f"[{raised}]+", lambda it: f"<sup>{it[0].translate(plain)}</sup>", shown)
    shown = re.sub(r"\^\(([^)]+)\)", r"<sup>\1</sup>", shown)
    return [text for text in expected if not re.search(pattern(text), shown)]
