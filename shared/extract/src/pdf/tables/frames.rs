//! Where rules suggest a table: a grid, or level rules of one length above each other.

use kurbo::Rect;

use crate::pdf::geometry::{bounds, sort_by};
use crate::pdf::rules::{Rule, Rules, between};

/// Rules that come this near are taken to meet.
const TOUCH: f64 = 2.5;
/// The ends of rules that belong together differ by no more.
const SLACK: f64 = 7.0;
const MIN_WIDTH: f64 = 50.0;
const MAX_FRAMES: usize = 100;

pub struct Frame {
    pub left: f64,
    pub right: f64,
    /// The heights at which it is crossed, from the top down.
    pub cuts: Vec<f64>,
}

/// Grids come first and the small before the large, since a box may be drawn around one.
pub fn of(rules: &Rules) -> Vec<Frame> {
    let level = bridged(&rules.level);
    let frame = |area: Rect| {
        let crosses = |rule: &&Rule| {
            let is_inside = (area.y0..=area.y1).contains(&rule.at);
            (rule.from - area.x0).abs() < SLACK && (rule.to - area.x1).abs() < SLACK
                || is_inside && rule.overlap(area.x0, area.x1) > 0.7 * area.width()
        };
        let mut cuts = Vec::from_iter(
            level
                .iter()
                .filter(crosses)
                .map(|rule| rule.at)
                .chain([area.y0, area.y1]),
        );
        sort_by(&mut cuts, |y| *y);
        cuts.dedup_by(|a, b| *a - *b < TOUCH);
        Frame {
            left: area.x0,
            right: area.x1,
            cuts,
        }
    };
    let mut grids = grids(rules);
    sort_by(&mut grids, |area| area.area());
    let mut lone = level.clone();
    sort_by(&mut lone, |rule| -rule.length());
    lone.dedup_by(|a, b| (a.from - b.from).abs() < 1.0 && (a.to - b.to).abs() < 1.0);
    let lone = lone
        .iter()
        .map(|rule| Rect::new(rule.from, rule.at, rule.to, rule.at));
    let areas = grids
        .into_iter()
        .chain(lone)
        .filter(|area| area.width() > MIN_WIDTH);
    areas
        .take(MAX_FRAMES)
        .map(frame)
        .filter(|frame| frame.cuts.len() > 1)
        .collect()
}

/// Some styles break a rule between columns.
fn bridged(level: &[Rule]) -> Vec<Rule> {
    let joined = level.chunk_by(|a, b| a.at == b.at && b.from - a.to < SLACK);
    joined
        .map(|pieces| Rule {
            to: pieces[pieces.len() - 1].to,
            ..pieces[0]
        })
        .collect()
}

/// The bounds of each set of rules that meet, if it has an upright one inside.
fn grids(rules: &Rules) -> Vec<Rect> {
    let count = rules.level.len();
    let mut parents = Vec::from_iter(0..count + rules.upright.len());
    for (index, upright) in rules.upright.iter().enumerate() {
        let first = rules
            .level
            .partition_point(|rule| rule.at < upright.from - TOUCH);
        let near = between(&rules.level, upright.from - TOUCH, upright.to + TOUCH);
        for (offset, level) in near.iter().enumerate() {
            if (level.from - TOUCH..=level.to + TOUCH).contains(&upright.at) {
                let (a, b) = (
                    root(&mut parents, first + offset),
                    root(&mut parents, count + index),
                );
                parents[a] = b;
            }
        }
    }
    let level = rules
        .level
        .iter()
        .map(|rule| Rect::new(rule.from, rule.at, rule.to, rule.at));
    let upright = rules
        .upright
        .iter()
        .map(|rule| Rect::new(rule.at, rule.from, rule.at, rule.to));
    let mut members = Vec::from_iter(
        level
            .chain(upright)
            .enumerate()
            .map(|(index, rect)| (root(&mut parents, index), rect)),
    );
    members.sort_by_key(|(root, _)| *root);
    let grid = |set: &[(usize, Rect)]| {
        let area = bounds(set.iter().map(|(_, rect)| *rect));
        let is_inside = |(_, rect): &(usize, Rect)| {
            rect.width() == 0.0 && rect.x0 > area.x0 + SLACK && rect.x0 < area.x1 - SLACK
        };
        set.iter().any(is_inside).then_some(area)
    };
    members
        .chunk_by(|a, b| a.0 == b.0)
        .filter_map(grid)
        .collect()
}

fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}
