"""A workbook's formulas, worked out anew by LibreOffice."""

import openpyxl
import pytest
import word
from documents import board_paper, chat_with_sources, create

FUNCTIONS = """
SUM(B2:B5) AVERAGE(B2:B5) MEDIAN(B2:B5) MIN(B2:C5) MAX(B2:C5) LARGE(B2:B5,2) SMALL(B2:B5,2)
STDEV(B2:B5) ABS(B2) ROUND(B3/8,2) ROUND(2.5,0) ROUND(B2/7,-1) ROUNDUP(B2/7,1) ROUNDDOWN(B2/7,1)
INT(B2/7) IF(B3>B4,B3,B4) IF(B3>0,"Yes","No") IFERROR(B3/(C2-C2),0) SUMIF(A2:A5,"north",B2:B5)
SUMIF(B2:B5,">500") SUMIFS(B2:B5,A2:A5,"N*",C2:C5,">0.1") AVERAGEIF(A2:A5,"North",B2:B5)
NPV(C2,B3:B5)+B2 PRODUCT(C2:C5) SUMPRODUCT(B2:B5,C2:C5) SUMPRODUCT((B2:B5>0)*C2:C5) MOD(B2,7)
POWER(B4/B3,1/3)-1 -C2^2 2^3^2 SQRT(B3) EXP(C2) LN(B3) LOG10(B3) IF(AND(B3>0,NOT(B2>0)),1,0)
IF(OR(B2>0,B3<0),1,0) IRR(B2:B5) PMT(C2,10,B2) PV(C2,5,B3) FV(C2,5,B3) RATE(5,B3,B2) COUNT(B2:C5)
COUNTA(A2:A5) COUNTIF(A2:A5,"North") COUNTIFS(A2:A5,"North",B2:B5,">0") RANK(B3,B2:B5)
VLOOKUP("South",A2:C5,2,FALSE) INDEX(B2:B5,MATCH("West",A2:A5,0)) $B$3*10% sum(b3:b4)
NPER(C2,B3,B2) AVERAGEIFS(B2:B5,A2:A5,"North")
"""
TABLE = """Some text first.

| Region | Amount | Rate |
|---|---|---|
| North | -1,200 | 8% |
| South | 412.5 | 12.5% |
| North | 730 | 20% |
| West | $655[^1] | 3% |
""" + "".join(f"| Result | {{={it}}} | |\n" for it in FUNCTIONS.split())


@pytest.fixture
def make(serve, mock_settings, tmp_path):
    client = serve()
    chat = chat_with_sources(client, mock_settings["MORATUS_SEARCH_URL"])
    return lambda **arguments: create(client, tmp_path, chat, **{"format": "xlsx"} | arguments)


def formulas(path):
    cells = (cell for sheet in openpyxl.load_workbook(path) for row in sheet.rows for cell in row)
    return [(it.parent.title, it.coordinate) for it in cells if it.data_type == "f"]


def values(path, places):
    book = openpyxl.load_workbook(path, data_only=True)
    return [book[sheet][cell].value for sheet, cell in places]


def test_libreoffice_gets_the_stored_values_and_follows_an_input(make, tmp_path):
    made = [
        make(title="a", markdown=TABLE, language="en"),
        make(title="a", markdown=TABLE.replace("412.5", "640"), language="en"),
        make(**board_paper("tablo")),
    ]
    assert [it.error for it in made] == [None] * 3
    first, changed, board = (it.path for it in made)
    word.validate(board)
    # openpyxl saves formulas without their values, so LibreOffice has to work them out.
    copies = [tmp_path / f"{name}.xlsx" for name in ("first", "changed", "board")]
    for source, copy in zip([first, first, board], copies):
        book = openpyxl.load_workbook(source)
        if copy.stem == "changed":
            [cell] = [it for sheet in book for row in sheet.rows for it in row if it.value == 412.5]
            cell.value = 640
        book.save(copy)
    for ours, theirs in zip([first, changed, board], word.converted(copies, "xlsx", tmp_path)):
        places = formulas(ours)
        assert len(places) >= (20 if ours == board else len(FUNCTIONS.split()))
        assert values(ours, places) == pytest.approx(values(theirs, places))
    assert values(first, formulas(first)) != values(changed, formulas(first))


def test_only_a_cell_in_braces_is_a_formula(make):
    texts = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "`{=1+1}`", "\\{=1+1}", "=cmd\\|' /C a'!A0"]
    rows = "".join(f"| {it} | {it} |\n" for it in texts)
    chart = '{"type": "bar", "title": "=A1", "labels": ["=1+1", "{=1+1}"], "series": [{"name": "=B1", "values": [1, 2]}]}'
    markdown = f"## =1+1\n\n{{=1+1}}\n\n| =a | {{=1+1}} |\n|-|-|\n{rows}\n```chart\n{chart}\n```\n\nA[^n]\n\n[^n]: {{=1+1}}"
    made = make(title="{=1+1}", markdown=markdown, header="=1+1", cover={"subtitle": "=1+1"})
    assert formulas(made.path) == []
