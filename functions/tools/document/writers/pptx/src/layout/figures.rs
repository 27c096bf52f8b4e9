//! Charts and pictures: under a line or two of text, or beside more.

use super::flow::Flow;
use super::slide::{self, Content, Frame, Passage};
use crate::geometry::{Area, Layout};
use crate::outline::{CREDIT_SCALE, Figure, Piece};
use crate::paragraph::{Paragraph, Voice};

/// In ems of the slide's text.
const LEAST_HEIGHT: f64 = 11.5;
/// Text taller than this, in ems, reads better beside the figure.
const SHORT_TEXT: f64 = 4.5;
/// A chart with more labels wants the slide's whole width.
const MAX_NARROW_LABELS: usize = 12;
/// No more paragraphs than this could share a slide with a figure.
const MAX_REMARKS: usize = 12;

impl<'a> Flow<'a> {
    pub fn figure_need(&self) -> f64 {
        (self.size * LEAST_HEIGHT).min(0.7 * self.design.body.height)
    }

    /// Returns the pieces that are still to be placed.
    pub fn figure(&mut self, figure: Figure<'a>, rest: &'a [Piece<'a>]) -> &'a [Piece<'a>] {
        let remarks = remarks(rest);
        if self.beside(figure, &remarks) {
            return &rest[remarks.len()..];
        }
        if self.room() - self.gap() < self.figure_need() {
            if self.beside(figure, &[]) {
                return rest;
            }
            self.turn();
            if self.beside(figure, &remarks) {
                return &rest[remarks.len()..];
            }
        }
        let room = self.room() - self.gap();
        let shared = room - self.height(&remarks, self.design.body.width) - self.size;
        let height = if self.is_packed {
            self.figure_need()
        } else if !remarks.is_empty() && shared >= self.figure_need() {
            shared
        } else if let [Piece::Text(credit), ..] = rest
            && credit.place.scale == CREDIT_SCALE
            && let Some(height) =
                Some(self.height(&[Passage::whole(credit)], self.design.body.width) + self.size)
                    .filter(|it| *it < room / 3.0)
        {
            room - height
        } else {
            room
        };
        self.add(0.0, height, Content::Figure(figure));
        rest
    }

    /// Makes two columns, if the slide has only text so far and that is better than a stack.
    fn beside(&mut self, figure: Figure<'a>, remarks: &[Passage<'a>]) -> bool {
        let mut passages = match self.frames() {
            [] => Vec::new(),
            [
                Frame {
                    content: Content::Text(passages),
                    ..
                },
            ] => passages.clone(),
            _ => return false,
        };
        passages.extend_from_slice(remarks);
        let is_whole =
            |one: &Passage| is_plain(one.paragraph) && one.span == one.paragraph.text.whole();
        if passages.is_empty() || !passages.iter().all(is_whole) {
            return false;
        }
        let [text_column, figure_column] = self.design.beside();
        let most_stacked = match figure {
            Figure::Chart(chart) if chart.labels.len() > MAX_NARROW_LABELS => {
                self.design.body.height - self.figure_need() - 2.0 * self.size
            }
            Figure::Image(image) if image.picture.height >= image.picture.width => 0.0,
            _ => self.size * SHORT_TEXT,
        };
        let height = self.height(&passages, text_column.width);
        if height > self.design.body.height
            || self.height(&passages, self.design.body.width) <= most_stacked
        {
            return false;
        }
        let height = if self.is_packed {
            height.max(self.figure_need())
        } else {
            self.design.body.height
        };
        let Some(slide) = self.slide() else {
            return false;
        };
        slide.layout = Layout::TwoContent;
        slide.frames = vec![
            Frame {
                area: Area {
                    height,
                    ..text_column
                },
                content: Content::Text(passages),
            },
            Frame {
                area: Area {
                    height,
                    ..figure_column
                },
                content: Content::Figure(figure),
            },
        ];
        true
    }

    fn height(&self, passages: &[Passage], column: f64) -> f64 {
        slide::height(passages, self.size, column)
    }
}

fn is_plain(paragraph: &Paragraph) -> bool {
    paragraph.place.voice == Voice::Plain
}

/// The text after a figure that closes its subject. Text before another block introduces that.
fn remarks<'a>(pieces: &'a [Piece]) -> Vec<Passage<'a>> {
    let text = pieces
        .iter()
        .take(MAX_REMARKS)
        .map_while(|piece| match piece {
            Piece::Text(paragraph) if !paragraph.is_heading => Some(paragraph),
            _ => None,
        });
    let remarks: Vec<_> = text.map(Passage::whole).collect();
    match pieces.get(remarks.len()) {
        None
        | Some(
            Piece::Break(_)
            | Piece::Text(Paragraph {
                is_heading: true, ..
            }),
        ) => remarks,
        Some(_) => Vec::new(),
    }
}
