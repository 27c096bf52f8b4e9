//! What a reader takes a document's citations to cover.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;

use moratus_core::output::page_address;
use moratus_markdown::model::{Block, Caption, Document, Inline};

use super::{Claim, Position, Sentence, words_before};
use crate::meaning::period::Period;
use crate::meaning::terms::Subject;
use crate::meaning::{self, Label, Mention};
use crate::number::Kind;
use crate::{sentences, words};

pub type Cited = BTreeSet<u32>;

/// `addresses` has the number of the source at each address, since a link cites too.
pub fn of_document<'a>(
    document: &'a Document,
    addresses: &HashMap<String, u32>,
    is_deck: bool,
) -> Vec<Claim<'a>> {
    let mut walk = Walk {
        document,
        addresses,
        point: if document.language.has_decimal_comma() {
            ','
        } else {
            '.'
        },
        claims: Vec::new(),
        block: 0,
        in_list: false,
        is_deck,
    };
    walk.paragraph(walk.flatten(&document.headline), &Lead::default());
    walk.blocks(&document.blocks, &Lead::default());
    for note in document.notes.iter().filter(|it| it.source.is_none()) {
        walk.blocks(&note.blocks, &Lead::default());
    }
    walk.claims
}

pub struct Walk<'a, 'b> {
    document: &'a Document,
    addresses: &'b HashMap<String, u32>,
    pub point: char,
    claims: Vec<Claim<'a>>,
    pub block: usize,
    in_list: bool,
    /// Any other document leaves its speaker's notes out.
    is_deck: bool,
}

/// What introduces a list, a table or a chart, with the line that names its source.
#[derive(Clone, Default)]
pub struct Lead {
    pub sources: Cited,
    pub period: Period,
    pub scale: Option<u128>,
}

/// Content as text, with code blanked out.
pub struct Flat<'a> {
    pub content: &'a [Inline],
    pub text: String,
    marks: Vec<(usize, u32)>,
}

impl Flat<'_> {
    pub fn sources(&self) -> Cited {
        self.marks.iter().map(|it| it.1).collect()
    }
}

impl<'a> Walk<'a, '_> {
    pub fn flatten(&self, content: &'a [Inline]) -> Flat<'a> {
        let (mut text, mut marks) = (String::new(), Vec::new());
        for inline in content {
            let linked = inline
                .link()
                .and_then(|it| self.addresses.get(page_address(it)));
            marks.extend(linked.map(|source| (text.len() + 1, *source)));
            match inline {
                Inline::Text(piece, format) if format.code => {
                    text.push_str(&"_".repeat(piece.len()))
                }
                Inline::Equation(equation) => text.push_str(&"_".repeat(equation.text.len())),
                Inline::Text(piece, _) => text.push_str(piece),
                Inline::Break => text.push('\n'),
                Inline::Notes(indexes) => {
                    let sources = indexes
                        .iter()
                        .filter_map(|&it| self.document.notes.get(it)?.source);
                    marks.extend(sources.map(|source| (text.len(), source)));
                }
            }
        }
        Flat {
            content,
            text,
            marks,
        }
    }

    fn line(&self, block: Option<&'a Block>) -> Option<Flat<'a>> {
        match block? {
            Block::Heading { content, .. }
            | Block::Paragraph(content)
            | Block::Caption(Caption { content, .. }) => Some(self.flatten(content)),
            _ => None,
        }
    }

    fn blocks(&mut self, blocks: &'a [Block], outer: &Lead) {
        let mut lead = outer.clone();
        for (index, block) in blocks.iter().enumerate() {
            self.block += usize::from(!self.in_list);
            if matches!(block, Block::List(_) | Block::Table(_) | Block::Chart(_)) {
                let (before, after) = (&blocks[..index], &blocks[index + 1..]);
                lead = match before {
                    // What introduces a caption introduces what it names.
                    [earlier @ .., caption @ Block::Caption(_)] => {
                        let introduced = self.lead(earlier.last(), &[], outer, lead);
                        self.lead(Some(caption), after, &introduced, Lead::default())
                    }
                    _ => self.lead(before.last(), after, outer, lead),
                };
            }
            match block {
                Block::Heading { content, .. }
                | Block::Paragraph(content)
                | Block::Caption(Caption { content, .. }) => {
                    self.paragraph(self.flatten(content), outer)
                }
                Block::SpeakerNote(note) if self.is_deck => {
                    let (text, marks) = (note.words.clone(), note.citations.clone());
                    self.paragraph(
                        Flat {
                            content: &[],
                            text,
                            marks,
                        },
                        outer,
                    );
                }
                Block::List(list) => {
                    let was_in_list = std::mem::replace(&mut self.in_list, true);
                    list.items
                        .iter()
                        .for_each(|item| self.blocks(&item.blocks, &lead));
                    self.in_list = was_in_list;
                }
                Block::Quote(blocks) => self.blocks(blocks, outer),
                Block::Table(table) => self.table(table, &lead),
                Block::Chart(chart) => self.chart(chart, &lead),
                Block::Code(_)
                | Block::Image(_)
                | Block::Rule
                | Block::Equation(_)
                | Block::PageBreak
                | Block::SpeakerNote(_) => {}
            }
        }
    }

    /// A chart right under a table has that table's lead, which is `last`.
    fn lead(
        &self,
        before: Option<&'a Block>,
        after: &'a [Block],
        outer: &Lead,
        last: Lead,
    ) -> Lead {
        let opens = |line: &Flat, list| {
            words::split(&line.text)
                .next()
                .is_none_or(|it| words::among(&words::folded(it), list))
        };
        let names_next = matches!(after.get(1), Some(Block::Table(_) | Block::Chart(_)));
        let below = self.line(after.first().filter(|it| matches!(it, Block::Paragraph(_))));
        let below = below.filter(|it| {
            opens(it, "source sources kaynak kaynaklar")
                || (opens(it, "table tablo figure chart şekil grafik") && !names_next)
        });
        let above = self.line(before);
        let mut lead = if matches!(before, Some(Block::Table(_) | Block::Chart(_))) {
            last
        } else {
            outer.clone()
        };
        // The line that names the source of what is above it leads into nothing.
        for line in above
            .filter(|it| !opens(it, "source sources kaynak kaynaklar") || it.text.len() > 60)
            .iter()
            .chain(&below)
        {
            lead.sources.extend(line.sources());
            let last = sentences::split(&line.text, self.point == ',')
                .pop()
                .unwrap_or_default();
            let statement = meaning::read(&line.text[last.clone()], Some(self.point), None);
            if statement.years.len() == 1 && !opens(line, "source sources kaynak kaynaklar") {
                lead.period = statement.period;
            }
            if !statement.mentions.iter().any(Mention::is_amount) {
                lead.scale = words::stated_scale(&line.text[last]).or(lead.scale);
            }
        }
        lead
    }

    fn paragraph(&mut self, flat: Flat<'a>, lead: &Lead) {
        let spans = sentences::split(&flat.text, self.point == ',');
        let mut own = vec![Cited::new(); spans.len()];
        for &(at, source) in &flat.marks {
            let index = spans.partition_point(|it| it.start < at).saturating_sub(1);
            own.get_mut(index).map(|it| it.insert(source));
        }
        // A citation also covers the uncited sentences before it.
        let mut next = Rc::new(lead.sources.clone());
        let mut covering = Vec::from_iter(own.iter().rev().map(|cited| {
            if !cited.is_empty() {
                next = Rc::new(cited | &lead.sources);
            }
            next.clone()
        }));
        covering.reverse();
        let mut earlier = None::<Rc<Subject>>;
        for ((span, own), sources) in spans.into_iter().zip(own).zip(covering) {
            let text = &flat.text[span.clone()];
            let point = words::decimal_mark(text).unwrap_or(self.point);
            let statement = meaning::read(text, Some(point), earlier.as_deref());
            let has_amounts = statement.mentions.iter().any(Mention::is_amount);
            let sentence = Rc::new(Sentence::new(
                text,
                text,
                statement.subject.terms.clone(),
                has_amounts,
                Some(point),
            ));
            for mut figure in statement.mentions {
                figure.period.follow(&lead.period, false);
                figure.scale_by(lead.scale, false);
                let is_total = Label::read(&words_before(text, figure.span.start)).is_total;
                let position = Position {
                    block: self.block,
                    cell: None,
                    formula: None,
                    is_total,
                };
                self.add(
                    figure,
                    &sentence,
                    &sources,
                    own.is_empty(),
                    position,
                    (flat.content, text, span.start),
                );
            }
            earlier = Some(statement.subject);
        }
    }

    /// `within` is the content, the text that the figure was read from, and where that starts.
    pub fn add(
        &mut self,
        figure: Mention,
        sentence: &Rc<Sentence>,
        sources: &Rc<Cited>,
        is_cited_from_afar: bool,
        position: Position<'a>,
        within: (&'a [Inline], &str, usize),
    ) {
        let (
            (content, text, start),
            Range {
                start: from,
                end: to,
            },
        ) = (within, figure.span.clone());
        if !matches!(figure.kind, Kind::Name | Kind::Marker) {
            self.claims.push(Claim {
                text: text[from..to].to_owned(),
                before: words_before(text, from),
                mark: (!content.is_empty()).then_some((content, start + from..start + to)),
                sentence: sentence.clone(),
                sources: sources.clone(),
                path: None,
                figure,
                is_cited_from_afar,
                position,
            });
        }
    }
}
