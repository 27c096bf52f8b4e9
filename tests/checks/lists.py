"""A batch's list, as an office keeps it."""

import datetime

import openpyxl


def messy_workbook() -> openpyxl.Workbook:
    """Seven brands, among titles, merged cells, a hidden row, totals and an older sheet."""
    workbook = openpyxl.Workbook()
    names = ["Marka", "Şehir", "Posta kodu", "Pay", "Bütçe", "Kuruluş"]
    old = workbook.worksheets[0]
    old.title = "Eski"
    old.append(names)
    old.append(["Anadol", "İstanbul", 1, 1, 1, 1])
    sheet = workbook.create_sheet("Güncel")
    workbook.active = 1
    old.sheet_view.tabSelected, sheet.sheet_view.tabSelected = False, True
    rest = [6100, 0.18, 1250, datetime.date(2018, 6, 25)]
    for row in [
        ["Rakip listesi, 2026"],
        [],
        ["Şirket", None, None, "Ticari bilgiler"],
        names,
        ["Togg", "İstanbul", *rest],
        ["Tesla", None, *rest],
        ["Gizli", None, *rest],
        ["Ara Toplam", None, None, None, 3750],
        ["Karsan", "İzmir", *rest],
        ["Otokar", "Sakarya", *rest],
        [],
        *([name, "Iğdır", *rest] for name in ("Temsa", "=BMC", "Isuzu")),
        ["GENEL TOPLAM", None, None, None, 10000],
        ["Kaynak: CRM"],
    ]:
        sheet.append(row)
    sheet["A13"].data_type = "s"
    for merged in ("A1:F1", "A3:C3", "D3:F3", "B5:B7"):
        sheet.merge_cells(merged)
    sheet.row_dimensions[7].hidden = True
    for column, code in zip("CDEF", ["00000", "0%", '"₺"#,##0.00', "dd.mm.yyyy"], strict=True):
        sheet.column_dimensions[column].width = 16
        for cell in sheet[column][4:]:
            cell.number_format = code
    return workbook
