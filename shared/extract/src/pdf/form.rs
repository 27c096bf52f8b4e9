//! The values of a form's fields that have no drawing of their own, and leave that to the viewer.

use hayro_interpret::hayro_syntax::object::{Array, Dict, Name, String as PdfString};
use hayro_interpret::hayro_syntax::page::Page;
use kurbo::{Affine, Point, Rect};

use super::canvas::{Canvas, Glyph};
use super::fonts;

/// The flags of an annotation that a viewer does not show.
pub const HIDDEN: u32 = 0b10_0010;
const PASSWORD: u32 = 1 << 13;
const SIZE: f64 = 10.0;

pub fn draw_values(page: &Page, upright: Affine, canvas: &mut Canvas) {
    let annotations = page.raw().get::<Array>(&b"Annots"[..]).unwrap_or_default();
    for (value, area) in annotations.filter_iter().filter_map(|it| undrawn(&it)) {
        canvas.check_limits();
        let area = upright.transform_rect_bbox(area);
        let start = canvas.text.len();
        canvas.text.push_str(&value);
        canvas.glyphs.push(Glyph {
            text: start..canvas.text.len(),
            origin: Point::new(area.x0 + 2.0, area.center().y + 0.3 * SIZE),
            angle: 0,
            width: area.width().min(value.len() as f64 * SIZE / 2.0),
            size: SIZE,
            font: 0,
        });
    }
}

fn undrawn(widget: &Dict) -> Option<(String, Rect)> {
    let has = |dict: &Dict, key: &[u8], flags| dict.get::<u32>(key).unwrap_or(0) & flags != 0;
    let field = match widget.contains_key(&b"V"[..]) {
        true => widget.clone(),
        false => widget.get::<Dict>(&b"Parent"[..])?,
    };
    let is_shown = &*widget.get::<Name>(&b"Subtype"[..])? == b"Widget"
        && !widget.contains_key(&b"AP"[..])
        && !has(widget, b"F", HIDDEN)
        && !has(&field, b"Ff", PASSWORD);
    let value = fonts::text_string(field.get::<PdfString>(&b"V"[..])?.as_bytes());
    let value = Vec::from_iter(value.split_whitespace()).join(" ");
    let [x0, y0, x1, y1] = widget.get::<[f64; 4]>(&b"Rect"[..])?;
    let area = Rect::new(x0, y0, x1, y1);
    (is_shown && !value.is_empty() && area.is_finite()).then_some((value, area))
}
