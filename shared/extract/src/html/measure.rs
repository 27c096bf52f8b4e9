//! How much text, link text and prose lies under each node.

use super::dom::{Dom, Id, PerNode, ROOT, is_block, is_heading};

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub text: u32,
    pub link: u32,
    /// Unlinked text in runs that are long enough to be sentences.
    pub prose: u32,
    /// The part of `prose` that lies in no block further down.
    pub own_prose: u32,
}

impl Size {
    pub fn link_share(self) -> f32 {
        share(self.link, self.text)
    }
}

pub fn share(part: u32, whole: u32) -> f32 {
    part as f32 / whole.max(1) as f32
}

pub fn measure(dom: &Dom) -> PerNode<Size> {
    let mut sizes = dom.per_node();
    visit(dom, ROOT, false, &mut sizes);
    sizes
}

/// Returns the text and link text that no block has claimed yet.
fn visit(dom: &Dom, id: Id, in_link: bool, sizes: &mut PerNode<Size>) -> (u32, u32) {
    if let Some(text) = dom.text(id) {
        let text = text.chars().map(weight).sum();
        let link = if in_link { text } else { 0 };
        sizes[id] = Size {
            text,
            link,
            ..Size::default()
        };
        return (text, link);
    }
    let tag = dom.tag(id);
    // Links to a place in the same page are mostly headings' own anchors.
    let links = |href: &str| href == "#" || !href.starts_with('#');
    let in_link = in_link || tag == "a" && dom.attr(id, "href").is_some_and(links);
    let (mut size, mut text, mut link) = (Size::default(), 0, 0);
    for child in dom.children(id) {
        let loose = visit(dom, child, in_link, sizes);
        text += loose.0;
        link += loose.1;
        size.text += sizes[child].text;
        size.link += sizes[child].link;
        size.prose += sizes[child].prose;
    }
    if is_block(tag) {
        let plain = text - link;
        size.own_prose = match plain {
            _ if tag == "pre" => text,
            _ if share(link, text) > 0.6 => 0,
            0..50 => plain / 4,
            _ if is_heading(tag) => plain / 4,
            _ => plain,
        };
        size.prose += size.own_prose;
        (text, link) = (0, 0);
    }
    sizes[id] = size;
    (text, link)
}

/// A Chinese, Japanese or Korean character says about as much as two or three letters.
fn weight(c: char) -> u32 {
    match c {
        '\u{2e80}'..='\u{d7af}' if c != '\u{3000}' => 2,
        _ => u32::from(!c.is_whitespace()),
    }
}
