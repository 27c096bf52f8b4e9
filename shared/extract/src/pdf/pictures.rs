//! The pages whose content is a picture, for a model that can look at them.

use bytes::Bytes;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings, render};
use hayro_interpret::InterpreterSettings;
use moratus_images::Image;

use super::doubts::{NO_TEXT, PICTURE};
use super::{PAGE_MARK, open};

/// About 150 dots an inch, at which small print can be read.
const LONG_SIDE: f32 = 1700.0;

/// Where the mark of each such page starts in the text, and the page's number.
pub fn pictured_pages(text: &str) -> impl Iterator<Item = (usize, u32)> {
    text.match_indices(PAGE_MARK).filter_map(|(at, _)| {
        let (number, rest) = text[at + PAGE_MARK.len()..].split_once(']')?;
        let note = rest.trim_start().strip_prefix('[')?;
        [NO_TEXT, PICTURE]
            .iter()
            .any(|it| note.starts_with(it))
            .then_some((at, number.parse().ok()?))
    })
}

pub(crate) fn draw_pages(bytes: &Bytes, numbers: &[u32]) -> Vec<(u32, Image)> {
    let drawn = numbers.iter().filter_map(|&number| {
        // An open file keeps every picture that it has unpacked.
        let pdf = open(bytes).ok()?;
        let page = pdf.pages().get(number.checked_sub(1)? as usize)?;
        let (width, height) = page.render_dimensions();
        let scale = LONG_SIDE / width.max(height);
        let size = PixmapSettings {
            x_scale: scale,
            y_scale: scale,
            bg_color: WHITE,
        };
        let pixels = render(
            page,
            &RenderCache::new(),
            &InterpreterSettings::default(),
            &RenderSettings::default(),
            &size,
        );
        let image = moratus_images::of_rgba(
            pixels.width().into(),
            pixels.height().into(),
            pixels.data_as_u8_slice().to_vec(),
        );
        Some((number, image?))
    });
    drawn.collect()
}
