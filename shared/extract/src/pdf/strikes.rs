//! Finds the lines that strike text out, without which an old price would read as the current one.

use hayro_interpret::hayro_syntax::object::{Array, Dict, Name};
use hayro_interpret::hayro_syntax::page::Page;
use kurbo::{Affine, BezPath, Point};

use super::canvas::Glyph;
use super::form::HIDDEN;
use super::rules::{Rule, Rules};

/// How far above the baseline such a line runs, as a share of the type's size.
const HEIGHT: (f64, f64) = (0.15, 0.48);
/// A chart's or a table's line that crosses some text is mostly bare.
const MIN_COVERED: f64 = 0.65;
/// More lines than this at one height are a drawing.
const MAX_AT_ONE_HEIGHT: usize = 100;

/// The lines of a reviewer's annotations. Many name only the boxes of the words, and leave the drawing to the viewer.
pub fn annotated(page: &Page) -> BezPath {
    let annotations = page.raw().get::<Array>(&b"Annots"[..]).unwrap_or_default();
    let shown = annotations.filter_iter::<Dict>().filter(|it| {
        it.get::<Name>(&b"Subtype"[..])
            .is_some_and(|it| &*it == b"StrikeOut")
            && it.get::<u32>(&b"F"[..]).unwrap_or(0) & HIDDEN == 0
    });
    let mut lines = BezPath::new();
    for corners in shown.filter_map(|it| it.get::<Vec<f64>>(&b"QuadPoints"[..])) {
        for quad in corners.as_chunks::<8>().0 {
            // Writers disagree on the order of the corners, but the first two run along the text.
            let [a, b, c, d] = [0, 2, 4, 6].map(|at| Point::new(quad[at], quad[at + 1]));
            let (middle, half) = (a.midpoint(b).midpoint(c.midpoint(d)), (b - a) / 2.0);
            lines.move_to(middle - half);
            lines.line_to(middle + half);
        }
    }
    lines
}

/// Takes them out of the rules, where they would divide a table.
pub fn take<'a>(
    glyphs: impl Iterator<Item = &'a Glyph>,
    turn: Affine,
    rules: &mut Rules,
) -> Vec<Rule> {
    let mut covered = vec![0.0; rules.level.len()];
    for glyph in glyphs {
        for index in through(&rules.level, glyph, turn) {
            covered[index] += glyph.width;
        }
    }
    let mut covered = covered.into_iter();
    let is_strike = |rule: &mut Rule| covered.next() > Some(MIN_COVERED * rule.length());
    rules.level.extract_if(.., is_strike).collect()
}

/// The indexes of the lines that pass through the glyph's middle.
pub fn through(level: &[Rule], glyph: &Glyph, turn: Affine) -> impl Iterator<Item = usize> {
    let origin = turn * glyph.origin;
    let first_below =
        |height: f64| level.partition_point(|rule| rule.at < origin.y - height * glyph.size);
    let near = (first_below(HEIGHT.1)..first_below(HEIGHT.0)).take(MAX_AT_ONE_HEIGHT);
    let middle = origin.x + glyph.width / 2.0;
    near.filter(move |&index| (level[index].from..level[index].to).contains(&middle))
}
