//! Says where a page could not be read with confidence.

use super::canvas::Canvas;
use super::fonts::UNKNOWN;
use super::page::Block;

pub use moratus_core::output::UNREAD_PAGE as NO_TEXT;
pub const PICTURE: &str = "Most of this page is a picture, and text in pictures is not read.";
/// A page with fewer glyphs has only a heading or a stamp beside its pictures.
const FEW_GLYPHS: usize = 200;

pub fn about(canvas: &Canvas, blocks: &[Block]) -> Vec<&'static str> {
    let glyphs = canvas.glyphs.len();
    let pictured: f64 = canvas.shapes.images.iter().map(|image| image.area()).sum();
    let is_drawn = pictured > 0.4 * canvas.page.area() || canvas.shapes.curves.len() > 1500;
    let unknown = canvas.text.matches(UNKNOWN).count();
    // One that stands alone before a word is a bullet.
    let is_spoilt = |text: &str| {
        let mut rests = text.split(UNKNOWN).skip(1);
        rests.any(|rest| {
            !rest
                .strip_prefix(' ')
                .is_some_and(|rest| rest.starts_with(char::is_alphabetic))
        })
    };
    let has_spoilt_text = |block: &Block| match block {
        Block::Text(text) => is_spoilt(text),
        Block::Table(table) => table.cells().any(is_spoilt),
    };
    let is_unsure = |block: &Block| matches!(block, Block::Table(table) if table.is_unsure);
    let doubts = [
        (blocks.is_empty(), NO_TEXT),
        (
            !blocks.is_empty() && glyphs < FEW_GLYPHS && is_drawn,
            PICTURE,
        ),
        (
            canvas.invisible * 2 > glyphs,
            "This page's text was recognised from a scan, and its figures may be wrong.",
        ),
        (
            unknown > 0 && blocks.iter().any(has_spoilt_text) || unknown * 20 > glyphs,
            "Some characters on this page could not be read, and stand as \u{fffd}.",
        ),
        (
            canvas.guessed * 50 > glyphs,
            "This page's fonts do not name their characters, so these were guessed from their codes.",
        ),
        (
            is_garbled(&canvas.text),
            "This page's fonts seem to give the wrong characters, so its text cannot be trusted.",
        ),
        (
            blocks.iter().any(is_unsure),
            "A table on this page has unclear columns, so a figure may be under the wrong heading.",
        ),
    ];
    doubts
        .into_iter()
        .filter_map(|(holds, doubt)| holds.then_some(doubt))
        .collect()
}

/// A font with a private encoding gives signs that real text has few of.
fn is_garbled(text: &str) -> bool {
    let rare = text
        .chars()
        .filter(|c| "!\"#$&'*+<=>?@[\\]^`{}~¡¢¤¥¦¨©ª«¬¯".contains(*c))
        .count();
    let letters = text.chars().filter(|c| c.is_alphanumeric()).count();
    rare > 50 && rare * 2 > letters
}
