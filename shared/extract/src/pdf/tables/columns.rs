//! A table's columns: between its upright rules, and between the gaps that its lines share.

use kurbo::Rect;

use crate::pdf::lines::Line;
use crate::pdf::rules::Rules;

#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// Where its text begins and ends.
    pub from: f64,
    pub to: f64,
    /// Its borders: rules, or the middles of gaps.
    pub left: f64,
    pub right: f64,
    /// Whether a rule is its left border.
    pub is_ruled: bool,
}

type Stretch = (f64, f64);

fn overlaps((from, to): Stretch, phrase: &Line) -> bool {
    phrase.rect.x0 < to && phrase.rect.x1 > from
}

/// `lines` holds the phrases of each line.
pub fn find(lines: &[Vec<Line>], area: Rect, rules: &Rules) -> Vec<Column> {
    let walls = walls(lines, area, rules);
    let mut columns: Vec<Column> = Vec::new();
    for (index, slot) in walls.windows(2).enumerate() {
        let is_inside = |phrase: &&Line| {
            let (left, right) = if walls.len() == 2 {
                (f64::MIN, f64::MAX)
            } else {
                (slot[0], slot[1])
            };
            let is_left_open = index == 0 || phrase.rect.x0 > left - 1.5;
            let is_right_open = index + 2 == walls.len() || phrase.rect.x1 < right + 1.5;
            is_left_open && is_right_open && overlaps((left, right), phrase)
        };
        let inside = Vec::from_iter(
            lines
                .iter()
                .map(|line| Vec::from_iter(line.iter().filter(is_inside))),
        );
        // A cell that is centred in its row stands half a line from its neighbours.
        let filled = Vec::from_iter(inside.iter().filter(|line| !line.is_empty()));
        let rows = filled.chunk_by(|a, b| b[0].baseline - a[0].baseline < 0.8 * a[0].size);
        let rows = Vec::from_iter(
            rows.flat_map(|row| row.chunks(3))
                .map(|row| Vec::from_iter(row.iter().copied().flatten().copied())),
        );
        let mut stretches = merged(stretches(&inside), &rows, walls.len() > 2);
        // A column whose only text runs over its rule.
        let overflows = |phrase: &Line| {
            (slot[0]..slot[1]).contains(&phrase.rect.x0)
                && rules.parts(slot[1] - 0.1, slot[1] + 0.1, phrase.rect.center().y)
        };
        if stretches.is_empty() && lines.iter().flatten().any(overflows) {
            stretches.push((slot[0], slot[1]));
        }
        for (place, (from, to)) in stretches.into_iter().enumerate() {
            let left = match columns.last_mut() {
                Some(last) if place > 0 => {
                    last.right = last.to.midpoint(from);
                    last.right
                }
                _ => slot[0],
            };
            columns.push(Column {
                from,
                to,
                left,
                right: slot[1],
                is_ruled: place == 0 && !columns.is_empty(),
            });
        }
    }
    columns
}

/// The table's sides, and the upright rules that part text more often than text runs across them.
fn walls(lines: &[Vec<Line>], area: Rect, rules: &Rules) -> Vec<f64> {
    let mut walls = vec![area.x0];
    for same in rules.upright.chunk_by(|a, b| a.at == b.at) {
        let x = same[0].at;
        if x < area.x0 + 3.0 || x > area.x1 - 3.0 {
            continue;
        }
        let (mut ruled, mut crossed) = (0, 0);
        for line in lines {
            let y = line[0].rect.center().y;
            if same.iter().any(|rule| rule.from < y && y < rule.to) {
                ruled += 1;
            } else if line
                .iter()
                .any(|phrase| phrase.rect.x0 < x - 1.5 && phrase.rect.x1 > x + 1.5)
            {
                crossed += 1;
            }
        }
        if ruled > 0 && crossed * 2 < lines.len() {
            walls.push(x);
        }
    }
    walls.push(area.x1);
    walls
}

/// The fullest lines go first, so that a heading over two columns cannot join them.
fn stretches(lines: &[Vec<&Line>]) -> Vec<Stretch> {
    let header = lines.first();
    let mut lines = Vec::from_iter(lines);
    lines.sort_by_key(|line| {
        std::cmp::Reverse((
            line.len(),
            line.iter().filter(|phrase| phrase.is_number()).count(),
        ))
    });
    let paired = header.zip(lines.first()).and_then(|it| paired(it.0, it.1));
    let mut stretches = paired.unwrap_or_default();
    for line in lines {
        for phrase in line {
            let Rect { x0, x1, .. } = phrase.rect;
            let first = stretches.partition_point(|stretch| stretch.1 <= x0);
            match stretches[first..]
                .iter()
                .take_while(|stretch| stretch.0 < x1)
                .count()
            {
                0 => stretches.insert(first, (x0, x1)),
                1 => stretches[first] = (stretches[first].0.min(x0), stretches[first].1.max(x1)),
                _ => {}
            }
        }
    }
    stretches
}

/// A plain spreadsheet sets headings to the left and numbers to the right, so a number is nearest
/// to the next heading. They pair by their order, and the corner may be empty.
fn paired(header: &[&Line], row: &[&Line]) -> Option<Vec<Stretch>> {
    let corner = row.len().checked_sub(header.len()).filter(|it| *it <= 1)?;
    let mut stretches = Vec::from_iter(row.iter().map(|it| (it.rect.x0, it.rect.x1)));
    for (stretch, name) in stretches[corner..].iter_mut().zip(header) {
        *stretch = (stretch.0.min(name.rect.x0), stretch.1.max(name.rect.x1));
    }
    let are_apart = stretches.windows(2).all(|it| it[0].1 <= it[1].0);
    (are_apart && header.len() > 1 && row[1..].iter().any(|it| it.is_number())).then_some(stretches)
}

/// Joins neighbours that are one column. Inside a ruled column, it takes more to keep them apart.
fn merged(mut stretches: Vec<Stretch>, lines: &[Vec<&Line>], is_ruled: bool) -> Vec<Stretch> {
    let gap = |pair: &[Stretch]| {
        (!are_apart(pair[0], pair[1], lines, is_ruled)).then_some(pair[1].0 - pair[0].1)
    };
    let mut gaps = Vec::from_iter(stretches.windows(2).map(gap));
    loop {
        let joinable = gaps
            .iter()
            .enumerate()
            .filter_map(|(index, gap)| Some((index, (*gap)?)));
        let Some((index, _)) = joinable.min_by(|a, b| a.1.total_cmp(&b.1)) else {
            return stretches;
        };
        stretches[index].1 = stretches.remove(index + 1).1;
        gaps.remove(index);
        for near in index.saturating_sub(1)..(index + 1).min(gaps.len()) {
            gaps[near] = gap(&stretches[near..]);
        }
    }
}

fn are_apart(left: Stretch, right: Stretch, lines: &[Vec<&Line>], is_ruled: bool) -> bool {
    let (mut either, mut both, mut across) = (0, 0, 0);
    let (mut figures, mut pairs, mut markers) = (0, 0, 0);
    for line in lines {
        let first = line.iter().rfind(|phrase| overlaps(left, phrase));
        let second = line.iter().find(|phrase| overlaps(right, phrase));
        either += usize::from(first.or(second).is_some());
        match first.zip(second) {
            Some((first, second)) if first.rect.x1 > second.rect.x0 => across += 1,
            Some((first, second)) => {
                both += 1;
                figures += usize::from(second.is_number());
                pairs += usize::from(first.is_number() && second.is_number());
                markers += usize::from(first.is_marker() && !second.is_number());
            }
            None => {}
        }
    }
    match is_ruled {
        _ if markers == both => false,
        true if across == 0 && both >= 4 && both * 5 >= either * 4 => true,
        true => {
            pairs >= 3 && pairs > 2 * across
                || both >= 3 && both >= 2 * across && figures * 2 > both && both * 2 > either
        }
        false => both > across || figures >= 2 && figures * 2 > across,
    }
}
