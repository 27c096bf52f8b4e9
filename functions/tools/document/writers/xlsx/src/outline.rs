//! Sorts a document into sheets, and into the lines of text around them.

use std::collections::HashMap;

use moratus_markdown::language::Language;
use moratus_markdown::model::{
    Block, Chart, Cover, Document, Format, Image, Inline, List, Table, plain_text,
};
use moratus_writer_common::chart::title;

use crate::chart::Binding;
use crate::names::Names;
use crate::text::Text;

/// A row is at most 409 points high, so a longer paragraph takes several.
const ROW_UNITS: usize = 1_000;
const ROW_LINES: usize = 10;
/// A cell draws as much attention as this many characters of prose.
const CELL_WEIGHT: usize = 40;
/// In blocks: how far from a chart its table is looked for.
const MAX_DISTANCE: usize = 60;

pub enum Kind<'a> {
    Title,
    Heading(u8),
    Paragraph,
    Code,
    Rule,
    Picture(&'a Image),
    /// Where a table or a chart stood, with the name of its sheet.
    Sheet(String),
}

pub struct Line<'a> {
    pub kind: Kind<'a>,
    pub text: Text,
    pub place: Indent,
}

#[derive(Clone, Copy, Default)]
pub struct Indent {
    pub indent: u8,
    pub quoted: bool,
}

pub struct Outline<'a> {
    pub tables: Vec<(String, &'a Table)>,
    /// Those that have their own data.
    pub charts: Vec<(String, &'a Chart)>,
    /// Those that are drawn from a table, by that table.
    pub bound: HashMap<*const Table, Vec<(&'a Chart, Binding)>>,
    pub lines: Vec<Line<'a>>,
    pub overview: String,
    pub sources: String,
    pub evidence: String,
    document: &'a Document,
    names: Names,
    heading: String,
    /// The first takes the heading's name, and another its caption's.
    has_table_under_heading: bool,
    /// A list item's bullet or number, until a line takes it.
    marker: String,
}

impl<'a> Outline<'a> {
    pub fn of(document: &'a Document) -> Self {
        let (language, mut names) = (&document.language, Names::new());
        let sources = match document.notes.iter().any(|note| note.source.is_some()) {
            _ if document.notes.is_empty() => String::new(),
            true => names.claim("", language.word("Sources", "Kaynaklar")),
            false => names.claim("", language.word("Notes", "Notlar")),
        };
        let mut outline = Self {
            tables: Vec::new(),
            charts: Vec::new(),
            bound: HashMap::new(),
            lines: Vec::new(),
            overview: String::new(),
            sources,
            evidence: names.claim("", language.word("Evidence", "Kanıtlar")),
            document,
            names,
            heading: plain_text(&document.headline),
            has_table_under_heading: false,
            marker: String::new(),
        };
        if !document.headline.is_empty() {
            outline.prose(|| Kind::Title, &document.headline, Indent::default());
        }
        for line in document.cover.iter().flat_map(Cover::lines) {
            outline.rows(|| Kind::Paragraph, Text::plain(line), Indent::default());
        }
        outline.blocks(&document.blocks, Indent::default());
        for (index, note) in document.notes.iter().enumerate() {
            outline.attachments(&note.blocks, index);
        }
        outline.overview = outline
            .names
            .claim("", language.word("Overview", "Genel Bakış"));
        outline
    }

    pub fn cells(&self) -> usize {
        let tables = self
            .tables
            .iter()
            .map(|(_, table)| table.alignments.len() * (table.rows.len() + 1));
        let charts = self
            .charts
            .iter()
            .map(|(_, chart)| chart.labels.len() * chart.series.len());
        tables.chain(charts).sum()
    }

    pub fn is_mostly_data(&self) -> bool {
        let prose = self
            .lines
            .iter()
            .filter(|line| matches!(line.kind, Kind::Paragraph | Kind::Code));
        let length: usize = prose
            .flat_map(|line| &line.text.runs)
            .map(|(words, _)| words.chars().count())
            .sum();
        self.cells() * CELL_WEIGHT >= length
    }

    /// Whether it would say anything that the sheets' tabs do not.
    pub fn needs_overview(&self) -> bool {
        let mut lines = self.lines.iter().peekable();
        while let Some(line) = lines.next() {
            match (&line.kind, lines.peek().map(|next| &next.kind)) {
                (Kind::Sheet(_), _) => {}
                (Kind::Heading(_), Some(Kind::Sheet(name)))
                    if line.text.words() == *name && line.text.link().is_none() => {}
                _ => return true,
            }
        }
        self.lines.is_empty()
    }

    fn blocks(&mut self, blocks: &'a [Block], place: Indent) {
        let language = &self.document.language;
        for (index, block) in blocks.iter().enumerate() {
            let caption = match blocks[..index].last() {
                Some(Block::Caption(caption)) => {
                    Some(plain_text(&caption.content)).filter(|it| !it.is_empty())
                }
                _ => None,
            };
            match block {
                Block::Caption(caption) => {
                    self.marker += &caption.label();
                    self.prose(|| Kind::Paragraph, &caption.content, place);
                }
                Block::Equation(equation) => {
                    self.line(Kind::Paragraph, Text::plain(&equation.text), place)
                }
                Block::PageBreak | Block::SpeakerNote(_) => {}
                Block::Chart(chart)
                    if let Some((table, binding)) = table_of(chart, blocks, index, language) =>
                {
                    self.bound.entry(table).or_default().push((chart, binding));
                }
                Block::Heading { level, content } => {
                    (self.heading, self.has_table_under_heading) = (plain_text(content), false);
                    self.prose(|| Kind::Heading(*level), content, place);
                }
                Block::Paragraph(content) => self.prose(|| Kind::Paragraph, content, place),
                Block::List(list) => self.list(list, place),
                Block::Quote(blocks) => self.blocks(
                    blocks,
                    Indent {
                        indent: place.indent.saturating_add(1),
                        quoted: true,
                    },
                ),
                Block::Code(code) => {
                    self.flush_marker(place);
                    for line in code.lines() {
                        let mut text = Text::default();
                        // A cell shows a tab as nothing.
                        text.push(
                            &line.replace('\t', "    "),
                            &Format {
                                code: true,
                                ..Format::default()
                            },
                        );
                        self.rows(|| Kind::Code, text, place);
                    }
                }
                Block::Table(table) => {
                    let word = language.word("Table", "Tablo");
                    let name = self.names.claim(
                        caption
                            .as_ref()
                            .filter(|_| self.has_table_under_heading)
                            .unwrap_or(&self.heading),
                        word,
                    );
                    self.has_table_under_heading = true;
                    self.reference(word, &name, place);
                    self.tables.push((name, table));
                }
                Block::Chart(chart) => {
                    let word = language.word("Chart", "Grafik");
                    let wanted = Some(title(chart)).filter(|title| !title.is_empty());
                    let name = self.names.claim(wanted.unwrap_or(&self.heading), word);
                    self.reference(word, &name, place);
                    self.charts.push((name, chart));
                }
                Block::Image(image) => {
                    self.line(Kind::Picture(image), Text::plain(&image.alt), place)
                }
                Block::Rule => self.line(Kind::Rule, Text::default(), place),
            }
        }
    }

    fn list(&mut self, list: &'a List, outer: Indent) {
        self.flush_marker(outer);
        let place = Indent {
            indent: outer
                .indent
                .saturating_add(if outer.indent == 0 { 1 } else { 2 }),
            ..outer
        };
        for (index, item) in list.items.iter().enumerate() {
            let number = list.label(index).map(|label| format!("{label}.  "));
            self.marker = match item.done {
                Some(done) => number.unwrap_or_default() + if done { "☑  " } else { "☐  " },
                None => number.unwrap_or_else(|| "•  ".to_owned()),
            };
            self.blocks(&item.blocks, place);
            self.flush_marker(place);
        }
    }

    /// What a note holds that its one cell cannot.
    fn attachments(&mut self, blocks: &'a [Block], note: usize) {
        for block in blocks {
            match block {
                Block::Table(_) | Block::Chart(_) | Block::Image(_) => {
                    self.heading = format!(
                        "{} {}",
                        self.document.language.word("Note", "Not"),
                        note + 1
                    );
                    self.line(
                        Kind::Heading(3),
                        Text::plain(&self.heading),
                        Indent::default(),
                    );
                    self.blocks(std::slice::from_ref(block), Indent::default());
                }
                Block::Quote(blocks) => self.attachments(blocks, note),
                Block::List(list) => list
                    .items
                    .iter()
                    .for_each(|item| self.attachments(&item.blocks, note)),
                _ => {}
            }
        }
    }

    fn prose(&mut self, kind: impl Fn() -> Kind<'a>, content: &[Inline], place: Indent) {
        let mut text = Text::plain(&std::mem::take(&mut self.marker));
        text.extend(content);
        // Before it is cut into rows, since addresses take room too.
        self.rows(kind, text.with_one_link(), place);
    }

    fn rows(&mut self, kind: impl Fn() -> Kind<'a>, text: Text, place: Indent) {
        let pieces = text.split(ROW_UNITS, ROW_LINES).into_iter();
        self.lines.extend(pieces.map(|text| Line {
            kind: kind(),
            text,
            place,
        }));
    }

    fn reference(&mut self, word: &str, name: &str, place: Indent) {
        let label = if name.starts_with(word) {
            format!("→ {name}")
        } else {
            format!("→ {word}: {name}")
        };
        self.line(Kind::Sheet(name.to_owned()), Text::plain(&label), place);
    }

    fn line(&mut self, kind: Kind<'a>, text: Text, place: Indent) {
        self.flush_marker(place);
        self.lines.push(Line { kind, text, place });
    }

    fn flush_marker(&mut self, place: Indent) {
        if !self.marker.is_empty() {
            self.prose(|| Kind::Paragraph, &[], place);
        }
    }
}

/// The nearest table that has the values of the chart at `index`. One in another section must name its series too.
fn table_of<'a>(
    chart: &Chart,
    blocks: &'a [Block],
    index: usize,
    language: &Language,
) -> Option<(&'a Table, Binding)> {
    let near =
        (1..=MAX_DISTANCE).flat_map(|distance| [index.wrapping_sub(distance), index + distance]);
    near.into_iter().find_map(|at| {
        let Block::Table(table) = blocks.get(at)? else {
            return None;
        };
        let binding = Binding::find(chart, table, language)?;
        let mut between = blocks[at.min(index)..at.max(index)].iter();
        let is_meant = binding.series.iter().all(|it| it.name.is_some())
            || !between.any(|it| matches!(it, Block::Heading { .. }));
        (is_meant && binding.keeps_scale(chart)).then_some((table, binding))
    })
}
