//! Runs a page's drawing instructions, and keeps its glyphs and shapes.

use std::ops::Range;
use std::panic::resume_unwind;
use std::time::Instant;

use hayro_interpret::font::{Glyph as FontGlyph, GlyphRun};
use hayro_interpret::hayro_syntax::object::{Dict, String as PdfString};
use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, Paint, SoftMask,
};
use kurbo::{BezPath, Point, Rect, Shape, Vec2};

use super::covers::{Covers, is_box};
use super::fonts;
use super::geometry::sort_by;
use super::shapes::{Colour, Shapes};

/// A dense page of statistics has 20,000.
const MAX_GLYPHS: usize = 200_000;

pub struct Glyph {
    /// In the canvas's `text`.
    pub text: Range<usize>,
    pub origin: Point,
    /// Which way the text runs, in whole degrees clockwise.
    pub angle: i16,
    pub width: f64,
    pub size: f64,
    pub font: u32,
}

/// What a page unwinds with when it passes a limit, since the interpreter has no other way out.
pub enum Stop {
    OutOfTime,
    TooDense,
}

pub struct Canvas {
    pub text: String,
    pub glyphs: Vec<Glyph>,
    pub shapes: Shapes,
    pub covers: Covers,
    /// Glyphs that are not drawn, as those that were recognised in a scan.
    pub invisible: usize,
    /// Glyphs whose font does not say which characters they are.
    pub guessed: usize,
    pub page: Rect,
    clips: Vec<Rect>,
    /// For each open marked sequence, the text that stands for it and its first glyph.
    marked: Vec<Option<(String, usize)>>,
    deadline: Instant,
}

impl Canvas {
    pub fn new(page: Rect, deadline: Instant) -> Canvas {
        Canvas {
            text: String::new(),
            glyphs: Vec::new(),
            shapes: Shapes::default(),
            covers: Covers::default(),
            invisible: 0,
            guessed: 0,
            page,
            clips: Vec::new(),
            marked: Vec::new(),
            deadline,
        }
    }

    /// Bold type and shadows are imitated by printing a glyph again, a little to one side.
    pub fn drop_overprints(&mut self) {
        let glyphs = &self.glyphs;
        let text = |index: &usize| &self.text[glyphs[*index].text.clone()];
        let reach = |index: &usize| (0.3 * glyphs[*index].width).min(0.12 * glyphs[*index].size);
        let mut order = Vec::from_iter(0..glyphs.len());
        order.sort_by(|a, b| {
            text(a)
                .cmp(text(b))
                .then(glyphs[*a].origin.y.total_cmp(&glyphs[*b].origin.y))
        });
        let mut is_kept = vec![false; glyphs.len()];
        for line in order.chunk_by_mut(|a, b| {
            text(a) == text(b) && glyphs[*b].origin.y - glyphs[*a].origin.y < reach(a)
        }) {
            sort_by(line, |index| glyphs[*index].origin.x);
            let copies =
                line.chunk_by(|a, b| glyphs[*a].origin.distance(glyphs[*b].origin) < reach(a));
            copies
                .filter_map(|copies| copies.iter().min())
                .for_each(|first| is_kept[*first] = true);
        }
        let mut is_kept = is_kept.into_iter();
        self.glyphs.retain(|_| is_kept.next() == Some(true));
    }

    fn clip(&self) -> Rect {
        self.clips.last().copied().unwrap_or(self.page)
    }

    pub fn check_limits(&self) {
        if self.glyphs.len() > MAX_GLYPHS {
            resume_unwind(Box::new(Stop::TooDense));
        }
        if Instant::now() > self.deadline {
            resume_unwind(Box::new(Stop::OutOfTime));
        }
    }
}

fn colour(paint: &Paint) -> Option<Colour> {
    match paint {
        Paint::Color(colour) => Some(Colour(colour.to_rgba().to_rgba8())),
        Paint::Pattern(_) => None,
    }
}

fn angle(direction: Vec2) -> i16 {
    let degrees = direction.atan2().to_degrees();
    let upright = (degrees / 90.0).round() * 90.0;
    let snapped = if (degrees - upright).abs() < 4.0 {
        upright
    } else {
        degrees
    };
    (snapped.round() as i16).rem_euclid(360)
}

impl Device<'_> for Canvas {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, mode: &DrawMode) {
        self.check_limits();
        let Some(first) = run.glyphs().first() else {
            return;
        };
        let font = fonts::key(first);
        let [a, b, c, d, ..] = (props.transform * first.transform()).as_coeffs();
        let direction = Vec2::new(a, b).normalize();
        let (angle, up) = (angle(direction), direction.cross(Vec2::new(c, d)).abs());
        let is_invisible = matches!(mode, DrawMode::Invisible);
        let is_blank = !is_invisible
            && matches!(**first, FontGlyph::Outline(_))
            && colour(&props.paint).is_some_and(Colour::is_blank);
        for glyph in run.glyphs() {
            let [a, b, _, _, x, y] = (props.transform * glyph.transform()).as_coeffs();
            let origin = Point::new(x, y);
            let width = fonts::width(glyph, font, a.hypot(b), up);
            // White digits on white paper pad columns, and would join the number beside them.
            let middle = origin + direction * width / 2.0 + Vec2::new(c, d) * 300.0;
            if !(up > 0.0 && (up + width).is_finite() && self.page.contains(middle))
                || is_blank && !self.shapes.is_painted(middle)
            {
                continue;
            }
            let start = self.text.len();
            self.guessed += usize::from(fonts::write_text(glyph, &mut self.text));
            self.invisible += usize::from(is_invisible);
            self.glyphs.push(Glyph {
                text: start..self.text.len(),
                origin,
                angle,
                width,
                size: up * 1000.0,
                font: font as u32,
            });
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'_>, mode: &DrawMode) {
        self.check_limits();
        let (path, clip) = (props.transform * path, self.clip());
        let colour = colour(&props.paint);
        if matches!(mode, DrawMode::Fill(_) | DrawMode::FillAndStroke(..)) {
            self.shapes.fill(&path, colour, clip);
            let is_opaque = props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal;
            // A scan's recognised text lies under its paper.
            if is_opaque && colour == Some(Colour::PAPER) && self.invisible == 0 {
                self.covers.paint(&path, clip, self.glyphs.len());
            }
        }
        if matches!(mode, DrawMode::Stroke(_) | DrawMode::FillAndStroke(..)) {
            let colour = colour.filter(|_| matches!(mode, DrawMode::Stroke(_)));
            self.shapes.stroke(&path, colour, clip);
        }
    }

    fn draw_image(&mut self, image: Image<'_, '_>, props: ImageDrawProps<'_>) {
        self.check_limits();
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let place = props.transform.transform_rect_bbox(pixels);
        self.shapes.image(place.intersect(self.clip()));
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.check_limits();
        self.clips
            .push(clip.path.bounding_box().intersect(self.clip()));
        self.covers.enter(is_box(&clip.path));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
        self.covers.leave();
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let actual = properties.and_then(|all| all.get::<PdfString>(&b"ActualText"[..]));
        let actual = actual.map(|text| fonts::text_string(text.as_bytes()));
        self.marked
            .push(actual.map(|text| (text, self.glyphs.len())));
    }

    /// `ActualText` spells a ligature or a cluster. It may not replace digits that can be read.
    fn end_marked_content(&mut self) {
        let Some(Some((actual, from))) = self.marked.pop() else {
            return;
        };
        let glyphs = &mut self.glyphs[from..];
        let shows_digit = |glyph: &Glyph| self.text[glyph.text.clone()].contains(char::is_numeric);
        let is_odd = |c: char| c.is_control() || c == '\u{ad}' || fonts::is_right_to_left(c);
        if !(1..=4).contains(&glyphs.len())
            || !(1..=8).contains(&actual.chars().count())
            || actual.contains(is_odd)
            || glyphs.iter().any(shows_digit)
        {
            return;
        }
        let mut start = self.text.len();
        self.text.push_str(&actual);
        for glyph in glyphs {
            glyph.text = std::mem::replace(&mut start, self.text.len())..self.text.len();
        }
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'_>>,
        blend: BlendMode,
        _: bool,
        _: bool,
    ) {
        self.covers
            .enter(opacity >= 1.0 && mask.is_none() && blend == BlendMode::Normal);
    }

    fn pop_transparency_group(&mut self) {
        self.covers.leave();
    }
}
