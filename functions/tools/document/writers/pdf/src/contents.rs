//! Whether a document has a table of contents, and how deep it goes.

use moratus_markdown::model::Block;

use crate::size::Size;

/// A shorter document is taken in without one.
pub const MIN_PAGES: usize = 5;
const MIN_HEADINGS: usize = 4;
/// Under a smaller `max_pages`, the room is better spent on the text.
const MIN_ALLOWED_PAGES: u32 = 8;
/// A lower level is listed only while the list stays within about a page.
const MAX_ENTRIES: usize = 42;
const MAX_LEVELS: u8 = 2;

pub fn is_allowed(size: &Size, max_pages: Option<u32>) -> bool {
    size.headings >= MIN_HEADINGS && max_pages.is_none_or(|limit| limit >= MIN_ALLOWED_PAGES)
}

/// The highest and the lowest level to list. Headings in lists and quotes are not sections.
pub fn levels(blocks: &[Block]) -> Option<[u8; 2]> {
    let levels = blocks.iter().filter_map(|block| match block {
        Block::Heading { level, .. } => Some(*level),
        _ => None,
    });
    let highest = levels.clone().min()?;
    let entries = |lowest: u8| levels.clone().filter(|level| *level <= lowest).count();
    let mut lowest = highest + MAX_LEVELS - 1;
    while lowest > highest && entries(lowest) > MAX_ENTRIES && entries(lowest - 1) > 1 {
        lowest -= 1;
    }
    Some([highest, lowest])
}
