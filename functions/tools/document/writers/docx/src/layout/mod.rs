//! Estimates how Word and LibreOffice will fill the pages. Where they differ, it takes the longer.

mod strips;

use crate::contents::Contents;
use crate::flow::Flow;
use crate::page::Page;
use crate::paragraph::Paragraph;
use crate::style::Style;
use strips::{Stack, Strip};

pub struct Estimate {
    /// In pages, with the last one's share as its fraction.
    pub length: f64,
    /// The page, counted from one, on which each of the body's items begins.
    pub pages: Vec<usize>,
}

/// `reserve` is the share of each page to leave free.
pub fn estimate(flow: &Flow, contents: Option<&Contents>, page: Page, reserve: f64) -> Estimate {
    let mut stack = Stack::new(page.turned(flow.starts_turned));
    flow.front.iter().for_each(|item| stack.item(item));
    if let Some(contents) = contents {
        stack.text(contents.opening(), &contents.heading);
        for entry in &contents.entries {
            stack.text(entry.paragraph, &entry.text);
        }
        stack.text(Paragraph::styled(Style::Gap), &[]);
    }
    let mut starts = Vec::with_capacity(flow.body.len());
    for item in &flow.body {
        starts.push(stack.strips.len());
        stack.item(item);
    }

    let mut note_ends = vec![0.0];
    for (index, items) in flow.notes.iter().enumerate() {
        let mut note = Stack::new(page);
        items.iter().for_each(|item| note.item(item));
        note_ends.push(note_ends[index] + note.height());
    }
    let body = page.look(Style::Body);
    let pager = Pager {
        rooms: [false, true].map(|is_turned| {
            [false, true].map(|is_first| {
                page.turned(is_turned).text_height(is_first) as f64 * (1.0 - reserve)
            })
        }),
        separator: body.size as f64 * body.typeface.line_height(),
        note_ends,
    };
    let (length, pages) = pager.fill(&stack.strips);
    let page_of = |start: usize| pages.get(start).or(pages.last()).copied().unwrap_or(1);
    Estimate {
        length,
        pages: starts.into_iter().map(page_of).collect(),
    }
}

struct Pager {
    /// By whether the page is turned, and whether it is the first.
    rooms: [[f64; 2]; 2],
    /// The height of the rule above a page's notes.
    separator: f64,
    /// The height of the first so many notes.
    note_ends: Vec<f64>,
}

#[derive(Clone, Copy, Default)]
struct Position {
    full_pages: usize,
    used: f64,
    has_notes: bool,
    notes_placed: usize,
    is_turned: bool,
}

impl Position {
    fn next_page(self) -> Self {
        Self {
            full_pages: self.full_pages + 1,
            used: 0.0,
            has_notes: false,
            ..self
        }
    }
}

impl Pager {
    /// The length, and the page of each strip.
    fn fill(&self, strips: &[Strip]) -> (f64, Vec<usize>) {
        let mut at = Position::default();
        let mut pages = Vec::with_capacity(strips.len());
        let fits = |from, group: &[Strip]| {
            self.holds(group.iter().fold(from, |at, strip| self.place(at, strip)))
        };
        for group in strips.chunk_by(|strip, next| strip.keep_with_next && !next.opens_page) {
            let opens_page = group[0].opens_page || group[0].is_turned != at.is_turned;
            // What no page can hold together is broken wherever the page ends.
            if at.used > 0.0 && (opens_page || (!fits(at, group) && fits(at.next_page(), group))) {
                at = at.next_page();
            }
            at.is_turned = group[0].is_turned;
            for strip in group {
                if at.used > 0.0 && !self.holds(self.place(at, strip)) {
                    at = at.next_page();
                }
                pages.push(at.full_pages + 1);
                at = self.place(at, strip);
                // Notes too long for their page run on to the next.
                while !self.holds(at) {
                    at = Position {
                        used: at.used - self.room(at),
                        ..at.next_page()
                    };
                }
            }
        }
        (at.full_pages as f64 + at.used / self.room(at), pages)
    }

    fn room(&self, at: Position) -> f64 {
        self.rooms[usize::from(at.is_turned)][usize::from(at.full_pages == 0)]
    }

    fn holds(&self, at: Position) -> bool {
        at.used <= self.room(at)
    }

    fn place(&self, mut at: Position, strip: &Strip) -> Position {
        let is_first = at.used == 0.0 && at.full_pages > 0 && !strip.opens_page;
        at.used += strip.height + if is_first { strip.header } else { strip.space };
        if strip.notes > at.notes_placed
            && let Some(end) = self.note_ends.get(strip.notes)
        {
            at.used += end - self.note_ends[at.notes_placed];
            at.used += if at.has_notes { 0.0 } else { self.separator };
            (at.has_notes, at.notes_placed) = (true, strip.notes);
        }
        at
    }
}
