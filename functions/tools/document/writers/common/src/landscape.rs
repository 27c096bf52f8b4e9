//! Which blocks go on pages that lie on their side.

use moratus_markdown::model::{Block, Table, plain_text};

/// In bytes. Such a line is not left alone on a page before or after a wide table.
const SHORT_LINE: usize = 400;

/// The blocks in order, in stretches that are wide or not. A wide table takes with it its heading,
/// its lead-in, its caption and its source. A page break between two stretches is left out.
pub fn stretches(blocks: &[Block], is_wide: impl Fn(&Table) -> bool) -> Vec<(&[Block], bool)> {
    let mut wide = vec![false; blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        if !matches!(block, Block::Table(table) if is_wide(table)) {
            continue;
        }
        let is_heading = |at: &usize| matches!(blocks[*at], Block::Heading { .. });
        let mut first =
            index - usize::from(matches!(blocks[..index].last(), Some(Block::Caption(_))));
        if let [.., Block::Heading { .. }, Block::Paragraph(line)] = &blocks[..first]
            && plain_text(line).len() <= SHORT_LINE
        {
            first -= 1;
        }
        first -= (0..first).rev().take_while(is_heading).count();
        let last = index + usize::from(blocks.get(index + 1).is_some_and(Block::names_source));
        wide[first..=last].fill(true);
    }
    // Nor is a page spent on a few lines before the first, or after the last.
    let is_short = |it: &Block| matches!(it, Block::Paragraph(line) | Block::Heading { content: line, .. } if plain_text(line).len() <= SHORT_LINE);
    if let Some((first, last)) = wide
        .iter()
        .position(|it| *it)
        .zip(wide.iter().rposition(|it| *it))
    {
        for end in [0..first, last + 1..blocks.len()] {
            let is_few = end.len() <= 2 && blocks[end.clone()].iter().all(is_short);
            wide[end].fill(is_few);
        }
    }
    let mut rest = blocks;
    let stretches = wide.chunk_by(|a, b| a == b).filter_map(|run| {
        let mut stretch = rest.split_off(..run.len())?;
        let is_idle =
            |it: Option<&Block>| matches!(it, Some(Block::PageBreak | Block::SpeakerNote(_)));
        while stretch.len() < blocks.len() && is_idle(stretch.first()) {
            stretch = &stretch[1..];
        }
        while !rest.is_empty() && is_idle(stretch.last()) {
            stretch = &stretch[..stretch.len() - 1];
        }
        (!stretch.is_empty()).then_some((stretch, run[0]))
    });
    stretches.collect()
}
