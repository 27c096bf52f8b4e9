//! The lines that a reader sees, whether they are drawn whole, in pieces or as the edge of a shade.

use kurbo::{Affine, Point, Rect};

use super::geometry::sort_by;
use super::shapes::{Colour, Shapes};

/// Lines that are nearer are one, as a double rule is.
const NEAR: f64 = 2.2;
/// Each edge is compared with each box.
const MAX_BOXES: usize = 3000;

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// A level rule's y, or an upright one's x.
    pub at: f64,
    pub from: f64,
    pub to: f64,
}

impl Rule {
    pub fn length(&self) -> f64 {
        self.to - self.from
    }

    pub fn overlap(&self, from: f64, to: f64) -> f64 {
        self.to.min(to) - self.from.max(from)
    }
}

/// Each list is in order of `at`.
#[derive(Clone, Default)]
pub struct Rules {
    pub level: Vec<Rule>,
    pub upright: Vec<Rule>,
}

/// Those of a list whose `at` is in the range.
pub fn between(rules: &[Rule], from: f64, to: f64) -> &[Rule] {
    let rules = &rules[rules.partition_point(|rule| rule.at < from)..];
    &rules[..rules.partition_point(|rule| rule.at <= to)]
}

impl Rules {
    pub fn of(shapes: &Shapes, turn: Affine) -> Rules {
        let mut rules = Rules::default();
        for line in shapes.lines.iter().copied().chain(edges(&shapes.boxes)) {
            let Rect { x0, y0, x1, y1 } = turn.transform_rect_bbox(line);
            if y1 - y0 < 0.01 {
                rules.level.push(Rule {
                    at: y0,
                    from: x0,
                    to: x1,
                });
            } else if x1 - x0 < 0.01 {
                rules.upright.push(Rule {
                    at: x0,
                    from: y0,
                    to: y1,
                });
            }
        }
        Rules {
            level: join(rules.level),
            upright: join(rules.upright),
        }
    }

    pub fn within(&self, area: Rect) -> Rules {
        let pick = |rules, (low, high): (f64, f64), (from, to)| {
            let near = between(rules, low - NEAR, high + NEAR).iter();
            Vec::from_iter(near.filter(|rule| rule.overlap(from, to) > NEAR).copied())
        };
        Rules {
            level: pick(&self.level, (area.y0, area.y1), (area.x0, area.x1)),
            upright: pick(&self.upright, (area.x0, area.x1), (area.y0, area.y1)),
        }
    }

    /// Whether an upright rule passes between the two places on a line.
    pub fn parts(&self, left: f64, right: f64, y: f64) -> bool {
        let passes = |rule: &Rule| rule.from < y && y < rule.to;
        between(&self.upright, left, right).iter().any(passes)
    }

    /// The box of rules around it, if its sides are within `reach`.
    pub fn cell_around(&self, rect: Rect, reach: f64) -> Option<Rect> {
        let Point { x, y } = rect.center();
        let passes = |along: f64| move |rule: &&Rule| rule.from < along && along < rule.to;
        let (level, upright) = (&self.level, &self.upright);
        Some(Rect::new(
            between(upright, x - reach, x).iter().rfind(passes(y))?.at,
            between(level, rect.y0 - 2.0 * reach, y)
                .iter()
                .rfind(passes(x))?
                .at,
            between(upright, x, x + reach).iter().find(passes(y))?.at,
            between(level, y, rect.y1 + 2.0 * reach)
                .iter()
                .find(passes(x))?
                .at,
        ))
    }
}

/// The sides of boxes at which the colour changes. A word processor shades a cell line by line.
fn edges(boxes: &[(Rect, Colour)]) -> Vec<Rect> {
    if boxes.len() > MAX_BOXES {
        return Vec::new();
    }
    let colour_at = |point: Point| {
        let top = boxes.iter().rev().find(|(rect, _)| rect.contains(point));
        top.map_or(Colour::PAPER, |(_, colour)| *colour)
    };
    let sides = boxes.iter().flat_map(|&(Rect { x0, y0, x1, y1 }, _)| {
        [
            (Rect::new(x0, y0, x1, y0), (0.0, 0.7)),
            (Rect::new(x0, y1, x1, y1), (0.0, 0.7)),
            (Rect::new(x0, y0, x0, y1), (0.7, 0.0)),
            (Rect::new(x1, y0, x1, y1), (0.7, 0.0)),
        ]
    });
    let seen = sides
        .filter(|&(side, step)| colour_at(side.center() - step) != colour_at(side.center() + step));
    seen.map(|(side, _)| side).collect()
}

fn join(mut pieces: Vec<Rule>) -> Vec<Rule> {
    sort_by(&mut pieces, |piece| piece.at);
    let (mut rules, mut rest) = (Vec::<Rule>::new(), &mut pieces[..]);
    while let Some(&Rule { at, .. }) = rest.first() {
        let (row, later) = rest.split_at_mut(rest.partition_point(|piece| piece.at <= at + NEAR));
        rest = later;
        let at = row[row.len() / 2].at;
        sort_by(row, |piece| piece.from);
        for piece in row {
            match rules.last_mut() {
                Some(last) if last.at == at && piece.from <= last.to + NEAR => {
                    last.to = last.to.max(piece.to)
                }
                _ => rules.push(Rule { at, ..*piece }),
            }
        }
    }
    rules.retain(|rule| rule.length() > 4.0);
    rules
}
