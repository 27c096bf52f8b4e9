//! Markdown cuts a row to its header's width, so the header is widened to the longest row.

use super::masks::is_escaped;

const SOURCE_LABELS: [&str; 4] = ["source:", "sources:", "kaynak:", "kaynaklar:"];

pub struct Table<'a> {
    /// The columns that the header lacks.
    pub missing: usize,
    /// How many lines follow the header.
    pub length: usize,
    pub wide_rows: Vec<&'a str>,
}

/// The table that has this header, if the lines that follow make it one.
pub fn below<'a>(header: &str, following: &[&'a str]) -> Option<Table<'a>> {
    let bare = |line: &&'a str| line.trim_start_matches([' ', '\t', '>']).trim_end();
    let mut rows = (following.iter().map(bare)).take_while(|row| row.contains('|'));
    let is_rule = |row: &&str| row.contains('-') && row.chars().all(|c| "|-: \t".contains(c));
    let width = cells(rows.next().filter(is_rule)?).len();
    if cells(header).len() != width {
        return None;
    }
    let mut table = Table {
        missing: 0,
        length: 1,
        wide_rows: Vec::new(),
    };
    for row in rows {
        let last = cells(row).iter().rposition(|cell| !cell.trim().is_empty());
        let missing = last.map_or(0, |last| (last + 1).saturating_sub(width));
        table.wide_rows.extend((missing > 0).then_some(row));
        table.missing = table.missing.max(missing);
        table.length += 1;
    }
    Some(table)
}

pub fn widened(row: &str, missing: usize, cell: &str) -> String {
    if missing == 0 {
        return row.to_owned();
    }
    let row = row.trim_end();
    let open = row.strip_suffix('|').filter(|open| !is_escaped(open));
    format!("{}|{}", open.unwrap_or(row), cell.repeat(missing))
}

/// Straight under a table, such a line would become one of its rows.
pub fn names_source(line: &str) -> bool {
    let words = line.trim_start_matches(['*', '_']);
    let start = words
        .split_inclusive([':', ' '])
        .next()
        .unwrap_or_default()
        .to_lowercase();
    !line.contains('|') && SOURCE_LABELS.contains(&start.as_str())
}

fn cells(row: &str) -> Vec<&str> {
    let row = row.trim();
    let row = row.strip_prefix('|').unwrap_or(row);
    let (mut cells, mut start) = (Vec::new(), 0);
    for (at, _) in row.match_indices('|') {
        if !row[..at].ends_with('\\') {
            cells.push(&row[start..at]);
            start = at + 1;
        }
    }
    cells.extend((start < row.len()).then(|| &row[start..]));
    cells
}
