//! How much of its pages a document fills.

use typst::layout::{Frame, FrameItem};
use typst_layout::PagedDocument;

/// So that what spills on to a page never rounds to nothing.
const LEAST_SHARE: f64 = 0.01;

/// In pages, with the last one's share as the fraction.
pub fn length(document: &PagedDocument, margin: f64) -> f64 {
    let Some((last, full)) = document.pages().split_last() else {
        return 0.0;
    };
    let bottom = last.frame.height().to_pt() - margin;
    let mut spans = vec![(bottom, bottom)];
    collect(&last.frame, 0.0, &mut spans);
    spans.retain(|(top, _)| *top <= bottom);
    spans.sort_by(|a, b| a.0.total_cmp(&b.0));
    // The free space is the widest gap, since footnotes sit below it.
    let (mut reached, mut free) = (margin, 0f64);
    for (top, foot) in spans {
        free = free.max(top - reached);
        reached = reached.max(foot);
    }
    full.len() as f64 + (1.0 - free / (bottom - margin)).max(LEAST_SHARE)
}

/// The top and foot of each piece of text and each image.
fn collect(frame: &Frame, offset: f64, spans: &mut Vec<(f64, f64)>) {
    for (position, item) in frame.items() {
        let y = offset + position.y.to_pt();
        match item {
            FrameItem::Group(group) => collect(&group.frame, y, spans),
            FrameItem::Text(text) => spans.push((y - text.size.to_pt(), y)),
            FrameItem::Image(_, size, _) => spans.push((y, y + size.y.to_pt())),
            FrameItem::Shape(..) | FrameItem::Link(..) | FrameItem::Tag(_) => {}
        }
    }
}
