//! A document's checked figures, as its reader and its caller get them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use moratus_core::output::{Source, SourceKind};
use moratus_evidence::{self as evidence, Figure, Status};
use moratus_markdown::model::{Block, Document, Inline};
use moratus_store::seen::Seen;
use moratus_writer_common::evidence::{Evidence, Standing};

const MAX_PAGES_NAMED: usize = 8;

pub struct Figures {
    pub all: Vec<Figure>,
    /// Empty for a document that has nothing to do with any source.
    pub shown: Vec<Evidence>,
}

/// `earlier` has those of the version that is edited. Their findings stand where a source is gone.
pub fn check(document: &Document, is_deck: bool, seen: Seen, earlier: &[Figure]) -> Figures {
    let sources = evidence::Evidence::new(&seen.sources, seen.texts, &seen.users_words);
    let earlier = HashMap::<_, _>::from_iter(earlier.iter().map(|it| (it.identity(), it)));
    let mut checked = sources.check_document(document, is_deck);
    for figure in checked
        .iter_mut()
        .map(|it| &mut it.figure)
        .filter(|it| it.status == Status::Found && it.quote.is_none())
    {
        let known = earlier
            .get(&figure.identity())
            .filter(|it| it.status.is_doubtful());
        if let Some(known) = known.map(|it| Figure::clone(it)) {
            *figure = Figure {
                context: std::mem::take(&mut figure.context),
                ..known
            };
        }
    }
    let has_evidence = checked
        .iter()
        .any(|it| it.figure.status != Status::Uncited || it.figure.quote.is_some());
    let shown = checked.iter().filter(|_| has_evidence).map(|it| Evidence {
        place: it
            .mark
            .clone()
            .map(|(content, span)| (content.as_ptr(), span)),
        ..shown(&it.figure, &seen.sources, document)
    });
    Figures {
        shown: shown.collect(),
        all: checked.into_iter().map(|it| it.figure).collect(),
    }
}

fn shown(figure: &Figure, sources: &[Source], Document { language, .. }: &Document) -> Evidence {
    let source = sources.iter().find(|it| Some(it.source) == figure.source);
    let page = figure
        .page
        .map(|it| format!(", {} {it}", language.word("p.", "s.")))
        .unwrap_or_default();
    let (english, turkish) = figure.verdict();
    Evidence {
        text: figure.text.clone(),
        context: figure.context.clone(),
        standing: match figure.status {
            Status::Supported | Status::Calculated => Standing::Verified,
            Status::Found | Status::Uncited => Standing::Neutral,
            Status::Misplaced | Status::Unsupported => Standing::Doubtful,
        },
        verdict: language.word(english, turkish),
        quote: figure.quote.clone(),
        instead: figure
            .instead
            .clone()
            .filter(|it| figure.quote.as_ref() != Some(it)),
        source: source.map(|it| {
            format!(
                "{}{page}",
                if it.title.is_empty() {
                    &it.url
                } else {
                    &it.title
                }
            )
        }),
        url: source
            .filter(|it| it.kind == SourceKind::Web && it.url.starts_with("http"))
            .map(|it| it.url.clone()),
        place: None,
    }
}

impl Figures {
    pub fn counts(&self) -> BTreeMap<String, u32> {
        let mut counts = BTreeMap::new();
        for figure in &self.all {
            *counts.entry(figure.status.name().to_owned()).or_default() += 1;
        }
        counts
    }

    /// A file's note names the pages that its figures are on, since it has no address.
    pub fn cite_pages(&self, document: &mut Document, sources: &[Source]) {
        let is_file = |number| {
            sources
                .iter()
                .any(|it| Some(it.source) == number && it.kind == SourceKind::File)
        };
        for note in document.notes.iter_mut().filter(|it| is_file(it.source)) {
            let own = self.all.iter().filter(|it| {
                it.source == note.source && matches!(it.status, Status::Supported | Status::Found)
            });
            let pages = BTreeSet::from_iter(own.filter_map(|it| it.page));
            if let Some(Block::Paragraph(content)) = note
                .blocks
                .last_mut()
                .filter(|_| (1..=MAX_PAGES_NAMED).contains(&pages.len()))
            {
                let word = document
                    .language
                    .word(if pages.len() > 1 { "pp." } else { "p." }, "s.");
                content.push(Inline::plain(format!(
                    ", {word} {}",
                    Vec::from_iter(pages.iter().map(u32::to_string)).join(", ")
                )));
            }
        }
    }
}
