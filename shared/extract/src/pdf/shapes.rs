//! What a page draws beside its text: lines, shaded boxes, curves and images.

use kurbo::{BezPath, PathEl, PathSeg, Point, Rect, Shape};

/// Of each kind. A page with more is a map or a drawing.
const MAX_SHAPES: usize = 20_000;
/// A filled box that is no thicker is a line.
const THIN: f64 = 3.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Colour(pub [u8; 4]);

impl Colour {
    pub const PAPER: Colour = Colour([255; 4]);

    /// It cannot be seen on bare paper.
    pub fn is_blank(self) -> bool {
        self.0[3] == 0 || self.0[..3].iter().all(|part| *part > 252)
    }
}

#[derive(Default)]
pub struct Shapes {
    /// Level or upright, and of no thickness.
    pub lines: Vec<Rect>,
    /// In the order of painting.
    pub boxes: Vec<(Rect, Colour)>,
    /// The bounds of curves and slanted lines, which charts have and tables do not.
    pub curves: Vec<Rect>,
    pub images: Vec<Rect>,
    painted: Vec<Rect>,
}

fn keep<T>(list: &mut Vec<T>, shape: T) {
    if list.len() < MAX_SHAPES {
        list.push(shape);
    }
}

fn is_straight(segment: PathSeg) -> bool {
    let size = segment.bounding_box().size();
    size.min_side() < 0.6
        || matches!(segment, PathSeg::Line(_)) && size.min_side() < size.max_side() / 100.0
}

fn parts(path: &BezPath) -> impl Iterator<Item = &[PathEl]> {
    let starts = |element: &PathEl| matches!(element, PathEl::MoveTo(_));
    let parts = path.elements().chunk_by(move |_, next| !starts(next));
    parts.filter(move |part| starts(&part[0]))
}

impl Shapes {
    pub fn fill(&mut self, path: &BezPath, colour: Option<Colour>, clip: Rect) {
        for part in parts(path) {
            let rect = part.bounding_box().intersect(clip);
            if !rect.is_finite() || rect.size().max_side() == 0.0 {
                continue;
            }
            if rect.size().min_side() <= THIN {
                self.line(rect, colour);
                continue;
            }
            if !colour.is_some_and(Colour::is_blank) {
                keep(&mut self.painted, rect);
            }
            if !part.path_segments(1.0).all(is_straight) {
                // A box with round corners is no chart.
                if part.area().abs() < 0.9 * rect.area() {
                    keep(&mut self.curves, rect);
                }
            } else if let Some(colour) = colour.filter(|colour| colour.0[3] > 0) {
                keep(&mut self.boxes, (rect, colour));
            }
        }
    }

    pub fn stroke(&mut self, path: &BezPath, colour: Option<Colour>, clip: Rect) {
        let clip = clip.inflate(1.0, 1.0);
        for segment in path.segments() {
            let rect = segment.bounding_box();
            if !rect.is_finite() || !rect.overlaps(clip) {
                continue;
            }
            if is_straight(segment) {
                self.line(rect.intersect(clip), colour);
            } else {
                keep(&mut self.curves, rect.intersect(clip));
            }
        }
    }

    pub fn image(&mut self, rect: Rect) {
        if rect.size().min_side() <= THIN {
            return self.line(rect, None);
        }
        keep(&mut self.images, rect);
        keep(&mut self.painted, rect);
    }

    /// Whether white would show there. On a crowded page it is taken to.
    pub fn is_painted(&self, point: Point) -> bool {
        let covers = |rect: &Rect| rect.inflate(THIN, THIN).contains(point);
        self.painted.len() > 2000 || self.painted.iter().rev().any(covers)
    }

    fn line(&mut self, rect: Rect, colour: Option<Colour>) {
        let Point { x, y } = rect.center();
        if colour.is_some_and(Colour::is_blank) && !self.is_painted(rect.center()) {
            return;
        }
        // A thin strip in the colour of the box that it touches only pads that box.
        let mut recent = self.boxes.iter().rev().take(4);
        if recent.any(|(shaded, shade)| {
            Some(*shade) == colour && shaded.inflate(0.5, 0.5).overlaps(rect)
        }) && rect.area() > 0.0
        {
            return keep(&mut self.boxes, (rect, colour.unwrap_or(Colour::PAPER)));
        }
        let line = match rect.width() >= rect.height() {
            true => Rect::new(rect.x0, y, rect.x1, y),
            false => Rect::new(x, rect.y0, x, rect.y1),
        };
        keep(&mut self.lines, line);
    }
}
