//! Finds a table's header under any titles, by the columns that the request needs.

use std::cmp::Reverse;
use std::collections::HashSet;

use deunicode::deunicode;
use moratus_core::text::shorten;

use crate::remark::{Remark, Warnings, listed, remark};
use crate::{Row, Table, empty, totals};

pub const ROWS_SEARCHED: usize = 40;
/// A title that is one of the header's names stands within this many rows of it.
const TITLE_REACH: usize = 8;
/// What the name of a lone column is made of, folded.
const NAME_WORDS: &str = "account address brand city client company companies country customer domain \
    email firm item items keyword lead leads link list name names organisation organization person \
    product prompt prompts query queries question questions request requests research search subject \
    supplier task tasks term text topic topics url vendor website \
    ad adi adlari adres arastirma firma firmalar girdi gorev isim istek istekler konu konular kurum \
    marka metin musteri musteriler sehir sirket sirketler soru sorular sorusu talep tedarikci ulke unvan unvani urun urunler";
const MAX_QUOTED_CHARS: usize = 60;

/// `ŞİRKET ADI`, `Şirket adı` and `sirket_adi` are one name.
pub fn folded(name: &str) -> String {
    let plain = deunicode(name).to_lowercase();
    plain
        .chars()
        .filter(|c| !c.is_whitespace() && !"_-?".contains(*c))
        .collect()
}

fn filled(row: &Row) -> usize {
    row.cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// The place of the row that has every wanted name.
pub fn find(rows: &[Row], wanted: &[&str]) -> Option<usize> {
    let has_all = |row: &Row| {
        let names: HashSet<String> = row.cells.iter().map(|cell| folded(cell)).collect();
        !wanted.is_empty() && wanted.iter().all(|name| names.contains(&folded(name)))
    };
    let first = rows.iter().take(ROWS_SEARCHED).position(has_all)?;
    let near = rows.iter().enumerate().skip(first).take(TITLE_REACH + 1);
    // A row of the list may hold a wanted name too, as the value of another column.
    let may_be_title = |header: &Row| {
        let stands_apart = rows
            .get(first + 1)
            .is_some_and(|it| it.number > rows[first].number + 1);
        stands_apart || filled(&rows[first]) * 2 <= filled(header)
    };
    let repeats_names = |lower: &Row| {
        let is_wanted = |cell: &String| wanted.iter().any(|name| folded(name) == folded(cell));
        let mut pairs = rows[first].cells.iter().zip(&lower.cells);
        pairs.any(|(above, below)| is_wanted(above) && folded(above) == folded(below))
    };
    let rank = |(place, row): &(usize, &Row)| {
        let is_above_rows = rows
            .get(place + 1)
            .is_some_and(|next| next.number == row.number + 1);
        let has_numbers = row.cells.iter().any(|it| it.parse::<f64>().is_ok());
        let may_be_header = *place == first
            || filled(&rows[first]) == 1
            || (!has_numbers && (may_be_title(row) || repeats_names(row)));
        Reverse((may_be_header, filled(row), is_above_rows))
    };
    near.filter(|(_, row)| has_all(row))
        .min_by_key(rank)
        .map(|(place, _)| place)
}

/// Where no name helps: the top of the block that has the fullest of the early rows.
pub fn guess(rows: &[Row]) -> Option<usize> {
    let early = rows.iter().take(ROWS_SEARCHED / 4).enumerate();
    let (fullest, row) = early.min_by_key(|(_, row)| Reverse(filled(row)))?;
    let is_top = |place: &usize| match place.checked_sub(1).map(|it| &rows[it]) {
        Some(above) => {
            above.number + 1 < rows[*place].number
                || filled(above) * 2 <= filled(row)
                || filled(above) == 1
        }
        None => true,
    };
    (0..=fullest).rfind(is_top)
}

pub fn table(
    mut rows: Vec<Row>,
    wanted: &[&str],
    warnings: &mut Warnings,
) -> Result<Table, Remark> {
    let found = find(&rows, wanted);
    let place = found.or_else(|| guess(&rows)).ok_or_else(empty)?;
    let mut body = rows.split_off(place + 1);
    let header = rows.swap_remove(place);
    let number = header.number;
    if let Some(flaw) = header.flaw {
        return Err(flaw.of_row(number));
    }
    if found.is_none() && wanted == [crate::item::INPUT] && filled(&header) == 1 {
        let name = lone_name(&header, &body)?;
        warnings.push((
            "header_guessed",
            remark!(
                "Row {number}, \"{name}\", is taken for the column's name, and is not run.",
                "{number}. satır (\"{name}\") sütunun adı sayıldı ve çalıştırılmıyor."
            ),
        ));
    }
    let names = Vec::from_iter(header.cells.iter().map(|it| folded(it)));
    // Exports that were joined repeat it.
    let mut repeats = Vec::from_iter(body.extract_if(.., |row| {
        row.cells
            .iter()
            .map(|it| folded(it))
            .eq(names.iter().map(String::as_str))
    }));
    if filled(&header) > 1 && body.first().is_some_and(is_units) {
        repeats.insert(0, body.remove(0));
    }
    let totals = totals::take(&mut body, filled(&header));
    for (skipped, english, turkish) in [
        (
            rows,
            "a title above the header",
            "Sütun adlarının üstünde olduğu",
        ),
        (
            repeats,
            "a row of units or the header again",
            "Birim satırı ya da yinelenen başlık olduğu",
        ),
        (
            totals,
            "a total, a heading or a note",
            "Toplam, ara başlık ya da not olduğu",
        ),
    ] {
        let named = |row: &Row| {
            format!(
                "{} \"{}\"",
                row.number,
                shorten(
                    totals::words(row)
                        .chain(row.own_cells())
                        .next()
                        .unwrap_or_default(),
                    MAX_QUOTED_CHARS
                )
            )
        };
        let (count, named) = (skipped.len(), listed(skipped.iter().map(named)));
        if count > 0 {
            warnings.push((
                "rows_skipped",
                remark!(
                    "Not run, as {english}: row {named} ({count} in all).",
                    "{turkish} için {count} satır çalıştırılmıyor: satır {named}."
                ),
            ));
        }
    }
    let is_used = |column: &usize| {
        let has_it = |row: &Row| row.cells.get(*column).is_some_and(|cell| !cell.is_empty());
        has_it(&header) || body.iter().any(has_it)
    };
    let used = Vec::from_iter((0..header.cells.len()).filter(is_used));
    for row in &mut body {
        let mut take = |column: &usize| row.cells.get_mut(*column).map(std::mem::take);
        row.cells = used
            .iter()
            .map(|column| take(column).unwrap_or_default())
            .collect();
        let typed = std::mem::take(&mut row.typed).into_iter();
        row.typed = typed
            .filter_map(|(column, it)| Some((used.binary_search(&column).ok()?, it)))
            .collect();
    }
    Ok(Table {
        columns: used
            .iter()
            .map(|column| header.cells[*column].clone())
            .collect(),
        rows: body,
    })
}

/// Such as `(kg)`, `[TL]` and a dash for none, right under the names.
fn is_units(row: &Row) -> bool {
    let is_unit = |cell: &String| cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
    row.cells
        .iter()
        .all(|cell| cell.trim_matches(['-', ':']).is_empty() || is_unit(cell))
}

/// With one column, nothing but its words tells a header from a title or a request.
fn lone_name(header: &Row, body: &[Row]) -> Result<String, Remark> {
    let (name, number) = (
        shorten(&header.cells.concat(), MAX_QUOTED_CHARS),
        header.number,
    );
    let stands_apart = matches!(body, [first, second, ..]
        if first.number > number + 1 && second.number == first.number + 1);
    let is_known = |word: &str| NAME_WORDS.split_whitespace().any(|it| it == folded(word));
    if !stands_apart && name.split([' ', '_']).all(is_known) {
        return Ok(name);
    }
    Err(remark!(
        "Row {number}, \"{name}\", may be a title, the column's name or a request. Head the column `input`, name it in a `template`, or save plain lines as .txt.",
        "{number}. satır (\"{name}\") bir başlık, sütunun adı ya da bir istek olabilir. Sütuna `input` başlığını verin, adını istekte kullanın ya da satırları .txt olarak kaydedin."
    ))
}
