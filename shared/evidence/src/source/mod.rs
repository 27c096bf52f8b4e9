//! One source, read into the places where its numbers stand.

mod grid;
mod lookup;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use crate::meaning::period::Period;
use crate::meaning::terms::{Subject, Term};
use crate::meaning::unit::Unit;
use crate::meaning::{self, Mention};
use crate::number::digits::{ONE, Reading};
use crate::number::spelled;
use crate::{prose, sentences, words};
pub use grid::{Grid, Row};
pub use lookup::Likeness;

/// How many bytes a quote has on each side of its figure.
const AROUND: usize = 200;
const MAX_BESIDE: usize = 4;

pub struct Place {
    pub mention: Mention,
    pub at: At,
    pub page: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum At {
    Sentence(usize),
    Cell {
        grid: usize,
        row: usize,
        column: usize,
    },
}

pub struct Sentence {
    text: String,
    pub subject: Rc<Subject>,
    pub places: Range<usize>,
}

#[derive(Default)]
pub struct Source {
    pub places: Vec<Place>,
    pub sentences: Vec<Sentence>,
    pub grids: Vec<Grid>,
    /// The sentences that have a term, of those that have a number.
    postings: HashMap<Term, Vec<usize>>,
    values: Vec<lookup::Entry>,
    /// The terms that it writes in lower case somewhere.
    pub common: HashSet<Term>,
    pub years: HashSet<u16>,
    months: u16,
    pub has_relative_time: bool,
    pub point: Option<char>,
    pub is_calculation: bool,
    room: usize,
    /// While it is read: the page, and the period of the last heading or title.
    page: Option<u32>,
    topic: Period,
    /// What a line such as "(amounts in thousands)" has said of the tables that follow.
    scale: Option<u128>,
}

impl Source {
    /// It stops once it has `room` places.
    pub fn read(text: &str, is_calculation: bool, room: usize) -> Source {
        let point = words::decimal_mark(text);
        let mut source = Source {
            point,
            is_calculation,
            room,
            ..Source::default()
        };
        let (mut above, mut rows) = (String::new(), Vec::new());
        for line in text.lines().chain([""]).map(str::trim) {
            if line.starts_with('|') {
                rows.push(prose::source_line(line));
                continue;
            }
            if !rows.is_empty() {
                source.add_table(&std::mem::take(&mut rows));
            }
            if let Some(page) = line
                .strip_prefix("[Page ")
                .and_then(|it| it.strip_suffix(']')?.parse().ok())
            {
                source.page = Some(page);
            } else if !line.is_empty() {
                let is_heading = line.starts_with('#') || above.is_empty();
                let line = line.trim_start_matches(['#', '>', ' ']);
                above = match is_calculation {
                    true => prose::source_line(&line.replace('*', "×")),
                    false => prose::source_line(line),
                };
                source.scale =
                    words::announced_scale(&above).or(source.scale.filter(|_| !is_heading));
                source.add_paragraph(above.strip_prefix("- ").unwrap_or(&above), is_heading);
            }
        }
        source.index();
        source
    }

    pub fn is_cut(&self) -> bool {
        self.places.len() >= self.room
    }

    fn add_paragraph(&mut self, text: &str, is_heading: bool) {
        let (mut earlier, mut period) = (None::<Rc<Subject>>, self.topic.clone());
        let turkish = self.point == Some(',');
        for span in sentences::split(text, turkish) {
            if self.is_cut() {
                break;
            }
            let text = &text[span];
            let mut statement = meaning::read(text, self.point, earlier.as_deref());
            self.common.extend(statement.common.iter());
            self.years.extend(&statement.years);
            self.months |= statement.period.months;
            self.has_relative_time |= statement.has_relative_time;

            let folded = words::folded(text);
            let shares = spelled::shares(&folded);
            for value in spelled::numbers(&folded, turkish || text.contains(['ı', 'ş', 'ğ'])) {
                let mut mention = Mention::bare(
                    vec![Reading {
                        value,
                        place: ONE,
                        doubtful: false,
                    }],
                    statement.subject.clone(),
                );
                mention.unit = shares.contains(&value).then_some(Unit::PERCENT);
                statement.mentions.push(mention);
            }
            let (start, at) = (self.places.len(), At::Sentence(self.sentences.len()));
            for mut mention in statement.mentions {
                mention.period.follow(&period, true);
                self.add_place(mention, at);
            }
            if start < self.places.len() {
                for term in statement.subject.terms.iter() {
                    self.postings
                        .entry(term)
                        .or_default()
                        .push(self.sentences.len());
                }
                let (subject, places) = (statement.subject.clone(), start..self.places.len());
                self.sentences.push(Sentence {
                    text: text.to_owned(),
                    subject,
                    places,
                });
            }
            if !statement.period.years.is_empty() {
                period = statement.period;
            }
            earlier = Some(statement.subject);
        }
        if is_heading {
            self.topic = period;
        }
    }

    fn add_place(&mut self, mut mention: Mention, at: At) {
        if self.is_calculation {
            // It writes no thousands apart, so `1.234` is a little over one.
            if let Some(decimal) = mention.readings.iter().find(|it| it.doubtful) {
                mention.readings = vec![Reading {
                    doubtful: false,
                    ..*decimal
                }];
            }
            mention.also_as_percent();
            // In `1250×20% = 250`, the sign is not the result's.
            mention.unit = mention.unit.filter(|_| !matches!(at, At::Sentence(_)));
        }
        self.places.push(Place {
            mention,
            at,
            page: self.page,
        });
    }

    /// A calculation's line is `formula = result`.
    pub fn is_result(&self, place: &Place) -> bool {
        match place.at {
            _ if !self.is_calculation => false,
            At::Sentence(index) => {
                !self.sentences[index].text[place.mention.span.end..].contains(" = ")
            }
            At::Cell { .. } => true,
        }
    }

    /// What stands before a formula's result.
    pub fn formula_of(&self, place: &Place) -> Option<&str> {
        let At::Sentence(index) = place.at else {
            return None;
        };
        let before = &self.sentences[index].text[..place.mention.span.start];
        Some(before.rsplit_once(" = ")?.0).filter(|_| self.is_result(place))
    }

    pub fn written(&self, place: &Place) -> &str {
        let text = match place.at {
            At::Sentence(index) => &self.sentences[index].text,
            At::Cell { grid, row, column } => &self.grids[grid].rows[row].texts[column],
        };
        &text[place.mention.span.clone()]
    }

    /// The other amounts of its sentence or row.
    pub fn beside(&self, place: &Place) -> Vec<&Place> {
        let others = match place.at {
            At::Sentence(index) => {
                Vec::from_iter(self.sentences[index].places.clone().take(MAX_BESIDE * 4))
            }
            At::Cell { grid, row, .. } => Vec::from_iter(
                self.grids[grid].rows[row]
                    .cells
                    .iter()
                    .flatten()
                    .copied()
                    .take(MAX_BESIDE * 4),
            ),
        };
        let is_alike = |it: &&Place| {
            !std::ptr::eq(*it, place)
                && it.mention.is_amount()
                && !it.mention.span.is_empty()
                && it.mention.is_percent() == place.mention.is_percent()
        };
        others
            .into_iter()
            .map(|it| &self.places[it])
            .filter(is_alike)
            .take(MAX_BESIDE)
            .collect()
    }

    /// The sentence, or the cell after its headers. Every word is the source's.
    pub fn quote(&self, place: &Place) -> String {
        match place.at {
            At::Cell { grid, row, column } => self.grids[grid].quote(row, column),
            At::Sentence(index) => {
                let (text, span) = (&self.sentences[index].text, &place.mention.span);
                let reach = if span.is_empty() { 3 * AROUND } else { AROUND };
                let (from, to) = (
                    text.floor_char_boundary(span.start.saturating_sub(AROUND)),
                    text.ceil_char_boundary(span.end + reach),
                );
                let from = text[from..span.start]
                    .find(' ')
                    .filter(|_| from > 0)
                    .map_or(from, |at| from + at + 1);
                let to = text[span.end..to]
                    .rfind(' ')
                    .filter(|_| to < text.len())
                    .map_or(to, |at| span.end + at);
                text[from..to].to_owned()
            }
        }
    }
}
