//! White boxes that are painted over text, as an editor does before it types a new figure there.

use kurbo::{BezPath, PathEl, Rect, Shape, Vec2};

use super::canvas::Glyph;

/// Corrections come last on a page, so the latest are looked at.
const MAX_COVERS: usize = 500;

#[derive(Default)]
pub struct Covers {
    /// Each with the count of glyphs that were drawn before it.
    boxes: Vec<(Rect, usize)>,
    /// For each open clip and group: whether a box in it surely hides what is below.
    layers: Vec<bool>,
}

pub fn is_box(path: &BezPath) -> bool {
    let starts = path.iter().filter(|it| matches!(it, PathEl::MoveTo(_)));
    starts.count() == 1 && path.area().abs() > 0.99 * path.bounding_box().area()
}

impl Covers {
    pub fn enter(&mut self, is_solid: bool) {
        self.layers.push(is_solid && self.is_solid());
    }

    pub fn leave(&mut self) {
        self.layers.pop();
    }

    pub fn paint(&mut self, path: &BezPath, clip: Rect, glyphs: usize) {
        if glyphs > 0 && self.is_solid() && is_box(path) {
            self.boxes
                .push((path.bounding_box().intersect(clip), glyphs));
        }
    }

    pub fn remove_covered(&self, glyphs: &mut Vec<Glyph>) {
        let latest = &self.boxes[self.boxes.len().saturating_sub(MAX_COVERS)..];
        let mut drawn = 0;
        glyphs.retain(|glyph| {
            drawn += 1;
            let later = &latest[latest.partition_point(|it| it.1 < drawn)..];
            let along = Vec2::from_angle(f64::from(glyph.angle).to_radians());
            let foot = glyph.origin + along * glyph.width / 2.0;
            let up = Vec2::new(along.y, -along.x) * glyph.size;
            let hides = |it: &Rect| it.contains(foot + up * 0.15) && it.contains(foot + up * 0.55);
            !later.iter().any(|it| hides(&it.0))
        });
    }

    fn is_solid(&self) -> bool {
        self.layers.last() != Some(&false)
    }
}
