//! Where a slide's shapes stand. A file lists them from back to front, which says nothing of which
//! label a figure belongs to.

use kurbo::{Point, Rect, Size};

use super::xml::Node;

/// A slide with more is a map or a drawing.
const MAX_BOXES: usize = 200;
const MAX_FIGURE_CHARS: usize = 16;
const MAX_LABEL_CHARS: usize = 80;

struct TextBox {
    /// Among its group's children.
    place: usize,
    area: Rect,
    is_figure: bool,
}

/// A placeholder that stands where its layout says has none.
fn area(shape: Node) -> Option<Rect> {
    let frame = shape
        .child("xfrm")
        .or(shape.children().find_map(|it| it.child("xfrm")))?;
    let (corner, size) = (frame.child("off")?, frame.child("ext")?);
    Some(Rect::from_origin_size(
        Point::new(corner.number("x")?, corner.number("y")?),
        Size::new(size.number("cx")?, size.number("cy")?),
    ))
}

pub fn slide_area(presentation: Node) -> Option<Rect> {
    let size = presentation.child("sldSz")?;
    Some(Rect::new(0.0, 0.0, size.number("cx")?, size.number("cy")?))
}

/// `slide` is `None` inside a group, which has coordinates of its own.
pub fn is_shown(shape: Node, slide: Option<Rect>) -> bool {
    let properties = shape.children().find_map(|it| it.child("cNvPr"));
    !properties.is_some_and(|it| it.is_true("hidden"))
        && area(shape).zip(slide).is_none_or(|it| it.0.overlaps(it.1))
}

/// The places of each figure and its label, in reading order, where they clearly are a pair.
pub fn pairs(shapes: &[Node]) -> Vec<[usize; 2]> {
    let boxes = Vec::from_iter(shapes.iter().enumerate().filter_map(text_box));
    if boxes.len() > MAX_BOXES {
        return Vec::new();
    }
    let pair = |figure: &TextBox| {
        let label = partner(figure, &boxes)?;
        let is_mutual = partner(label, &boxes)?.place == figure.place;
        let (from, to) = (label.area.center(), figure.area.center());
        let is_beside = gaps(label, figure).0 > gaps(label, figure).1;
        let is_first = if is_beside {
            from.x <= to.x
        } else {
            from.y <= to.y
        };
        let pair = if is_first {
            [label, figure]
        } else {
            [figure, label]
        };
        is_mutual.then_some(pair.map(|it| it.place))
    };
    let pairs = Vec::from_iter(boxes.iter().filter(|it| it.is_figure).filter_map(pair));
    let is_paired = |it: &&TextBox| pairs.iter().any(|pair| pair.contains(&it.place));
    let figures = Vec::from_iter(boxes.iter().filter(|it| it.is_figure).filter(is_paired));
    // A label that is left over in a figure's row shows that the boxes are a table.
    let mut spare = boxes.iter().filter(|it| !it.is_figure && !is_paired(it));
    let is_table = spare.any(|label| figures.iter().any(|it| gaps(label, it).1 < 0.0));
    // One figure cannot be mistaken for another.
    if pairs.len() > 1 && !is_table {
        pairs
    } else {
        Vec::new()
    }
}

fn text_box((place, shape): (usize, &Node)) -> Option<TextBox> {
    let body = shape
        .child("txBody")
        .filter(|it| it.all("p").count() == 1)?;
    let text = String::from_iter(body.descendants("t").map(Node::text));
    let count = |kind: fn(char) -> bool| text.chars().filter(|c| kind(*c)).count();
    let length = text.trim().chars().count();
    let is_free = shape.path(&["nvSpPr", "nvPr", "ph"]).is_none();
    (is_free && (1..=MAX_LABEL_CHARS).contains(&length)).then_some(TextBox {
        place,
        area: area(*shape)?,
        is_figure: length <= MAX_FIGURE_CHARS
            && count(char::is_numeric) > 0
            && !text.trim_start().starts_with(char::is_alphabetic),
    })
}

/// Across and down. Below zero they overlap.
fn gaps(a: &TextBox, b: &TextBox) -> (f64, f64) {
    let (a, b) = (a.area, b.area);
    (
        a.x0.max(b.x0) - a.x1.min(b.x1),
        a.y0.max(b.y0) - a.y1.min(b.y1),
    )
}

/// The box of the other kind in its row or column that is much nearer than any other.
fn partner<'a>(own: &TextBox, boxes: &'a [TextBox]) -> Option<&'a TextBox> {
    let others = boxes.iter().filter(|it| it.is_figure != own.is_figure);
    let mut near = Vec::from_iter(others.filter_map(|it| {
        let (across, down) = gaps(own, it);
        (across.min(down) < 0.0).then_some((across.max(down).max(0.0), it))
    }));
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (gap, nearest) = *near.first()?;
    let is_close = gap <= own.area.height().max(nearest.area.height());
    (is_close && near.get(1).is_none_or(|it| it.0 > 2.0 * gap)).then_some(nearest)
}
