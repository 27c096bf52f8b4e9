//! A PDF as Markdown, page by page.
//!
//! A page is drawn onto a canvas that keeps its glyphs and shapes. Glyphs become words, the words
//! that rules or alignment hold together become tables, and the rest is put in reading order.

mod canvas;
mod covers;
mod doubts;
mod fonts;
mod form;
mod geometry;
mod layout;
mod lines;
mod page;
mod paragraphs;
mod pictures;
mod rules;
mod scripts;
mod shapes;
mod strikes;
mod tables;
#[cfg(test)]
mod tests;
mod words;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use hayro_interpret::{
    Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page,
};
use kurbo::Rect;
use moratus_core::problem::{Code, Problem, Reason};

use crate::document::Blocks;
use crate::{Document, Table};
use canvas::{Canvas, Stop};
use page::Block;
pub(crate) use pictures::draw_pages;
pub use pictures::pictured_pages;
use tables::{Continuation, Sequel};

/// Starts the line before each page's text, so that a model can name the page.
pub const PAGE_MARK: &str = "[Page ";

/// An open file keeps every page and font that it has unpacked, so it is opened anew at times.
const REOPEN_AFTER_BYTES: usize = 24 << 20;
const REOPEN_AFTER_PAGES: usize = 50;

/// Of a scan that `keeps_pictures`, the text is only its pages' marks.
pub(crate) fn read(
    bytes: &Bytes,
    time: Duration,
    keeps_pictures: bool,
) -> Result<Document, Problem> {
    let deadline = Instant::now() + time;
    let mut pdf = open(bytes)?;
    let (mut reading, count) = (Reading::default(), pdf.pages().len());
    while reading.go_on(&pdf, deadline) {
        pdf = open(bytes)?;
    }
    match reading {
        Reading { has_text: true, .. } => {}
        Reading { pages, .. } if pages < count => {
            return Err(Problem::new(
                Code::Timeout,
                "The PDF took too long to read.",
            ));
        }
        _ if keeps_pictures => {}
        _ => {
            let message = "The PDF has no text that can be read. It is probably scanned, and images of text are not read.";
            return Err(Problem::new(Code::NoText, message));
        }
    }
    // The page that filled the text will be cut.
    let whole = reading.pages - usize::from(reading.blocks.is_full());
    let mut document = reading.blocks.finish();
    if whole < count {
        let note = format!(
            "[Only the first {whole} of {count} pages were read: the PDF is too long for one go.]\n\n"
        );
        document.text.insert_str(0, &note);
        document
            .tables
            .last_mut()
            .into_iter()
            .for_each(|it| it.is_cut = reading.sequel.is_open());
    }
    let about = pdf.metadata();
    Ok(Document {
        title: about
            .title
            .as_deref()
            .map(fonts::text_string)
            .unwrap_or_default(),
        author: about.author.as_deref().map(fonts::text_string),
        published: about
            .creation_date
            .map(|date| format!("{:04}-{:02}-{:02}", date.year, date.month, date.day)),
        ..document
    })
}

fn open(bytes: &Bytes) -> Result<Pdf, Problem> {
    Pdf::new(Arc::new(bytes.clone())).map_err(|error| {
        let (message, reason) = match error {
            LoadPdfError::Decryption(_) => ("The PDF needs a password.", Reason::Encrypted),
            LoadPdfError::Invalid => ("The PDF is damaged and cannot be read.", Reason::Damaged),
        };
        Problem::new(Code::UnsupportedContent, message).because(reason)
    })
}

#[derive(Default)]
struct Reading {
    blocks: Blocks,
    pages: usize,
    has_text: bool,
    continuation: Continuation,
    sequel: Sequel,
}

impl Reading {
    /// Returns whether to open the file again for the pages that are left.
    fn go_on(&mut self, pdf: &Pdf, deadline: Instant) -> bool {
        let (cache, mut unpacked) = (InterpreterCache::new(), 0);
        for (done, page) in pdf.pages().iter().skip(self.pages).enumerate() {
            if self.blocks.is_full() || Instant::now() > deadline {
                return false;
            }
            if unpacked > REOPEN_AFTER_BYTES || done == REOPEN_AFTER_PAGES {
                return true;
            }
            let read = catch_unwind(AssertUnwindSafe(|| {
                let canvas = draw(page, &cache, deadline);
                let blocks = page::blocks(&canvas);
                (doubts::about(&canvas, &blocks), blocks)
            }));
            match read.map_err(|cause| cause.downcast::<Stop>().map(|stop| *stop)) {
                Ok((doubts, blocks)) => self.add(&doubts, blocks),
                Err(Ok(Stop::OutOfTime)) => return false,
                Err(Ok(Stop::TooDense)) => {
                    self.add(&["This page has too many characters to read."], Vec::new())
                }
                Err(Err(_)) => {
                    self.add(&["This page is damaged and could not be read."], Vec::new())
                }
            }
            unpacked += page.page_stream().map_or(0, <[u8]>::len);
        }
        false
    }

    fn add(&mut self, doubts: &[&str], mut blocks: Vec<Block>) {
        self.pages += 1;
        self.blocks
            .push_label(&format!("{PAGE_MARK}{}]", self.pages));
        if !doubts.is_empty() {
            self.blocks.push(&format!("[{}]", doubts.join(" ")));
        }
        self.continuation.carry_header(&mut blocks);
        let mut goes_on = self.sequel.goes_on(&blocks);
        for block in blocks {
            match block {
                Block::Text(text) => {
                    self.has_text |= text.contains(char::is_alphanumeric);
                    self.blocks.push(&text);
                }
                Block::Table(found) => {
                    self.has_text = true;
                    let goes_on = std::mem::take(&mut goes_on);
                    self.blocks.push_table(Table {
                        goes_on,
                        ..found.into_table()
                    });
                }
            }
        }
    }
}

fn draw<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>, deadline: Instant) -> Canvas {
    let (width, height) = page.render_dimensions();
    let area = Rect::new(0.0, 0.0, width.into(), height.into());
    let upright = page.initial_transform(true).to_kurbo();
    let mut context = Context::new(
        upright,
        area,
        cache,
        page.xref(),
        InterpreterSettings::default(),
    );
    let mut canvas = Canvas::new(area, deadline);
    interpret_page(page, &mut context, &mut canvas);
    canvas
        .shapes
        .stroke(&(upright * strikes::annotated(page)), None, area);
    canvas.covers.remove_covered(&mut canvas.glyphs);
    form::draw_values(page, upright, &mut canvas);
    canvas.drop_overprints();
    canvas
}
