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
const TOTAL_WORDS: [&str; 3] = ["total", "toplam", "toplami"];
const SOURCES: [&str; 4] = ["source:", "sources:", "kaynak:", "kaynaklar:"];
const NOTES: [&str; 4] = ["note:", "notes:", "not:", "notlar:"];
/// More words than this are a request.
const MAX_LABEL_WORDS: usize = 4;

#[derive(PartialEq)]
enum Kind {
    Item,
    Total,
    /// It may be either.
    Doubtful,
}

/// Takes them out of `body`, and gives them.
pub fn take(body: &mut Vec<Row>, width: usize) -> Vec<Row> {
    let mut taken = body.split_off(foot(body, width));
    let (has_notes, last) = (!taken.is_empty(), body.last().map(|row| row.number));
    let mut above = Above::default();
    taken.extend(body.extract_if(.., |row| {
        let is_last = Some(row.number) == last;
        let kind = above.kind_of(row, is_last, has_notes);
        match kind {
            Kind::Item => above.add(row),
            Kind::Total => above.group = Sums::default(),
            Kind::Doubtful if width == 1 => {}
            Kind::Doubtful => {
                row.flaw = Some(remark!(
                    "it looks like a total. If it is an item, move it to the top.",
                    "toplam satırına benziyor. Öyle değilse en üste taşıyın."
                ))
            }
        }
        let is_heading =
            lone_cell(row).is_some() && row.spans.iter().any(|it| it.len() * 3 > width * 2);
        kind == Kind::Total || is_heading
    }));
    taken.sort_by_key(|row| row.number);
    taken
}

/// Where the notes start: among the last rows of one cell, at the first that is marked as a note,
/// or right after a total.
fn foot(body: &[Row], width: usize) -> usize {
    let is_note = |cell: &str| {
        let starts = |starts: &[&str]| starts.iter().any(|it| folded(cell).starts_with(it));
        match width {
            1 => starts(&SOURCES) && cell.split_whitespace().count() <= MAX_LABEL_WORDS,
            _ => {
                starts(&SOURCES) || starts(&NOTES) || (cell.starts_with('*') && cell.contains(' '))
            }
        }
    };
    let may_be_note = |row: &Row| lone_cell(row).is_some_and(|cell| width > 1 || is_note(cell));
    let start = body
        .iter()
        .rposition(|row| !may_be_note(row))
        .map_or(0, |at| at + 1);
    let ends_list = |row: &Row| {
        // A firm called Total has a country or a city.
        (numbers(row).next().is_some() || is_alone(row))
            && label(row).is_some_and(|it| {
                matches!(
                    &*it.concat(),
                    "total" | "toplam" | "grandtotal" | "geneltoplam"
                )
            })
    };
    // Only where the items have more than one cell does a lone one stand out.
    if start > 1 && ends_list(&body[start - 1]) && body[start - 2].own_cells().count() > 1 {
        return start;
    }
    (start..body.len())
        .find(|at| lone_cell(&body[*at]).is_some_and(is_note))
        .unwrap_or(body.len())
}

/// Whether it has no words but its label, which a table in two languages says twice.
fn is_alone(row: &Row) -> bool {
    words(row)
        .skip(1)
        .all(|cell| TOTAL_WORDS.contains(&folded(cell).as_str()))
}

fn lone_cell(row: &Row) -> Option<&str> {
    let mut cells = row.own_cells();
    cells.next().filter(|_| cells.next().is_none())
}

/// The cells that are words. An amount may have its currency's code.
pub fn words(row: &Row) -> impl Iterator<Item = &str> {
    row.own_cells().filter(|cell| {
        let letters = cell.chars().filter(|c| c.is_alphabetic()).take(4).count();
        letters
            > if cell.contains(char::is_numeric) {
                3
            } else {
                0
            }
    })
}

/// The folded words of its first such cell, if they are few and no question.
fn label(row: &Row) -> Option<Vec<String>> {
    let cell = words(row).next().filter(|it| !it.ends_with('?'))?;
    let parts = cell
        .split(|c: char| !c.is_alphanumeric())
        .filter(|it| !it.is_empty());
    Some(Vec::from_iter(parts.take(MAX_LABEL_WORDS + 1).map(folded)))
        .filter(|it| it.len() <= MAX_LABEL_WORDS)
}

/// What the items so far add up to.
#[derive(Default)]
struct Above {
    all: Sums,
    /// Those since the last total.
    group: Sums,
    /// The short cells of the last one.
    last: Vec<String>,
}

impl Above {
    fn add(&mut self, row: &Row) {
        self.all.add(row);
        self.group.add(row);
        self.last = row
            .cells
            .iter()
            .filter(|it| it.len() < 100)
            .cloned()
            .collect();
    }

    fn kind_of(&self, row: &Row, is_last: bool, has_notes: bool) -> Kind {
        let label = label(row).unwrap_or_default();
        let is_total = |word: &String| TOTAL_WORDS.contains(&word.as_str());
        let is_alone = is_alone(row);
        let has_numbers = numbers(row).next().is_some();
        let adds_up = || self.all.are_in(row, 2) || self.group.are_in(row, 2);
        match &label[..] {
            _ if TOTALS.contains(&&*label.concat()) && (is_alone || is_last || adds_up()) => {
                Kind::Total
            }
            [only] if is_total(only) && (adds_up() || (is_last && has_notes && !has_numbers)) => {
                Kind::Total
            }
            [only] if is_total(only) && is_last && is_alone => Kind::Doubtful,
            // `Total: 12 records`.
            [first, count, ..] if is_total(first) && is_last && count.parse::<u32>().is_ok() => {
                Kind::Total
            }
            // Excel names a subtotal after its group.
            [group @ .., last]
                if is_total(last)
                    && self.group.are_in(row, 1)
                    && !group.is_empty()
                    && self.last.iter().any(|it| folded(it) == group.concat()) =>
            {
                Kind::Total
            }
            [word, ..] | [.., word] if is_total(word) && adds_up() => {
                if is_last {
                    Kind::Total
                } else {
                    Kind::Doubtful
                }
            }
            _ => Kind::Item,
        }
    }
}

#[derive(Default)]
struct Sums(Vec<Sum>);

#[derive(Clone, Default)]
struct Sum {
    /// One for each reading of the numbers.
    totals: [f64; 2],
    count: usize,
    /// It does not merely number the rows, where 1 and 2 are followed by 3.
    is_amount: bool,
}

impl Sums {
    fn add(&mut self, row: &Row) {
        self.0
            .resize(self.0.len().max(row.cells.len()), Sum::default());
        for (column, readings) in numbers(row) {
            let sum = &mut self.0[column];
            sum.totals = [0, 1].map(|at| sum.totals[at] + readings[at]);
            sum.count += 1;
            sum.is_amount |= readings[0] != sum.count as f64;
        }
    }

    fn are_in(&self, row: &Row, least: usize) -> bool {
        numbers(row).any(|(column, readings)| {
            self.0.get(column).is_some_and(|sum| {
                let is_same = |at: usize| {
                    sum.totals[at] != 0.0 && (readings[at] / sum.totals[at] - 1.0).abs() < 1e-9
                };
                // Rows are numbered before their names, and amounts come after.
                let is_amount = sum.is_amount
                    || row.cells[..column]
                        .iter()
                        .any(|it| it.contains(char::is_alphabetic));
                sum.count >= least && is_amount && (is_same(0) || is_same(1))
            })
        })
    }
}

/// A text's number is read with the point, and with the comma, as its decimal mark.
fn numbers(row: &Row) -> impl Iterator<Item = (usize, [f64; 2])> {
    row.cells.iter().enumerate().filter_map(|(column, cell)| {
        let read = |mark: char| {
            let digits = cell.replace(|c: char| !c.is_ascii_digit() && c != '-' && c != mark, "");
            digits.replace(',', ".").parse().unwrap_or(f64::NAN)
        };
        match row.typed.get(&column) {
            Some(Typed::Number(number, _)) => Some((column, [*number; 2])),
            _ if cell.len() > 40 || !cell.contains(|c: char| c.is_ascii_digit()) => None,
            _ => Some((column, ['.', ','].map(read))),
        }
    })
}
