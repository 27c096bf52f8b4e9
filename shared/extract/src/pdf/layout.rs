//! Reading order: cuts a page along the gutters between columns of prose, and nowhere else.

use kurbo::Rect;

use super::geometry::{bounds, median, sort_by};
use super::lines::Line;
use super::rules::{Rules, between};

const MAX_DEPTH: usize = 12;
/// How many of the commonest left edges are tried as a gutter's side.
const MAX_EDGES: usize = 60;

/// A phrase, or a table that was already found.
pub enum Item<'a, T> {
    Phrase(Line<'a>),
    Table(Rect, T),
}

impl<'a, T> Item<'a, T> {
    pub fn rect(&self) -> Rect {
        match self {
            Item::Phrase(phrase) => phrase.rect,
            Item::Table(rect, _) => *rect,
        }
    }

    pub fn phrase(&self) -> Option<&Line<'a>> {
        match self {
            Item::Phrase(phrase) => Some(phrase),
            Item::Table(..) => None,
        }
    }

    fn prose(&self) -> Option<&Line<'a>> {
        self.phrase().filter(|phrase| phrase.is_prose())
    }
}

struct Gutter {
    x: f64,
    top: f64,
    bottom: f64,
    /// The lines of prose beside it.
    weight: usize,
}

/// Zones of one column each, in reading order.
pub fn zones<'a, T>(mut items: Vec<Item<'a, T>>, rules: &Rules) -> Vec<Vec<Item<'a, T>>> {
    sort_by(&mut items, |item| item.rect().y0);
    let (mut zones, mut pending) = (Vec::new(), vec![(items, 0)]);
    while let Some((items, depth)) = pending.pop() {
        let Some(gutter) = (depth < MAX_DEPTH)
            .then(|| best_gutter(&items, rules))
            .flatten()
        else {
            zones.extend(Some(items).filter(|items| !items.is_empty()));
            continue;
        };
        let mut parts: [Vec<_>; 4] = Default::default();
        for item in items {
            let middle = item.rect().center();
            let part = match middle.y {
                y if y < gutter.top => 0,
                y if y > gutter.bottom => 3,
                _ => 1 + usize::from(middle.x > gutter.x),
            };
            parts[part].push(item);
        }
        let beside = parts[1].iter().chain(&parts[2]).filter_map(Item::prose);
        if beside
            .map(|line| if line.is_right_to_left() { 1 } else { -1 })
            .sum::<i32>()
            > 0
        {
            parts.swap(1, 2);
        }
        pending.extend(parts.into_iter().rev().map(|part| (part, depth + 1)));
    }
    zones
}

fn best_gutter<T>(items: &[Item<T>], rules: &Rules) -> Option<Gutter> {
    let size = median(items.iter().filter_map(Item::prose).map(|line| line.size))?;
    let mut edges = Vec::from_iter(items.iter().map(|item| item.rect().x0));
    sort_by(&mut edges, |x| *x);
    let mut edges = Vec::from_iter(edges.chunk_by(|a, b| b - a < 0.5));
    edges.sort_by_key(|same| std::cmp::Reverse(same.len()));
    let mut best: Option<Gutter> = None;
    for edge in edges.iter().take(MAX_EDGES) {
        let (left, right) = (edge[0] - 0.6 * size, edge[0] - 0.1 * size);
        let crosses = |item: &Item<T>| item.rect().x0 < right && item.rect().x1 > left;
        let is_ruled_off = |above: &Item<T>, below: &Item<T>| {
            let level = between(&rules.level, above.rect().y0, below.rect().y0);
            level
                .iter()
                .any(|rule| rule.from < left - size && rule.to > right + size)
        };
        let mut floor = f64::MIN;
        for run in items.chunk_by(|a, b| !crosses(a) && !crosses(b) && !is_ruled_off(a, b)) {
            if crosses(&run[0]) {
                floor = floor.max(run[0].rect().y1);
                continue;
            }
            let clear = &run[run
                .iter()
                .take_while(|item| item.rect().center().y < floor)
                .count()..];
            if let Some(gutter) = gutter(clear, right, size)
                && best.as_ref().is_none_or(|best| gutter.weight > best.weight)
            {
                best = Some(gutter);
            }
        }
    }
    best
}

/// Nothing in `items` crosses `x`. That is also true between a table's columns, and after the
/// numbers of a list.
fn gutter<T>(items: &[Item<T>], x: f64, size: f64) -> Option<Gutter> {
    let items = around_prose(items, size)?;
    let (left, right): (Vec<_>, Vec<_>) = items.iter().partition(|item| item.rect().x0 < x);
    if left.is_empty() || right.is_empty() {
        return None;
    }
    let reach = bounds(left.iter().map(|item| item.rect())).x1;
    let left = Side::new(&left, |rect| reach - rect.x1 < rect.width() / 2.0);
    let right = Side::new(&right, |rect| rect.x0 - x < 3.0 * size);
    let are_columns = left.is_prose() && right.is_prose()
        || left.stands_apart_from(&right)
        || right.stands_apart_from(&left)
        || left.is_running_text()
            && !right.begins_with_figures
            && (right.phrases.len() >= 3 || !right.prose.is_empty());
    let area = bounds(items.iter().map(Item::rect));
    are_columns.then_some(Gutter {
        x,
        top: area.y0,
        bottom: area.y1,
        weight: left.prose.len() + right.prose.len(),
    })
}

/// Without what blank space parts from the first and the last line of prose.
fn around_prose<'i, 'a, T>(items: &'i [Item<'a, T>], size: f64) -> Option<&'i [Item<'a, T>]> {
    let first = items.iter().position(|item| item.prose().is_some())?;
    let last = items.iter().rposition(|item| item.prose().is_some())?;
    let (mut start, mut floor) = (0, f64::MIN);
    for (index, item) in items.iter().enumerate() {
        if item.rect().y0 > floor + size {
            match index {
                _ if index <= first => start = index,
                _ if index > last => return Some(&items[start..index]),
                _ => {}
            }
        }
        floor = floor.max(item.rect().y1);
    }
    Some(&items[start..])
}

struct Side<'i, 'a> {
    phrases: Vec<&'i Line<'a>>,
    /// What borders on the gutter.
    prose: Vec<&'i Line<'a>>,
    /// Figures with no labels of their own belong to the lines across the gap.
    begins_with_figures: bool,
    has_table: bool,
}

impl<'i, 'a> Side<'i, 'a> {
    fn new<T>(items: &[&'i Item<'a, T>], borders: impl Fn(Rect) -> bool) -> Side<'i, 'a> {
        let mut phrases = Vec::from_iter(items.iter().filter_map(|item| item.phrase()));
        sort_by(&mut phrases, |phrase| phrase.baseline);
        let prose = phrases
            .iter()
            .filter(|phrase| phrase.is_prose() && borders(phrase.rect));
        let first = phrases.iter().filter(|phrase| borders(phrase.rect));
        Side {
            begins_with_figures: first.clone().filter(|phrase| phrase.is_number()).count() * 2
                > first.count(),
            prose: prose.copied().collect(),
            has_table: phrases.len() < items.len(),
            phrases,
        }
    }

    fn figures(&self) -> usize {
        self.phrases
            .iter()
            .filter(|phrase| phrase.is_number())
            .count()
    }

    fn is_prose(&self) -> bool {
        self.prose.len() >= 3 && self.figures() * 3 < self.prose.len() || self.is_running_text()
    }

    /// Sentences go on from line to line, as a table's labels do not.
    fn is_running_text(&self) -> bool {
        let going_on = self
            .prose
            .iter()
            .filter(|line| line.starts_in_lower_case())
            .count();
        going_on >= 5 && going_on * 5 >= self.prose.len() * 3
    }

    /// Prose beside something whose lines do not keep step with it.
    fn stands_apart_from(&self, other: &Side) -> bool {
        let keeps_step = |phrase: &&&Line| {
            let next = self
                .phrases
                .partition_point(|own| own.baseline < phrase.baseline - 0.6);
            self.phrases
                .get(next)
                .is_some_and(|own| own.baseline < phrase.baseline + 0.6)
        };
        let in_step = other.phrases.iter().filter(keeps_step).count();
        let is_out_of_step = other.phrases.len() >= 3 && in_step * 5 < other.phrases.len() * 2;
        let may_be_labels = other.figures() * 2 > other.phrases.len() && !self.is_running_text();
        self.is_prose() && (other.has_table || is_out_of_step && !may_be_labels)
    }
}
