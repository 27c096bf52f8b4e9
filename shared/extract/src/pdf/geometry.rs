//! Comparisons of boxes on a page, whose y grows downwards.

use kurbo::Rect;

/// Negative for a gap.
pub fn x_overlap(a: Rect, b: Rect) -> f64 {
    a.x1.min(b.x1) - a.x0.max(b.x0)
}

pub fn y_overlap(a: Rect, b: Rect) -> f64 {
    a.y1.min(b.y1) - a.y0.max(b.y0)
}

pub fn bounds(rects: impl IntoIterator<Item = Rect>) -> Rect {
    let all = rects.into_iter().reduce(|all, rect| all.union(rect));
    all.unwrap_or_default()
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

pub fn sort_by<T>(items: &mut [T], key: impl Fn(&T) -> f64) {
    items.sort_by(|a, b| key(a).total_cmp(&key(b)));
}
