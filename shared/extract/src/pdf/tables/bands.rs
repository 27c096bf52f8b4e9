//! Judges the text between two rules of a frame.

use kurbo::Rect;

use crate::pdf::lines::Line;
use crate::pdf::rules::{Rules, between};

/// The space that empty rows may leave in a table, in sizes of its type.
pub const MAX_BLANK: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Band {
    /// Upright rules divide it.
    Grid,
    /// Gaps divide it.
    Rows,
    /// Nothing, or a heading. It may stand inside a table, and does not begin or end one.
    Filler,
    Other,
}

pub fn judge(area: Rect, lines: &[Line], rules: &Rules) -> Band {
    let spans = |from, to| {
        let upright = between(&rules.upright, from, to).iter();
        upright
            .map(|rule| rule.overlap(area.y0, area.y1))
            .any(|shared| shared > 0.6 * area.height())
    };
    if spans(area.x0 + 7.0, area.x1 - 7.0) {
        return Band::Grid;
    }
    let is_boxed = spans(area.x0 - 3.0, area.x0 + 3.0);
    let Some(first) = lines.first() else {
        return if is_boxed || area.height() < 8.0 {
            Band::Filler
        } else {
            Band::Other
        };
    };
    // The box above ends here, so this text stands between two tables.
    if !is_boxed
        && rules.parts(area.x0 - 3.0, area.x0 + 3.0, area.y0 - 4.0)
        && lines.iter().all(|line| cells(line, rules).len() < 2)
    {
        return Band::Other;
    }
    let sticks_out =
        |line: &Line| line.rect.x0 < area.x0 - line.size || line.rect.x1 > area.x1 + line.size;
    if lines
        .iter()
        .any(|line| sticks_out(line) || is_caption(line))
    {
        return Band::Other;
    }
    let (mut divided, mut wide, mut going_on) = (0, 0, 0);
    for line in lines {
        let cells = cells(line, rules);
        let is_running = |cell: &Line| cell.is_prose() && cell.starts_in_lower_case();
        going_on += usize::from(cells.len() > 1 && is_running(&cells[0]) && !cells[1].is_number());
        match &cells[..] {
            [one] => {
                wide += usize::from(
                    one.rect.x0 < area.x0 + 0.15 * area.width()
                        && one.rect.width() > 0.7 * area.width(),
                )
            }
            many => divided += usize::from(!many.is_empty()),
        }
    }
    let edges = lines.iter().flat_map(|line| [line.rect.y0, line.rect.y1]);
    let edges = Vec::from_iter([area.y0].into_iter().chain(edges).chain([area.y1]));
    let widest_blank = edges
        .chunks(2)
        .map(|pair| pair[1] - pair[0])
        .fold(0.0, f64::max)
        / first.size;
    match lines.len() {
        count if going_on >= 6 && going_on * 4 > count => Band::Other,
        count
            if divided > 0
                && wide * 4 < divided
                && count <= 8 * divided
                && widest_blank < MAX_BLANK =>
        {
            Band::Rows
        }
        1..=2 if is_boxed || widest_blank < 0.9 && wide == 0 => Band::Filler,
        _ => Band::Other,
    }
}

/// A line's phrases, without the mark of a list or a note.
pub fn cells<'a>(line: &Line<'a>, rules: &Rules) -> Vec<Line<'a>> {
    let mut phrases = line.phrases(rules);
    if let [marker, text] = &phrases[..]
        && (marker.is_marker() || marker.size < 0.85 * text.size)
        && !text.is_number()
    {
        phrases = vec![line.clone()];
    }
    phrases
}

/// Several figures that are not years, so no header.
pub fn is_record(cells: &[Line]) -> bool {
    cells.len() > 2
        && cells
            .iter()
            .filter(|cell| cell.is_number() && !cell.is_year())
            .count()
            * 2
            > cells.len()
}

/// `Table 3`, `Source:` and their like. Rules and gaps do the same work in other languages.
pub fn is_caption(line: &Line) -> bool {
    const NUMBERED: [&str; 12] = [
        "table", "tablo", "çizelge", "tableau", "tabelle", "tabla", "tabella", "cuadro", "exhibit",
        "figure", "chart", "şekil",
    ];
    const LABELLED: [&str; 9] = [
        "source", "sources", "note", "notes", "kaynak", "not", "quelle", "fuente", "fonte",
    ];
    let first = line.words[0].text.to_lowercase();
    let is_counted = line.words.get(1).is_some_and(|word| {
        word.text.contains(char::is_numeric) && word.rect.x0 - line.words[0].rect.x1 < word.size
    });
    is_counted && NUMBERED.contains(&first.as_str())
        || first
            .strip_suffix(':')
            .is_some_and(|label| LABELLED.contains(&label))
}
