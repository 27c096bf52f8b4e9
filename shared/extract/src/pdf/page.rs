//! One page's glyphs and shapes, as paragraphs and tables in reading order.

use std::collections::BTreeMap;

use kurbo::{Affine, Rect};

use super::canvas::Canvas;
use super::geometry::{median, sort_by};
use super::layout::{self, Item};
use super::lines::{self, Line};
use super::paragraphs;
use super::rules::Rules;
use super::strikes;
use super::tables::{self, Artwork, Found};
use super::words::{self, Word};

/// Text at further angles, as around a seal, is read as if it were level.
const MAX_ANGLES: usize = 8;

pub enum Block {
    Text(String),
    Table(Found),
}

struct Layer {
    /// Makes its text run from left to right.
    turn: Affine,
    words: Vec<Word>,
    art: Artwork,
}

/// Text that runs another way than most comes last, unless it is in a table's cell.
pub fn blocks(canvas: &Canvas) -> Vec<Block> {
    let mut counts: BTreeMap<i16, usize> = BTreeMap::new();
    for glyph in &canvas.glyphs {
        *counts.entry(glyph.angle).or_default() += 1;
    }
    let mut angles = Vec::from_iter(counts.keys().copied());
    angles.sort_by_key(|angle| std::cmp::Reverse(counts[angle]));
    angles.truncate(MAX_ANGLES);
    let layer = |&angle: &i16| {
        let turn = Affine::rotate(-f64::from(angle).to_radians());
        let mut rules = if angle % 90 == 0 {
            Rules::of(&canvas.shapes, turn)
        } else {
            Rules::default()
        };
        let is_last = angles.last() == Some(&angle);
        let glyphs = canvas
            .glyphs
            .iter()
            .filter(|glyph| glyph.angle == angle || is_last && !angles.contains(&glyph.angle));
        let strikes = strikes::take(glyphs.clone(), turn, &mut rules);
        let curves = canvas
            .shapes
            .curves
            .iter()
            .map(|curve| turn.transform_rect_bbox(*curve));
        let boxes = canvas
            .shapes
            .boxes
            .iter()
            .map(|(rect, _)| turn.transform_rect_bbox(*rect));
        Layer {
            turn,
            words: words::of(glyphs, &canvas.text, turn, &rules, &strikes),
            art: Artwork {
                rules,
                curves: curves.collect(),
                boxes: boxes.collect(),
            },
        }
    };
    let mut layers = Vec::from_iter(angles.iter().map(layer));
    if let [main, others @ ..] = &mut layers[..] {
        others.iter_mut().for_each(|other| adopt_cells(main, other));
    }
    layers.iter().flat_map(read).collect()
}

/// A narrow column's heading is often set on end. Each of its lines becomes one word of the page.
fn adopt_cells(main: &mut Layer, other: &mut Layer) {
    if other.words.len() > main.words.len() {
        return;
    }
    let turn = main.turn * other.turn.inverse();
    let lines = lines::of(&other.words);
    let mut left = Vec::new();
    let mut cells: Vec<(Rect, Word)> = Vec::new();
    for phrase in lines.iter().flat_map(|line| line.phrases(&other.art.rules)) {
        let rect = turn.transform_rect_bbox(phrase.rect);
        let Some(cell) = main.art.rules.cell_around(rect, 10.0 * phrase.size) else {
            left.extend(phrase.words.into_iter().cloned());
            continue;
        };
        match cells
            .iter_mut()
            .rev()
            .take(200)
            .find(|(other, _)| *other == cell)
        {
            Some((_, word)) => lines::append(&mut word.text, &phrase.text()),
            None => {
                let mut word = Word {
                    text: phrase.text(),
                    rect,
                    ..phrase.words[0].clone()
                };
                word.place(cell.center().y + 0.3 * phrase.size, phrase.size);
                cells.push((cell, word));
            }
        }
    }
    main.words.extend(cells.into_iter().map(|(_, word)| word));
    other.words = left;
}

fn read(Layer { words, art, .. }: &Layer) -> Vec<Block> {
    let (found, rest) = tables::ruled(words, art);
    let sizes = [
        median(rest.iter().map(|word| word.size)),
        median(words.iter().map(|word| word.size)),
    ];
    let body_size = sizes.into_iter().flatten().fold(0.0, f64::max);
    let lines = lines::of(rest);
    let phrases = lines
        .iter()
        .flat_map(|line| line.phrases(&art.rules))
        .map(Item::Phrase);
    let items = phrases.chain(
        found
            .into_iter()
            .map(|table| Item::Table(table.area, table)),
    );
    let mut blocks = Vec::new();
    for zone in layout::zones(items.collect(), &art.rules) {
        let start = blocks.len();
        read_zone(zone, art, body_size, &mut blocks);
        join_columns(&mut blocks, start);
    }
    blocks
}

fn read_zone(zone: Vec<Item<Found>>, art: &Artwork, body_size: f64, blocks: &mut Vec<Block>) {
    let (mut words, mut found) = (Vec::new(), Vec::new());
    for item in zone {
        match item {
            Item::Phrase(phrase) => words.extend(phrase.words),
            Item::Table(_, table) => found.push(table),
        }
    }
    let (aligned, lines) = tables::aligned(lines::of(words), art);
    found.extend(aligned);
    sort_by(&mut found, |table| table.area.y0);
    let text = |lines: &[Line]| {
        paragraphs::of(lines, body_size)
            .into_iter()
            .map(Block::Text)
    };
    let mut rest = &lines[..];
    for table in found {
        let (above, below) =
            rest.split_at(rest.partition_point(|line| line.baseline < table.area.y0 + line.size));
        blocks.extend(text(above));
        blocks.push(Block::Table(table));
        rest = below;
    }
    blocks.extend(text(rest));
}

/// A sentence that goes on at the top of the next column.
fn join_columns(blocks: &mut Vec<Block>, start: usize) {
    if let Some([Block::Text(before), Block::Text(after)]) = start
        .checked_sub(1)
        .and_then(|last| blocks.get_mut(last..=start))
        && after.starts_with(char::is_lowercase)
        && !paragraphs::ends_sentence(before)
        && !before.starts_with('#')
    {
        lines::append(before, after);
        blocks.remove(start);
    }
}
