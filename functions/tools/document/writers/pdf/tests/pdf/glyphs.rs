//! The glyphs that a PDF draws, in its own order.

use hayro_interpret::font::GlyphRun;
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::kurbo::{Affine, BezPath};
use hayro_interpret::*;

pub struct Glyph {
    pub text: String,
    pub x: f32,
    pub size: f32,
}

pub fn of_pages(bytes: Vec<u8>) -> Vec<Vec<Glyph>> {
    let pdf = Pdf::new(bytes).unwrap();
    let (cache, mut pages) = (InterpreterCache::new(), Vec::new());
    for page in pdf.pages().iter() {
        let (area, mut drawn) = (page.media_box().to_kurbo(), Drawn(Vec::new()));
        let mut context = Context::new(
            Affine::IDENTITY,
            area,
            &cache,
            pdf.xref(),
            Default::default(),
        );
        interpret_page(page, &mut context, &mut drawn);
        pages.push(drawn.0);
    }
    pages
}

struct Drawn(Vec<Glyph>);

impl Device<'_> for Drawn {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        for glyph in run.glyphs() {
            let [scale, .., x, _] = (props.transform * glyph.transform()).as_coeffs();
            let text = match glyph.as_unicode() {
                Some(BfString::Char(letter)) => letter.into(),
                Some(BfString::String(text)) => text,
                None => String::new(),
            };
            let (x, size) = (x as f32, (scale * 1000.0) as f32);
            self.0.push(Glyph { text, x, size });
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {}
    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'_>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}
