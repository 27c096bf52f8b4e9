//! The rows of a table that are no items: totals, headings and the notes at its foot.

use crate::Row;
use crate::header::folded;
use crate::item::Typed;
use crate::remark::remark;

/// No firm is called one of these, as one is called Total.
const TOTALS: [&str; 7] = [
    "totals",
    "grandtotal",
    "subtotal",
    "subtotals",
    "toplam",
    "geneltoplam",
    "aratoplam",
];
const TOTAL: &str = "total";
const SOURCES: [&str; 4] = ["source:", "sources:", "kaynak:", "kaynaklar:"];
const NOTES: [&str; 5] = ["note:", "notes:", "not:", "notlar:", "*"];

/// Takes them out of `body`, and gives them.
pub fn take(body: &mut Vec<Row>, width: usize) -> Vec<Row> {
    let is_wide = width > 1;
    let is_note = |row: &Row| {
        let mut starts = SOURCES.iter().chain(NOTES.iter().filter(|_| is_wide));
        lone_cell(row).is_some_and(|cell| starts.any(|start| folded(cell).starts_with(start)))
    };
    let foot = body
        .iter()
        .rposition(|row| !is_note(row))
        .map_or(0, |at| at + 1);
    let mut taken = body.split_off(foot);
    let (has_notes, last) = (!taken.is_empty(), body.last().map(|row| row.number));
    // By column: of all items so far, and of those since the last total.
    let (mut sums, mut group) = (Sums::default(), Sums::default());
    taken.extend(body.extract_if(.., |row| {
        let label = label(row).unwrap_or_default();
        let adds_up = || sums.are_in(row) || group.are_in(row);
        let is_last = Some(row.number) == last;
        let is_total = TOTALS.contains(&&*label)
            || (label == TOTAL && is_last && has_notes)
            || ([TOTAL, "toplam", "toplami"]
                .iter()
                .any(|end| label.ends_with(end))
                && adds_up());
        let is_heading =
            is_wide && lone_cell(row).is_some() && row.spans.iter().any(|it| it.len() >= width);
        if is_total {
            group = Sums::default();
        } else if label == TOTAL && is_last && is_wide {
            row.flaw = Some(remark!(
                "it looks like a total. If it is an item, move it up.",
                "toplam satırına benziyor. Öyle değilse yukarı taşıyın."
            ));
        } else {
            sums.add(row);
            group.add(row);
        }
        is_total || is_heading
    }));
    taken.sort_by_key(|row| row.number);
    taken
}

fn lone_cell(row: &Row) -> Option<&str> {
    let mut cells = row.own_cells();
    cells.next().filter(|_| cells.next().is_none())
}

/// Its one cell of words, where the rest are numbers.
fn label(row: &Row) -> Option<String> {
    let is_words = |cell: &&str| {
        let letters = cell.chars().filter(|c| c.is_alphabetic()).count();
        // An amount may have its currency's code.
        letters
            > if cell.contains(char::is_numeric) {
                3
            } else {
                0
            }
    };
    let mut words = row.own_cells().filter(is_words);
    let only = words.next().filter(|_| words.next().is_none())?;
    Some(folded(only).trim_end_matches(':').to_owned())
}

/// For each column, the sum of its numbers and how many those are.
#[derive(Default)]
struct Sums(Vec<(f64, usize)>);

impl Sums {
    fn add(&mut self, row: &Row) {
        self.0.resize(self.0.len().max(row.cells.len()), (0.0, 0));
        for (column, number) in numbers(row) {
            self.0[column] = (self.0[column].0 + number, self.0[column].1 + 1);
        }
    }

    fn are_in(&self, row: &Row) -> bool {
        numbers(row).any(|(column, number)| {
            let is_same = |&(sum, count): &(f64, usize)| {
                count > 1 && sum != 0.0 && (number / sum - 1.0).abs() < 1e-9
            };
            self.0.get(column).is_some_and(is_same)
        })
    }
}

/// Of text only the digits are read, which adds up as long as a column has one number of decimals.
fn numbers(row: &Row) -> impl Iterator<Item = (usize, f64)> {
    row.cells
        .iter()
        .enumerate()
        .filter_map(|(column, cell)| match row.typed.get(&column) {
            Some(Typed::Number(number, _)) => Some((column, *number)),
            _ if cell.len() > 40 => None,
            _ => Some((
                column,
                cell.replace(|c: char| !c.is_ascii_digit() && c != '-', "")
                    .parse()
                    .ok()?,
            )),
        })
}
