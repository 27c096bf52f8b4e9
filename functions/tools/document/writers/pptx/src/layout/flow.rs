//! Fills slides from the top down, and begins another when one is full.

use super::slide::{Content, Frame, Passage, Slide};
use crate::design::Design;
use crate::geometry::{Area, Layout};
use crate::outline::{Piece, Section};
use crate::paragraph::{Paragraph, Voice};
use crate::text::Text;

/// The fewest lines that are left behind by a split.
pub const LEAST_LINES: usize = 3;
/// How many pieces in a row may each be kept with the next.
const LONGEST_CHAIN: usize = 4;

pub struct Flow<'a> {
    pub design: &'a Design<'a>,
    pub size: f64,
    pub is_packed: bool,
    /// How much of the body to fill.
    depth: f64,
    /// Of the section being placed.
    title: Option<&'a Text>,
    slides: Vec<Slide<'a>>,
}

impl<'a> Flow<'a> {
    /// `fill` is the share of the body to use.
    pub fn new(design: &'a Design, size: f64, fill: f64) -> Self {
        Self {
            design,
            size,
            is_packed: false,
            depth: design.body.height * fill,
            title: None,
            slides: Vec::new(),
        }
    }

    pub fn packed(design: &'a Design, size: f64) -> Self {
        Self {
            is_packed: true,
            ..Self::new(design, size, 1.0)
        }
    }

    /// Anything taller may be split between slides; anything else moves whole.
    pub fn tall(&self) -> f64 {
        self.design.body.height * 0.6
    }

    pub fn note(&mut self, notes: &'a [String]) {
        self.slide()
            .into_iter()
            .for_each(|it| it.notes.extend(notes.iter().map(String::as_str)));
    }

    pub fn finish(mut self) -> Vec<Slide<'a>> {
        for slide in self
            .slides
            .iter_mut()
            .filter(|slide| slide.frames.is_empty())
        {
            slide.layout = Layout::TitleOnly;
        }
        self.slides
    }

    pub fn begin(&mut self, title: &'a Text) {
        self.title = Some(title);
        self.slides
            .push(Slide::new(Layout::Content, title, self.size));
    }

    /// If a slide is open and has room, a section goes on there under a subheading.
    pub fn sections(&mut self, sections: impl IntoIterator<Item = &'a Section<'a>>) {
        let mut sections = sections.into_iter().peekable();
        while let Some(section) = sections.next() {
            let need = |one: &Section| self.text_need(&one.title) + self.need(&one.pieces);
            // A heading with nothing under it belongs with the next.
            let next = sections
                .peek()
                .copied()
                .filter(|_| section.pieces.is_empty());
            if self.slides.is_empty() || need(section) + next.map_or(0.0, need) > self.room() {
                self.begin(&section.title.text);
            } else {
                self.paragraph(&section.title);
                self.title = Some(&section.title.text);
            }
            self.note(&section.notes);
            self.pieces(&section.pieces);
        }
    }

    pub fn pieces(&mut self, mut pieces: &'a [Piece<'a>]) {
        let mut is_led = false;
        while let [piece, rest @ ..] = pieces {
            // A figure finds its own room, which may be beside the text.
            if !is_led && !matches!(piece, Piece::Figure(_)) && self.need(pieces) > self.room() {
                self.turn();
            }
            is_led = self.leads(pieces);
            pieces = rest;
            match piece {
                Piece::Text(paragraph) => self.paragraph(paragraph),
                Piece::Table(grid) => self.table(grid),
                Piece::Figure(figure) => pieces = self.figure(*figure, rest),
                Piece::Break(notes) => {
                    if !self.is_packed {
                        self.turn();
                    }
                    self.note(notes);
                }
            }
        }
    }

    pub fn paragraph(&mut self, paragraph: &'a Paragraph) {
        if self.text_need(paragraph) > self.room() {
            self.turn();
        }
        let lines = paragraph.lines(self.size, self.design.body.width);
        let mut from = 0;
        loop {
            let left = lines.count() - from;
            let mut count = ((self.room() - self.around(paragraph)) / lines.line_height) as usize;
            if count + 1 == left && count > LEAST_LINES {
                // No line goes on to the next slide alone.
                count -= 1;
            }
            let count = if lines.height() > self.tall() {
                count.clamp(1, left)
            } else {
                left
            };
            let passage = Passage {
                paragraph,
                span: lines.span(from..from + count),
            };
            self.add_passage(passage, count as f64 * lines.line_height);
            from += count;
            if from == lines.count() {
                return;
            }
            self.turn();
        }
    }

    /// Goes on to another slide, unless this one is still empty.
    pub fn turn(&mut self) {
        if let Some(title) = self.title.filter(|_| !self.frames().is_empty()) {
            let slide = Slide::new(Layout::Content, title, self.size);
            self.slides.push(Slide {
                is_continued: true,
                ..slide
            });
        }
    }

    pub fn slide(&mut self) -> Option<&mut Slide<'a>> {
        self.slides.last_mut()
    }

    pub fn frames(&self) -> &[Frame<'a>] {
        self.slides.last().map_or(&[], |slide| &slide.frames)
    }

    /// The height that is still free.
    pub fn room(&self) -> f64 {
        self.depth - self.used()
    }

    /// The space above the next frame.
    pub fn gap(&self) -> f64 {
        if self.frames().is_empty() {
            0.0
        } else {
            self.size * 0.8
        }
    }

    /// Adds a frame below the others.
    pub fn add(&mut self, offset: f64, height: f64, content: Content<'a>) {
        let y = self.design.body.y + self.used() + self.gap();
        let area = Area {
            x: self.design.body.x + offset,
            y,
            width: self.design.body.width - offset,
            height,
        };
        if let Some(slide) = self.slide() {
            slide.frames.push(Frame { area, content });
        }
    }

    fn used(&self) -> f64 {
        self.slides
            .last()
            .map_or(0.0, |it| it.used(self.design.body))
    }

    fn add_passage(&mut self, passage: Passage<'a>, height: f64) {
        let paragraph = passage.paragraph;
        let (joins, space) = (self.joins(paragraph), paragraph.space_before(self.size));
        let last = self.slide().and_then(|slide| slide.frames.last_mut());
        if joins
            && let Some(Frame {
                area,
                content: Content::Text(passages),
            }) = last
        {
            area.height += space + height;
            passages.push(passage);
        } else {
            let height = height + 2.0 * paragraph.place.voice.margins().1;
            self.add(paragraph.place.offset, height, Content::Text(vec![passage]));
        }
    }

    /// Whether it goes into the last frame.
    fn joins(&self, paragraph: &Paragraph) -> bool {
        let Some(Frame {
            content: Content::Text(passages),
            ..
        }) = self.frames().last()
        else {
            return false;
        };
        let place = paragraph.place;
        let is_alike = |first: &Passage| {
            (first.paragraph.place.voice, first.paragraph.place.offset)
                == (place.voice, place.offset)
        };
        place.voice != Voice::Code && passages.first().is_some_and(is_alike)
    }

    /// What a paragraph takes here besides its lines.
    fn around(&self, paragraph: &Paragraph) -> f64 {
        match self.joins(paragraph) {
            true => paragraph.space_before(self.size),
            false => self.gap() + 2.0 * paragraph.place.voice.margins().1,
        }
    }

    fn text_need(&self, paragraph: &Paragraph) -> f64 {
        let lines = paragraph.lines(self.size, self.design.body.width);
        let least = LEAST_LINES as f64 * lines.line_height;
        self.around(paragraph)
            + if lines.height() > self.tall() {
                least
            } else {
                lines.height()
            }
    }

    /// The least room in which the first piece may begin, together with what it introduces.
    fn need(&self, pieces: &[Piece]) -> f64 {
        let mut total = 0.0;
        for (index, piece) in pieces.iter().enumerate().take(LONGEST_CHAIN) {
            total += match piece {
                Piece::Text(paragraph) => self.text_need(paragraph),
                Piece::Table(grid) => self.size + self.table_need(grid),
                Piece::Figure(_) => self.size + self.figure_need(),
                Piece::Break(_) => 0.0,
            };
            if !self.leads(&pieces[index..]) {
                break;
            }
        }
        total
    }

    /// Whether the first piece makes sense only with the second.
    fn leads(&self, pieces: &[Piece]) -> bool {
        let [Piece::Text(first), second, ..] = pieces else {
            return false;
        };
        let introduces = match second {
            Piece::Text(next) => {
                let is_parent = first.marker.is_some() && next.place.level > first.place.level;
                is_parent || first.text.as_str().ends_with(':')
            }
            Piece::Table(_) | Piece::Figure(_) => {
                first.marker.is_none() && first.place.voice == Voice::Plain
            }
            Piece::Break(_) => false,
        };
        first.is_heading
            || (introduces && first.lines(self.size, self.design.body.width).count() <= LEAST_LINES)
    }
}
