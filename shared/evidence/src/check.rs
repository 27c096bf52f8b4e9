//! Gives each claimed figure its status.

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use moratus_core::output::{self, PICTURE, SourceKind, UNREAD_PAGE, page_address};
use moratus_markdown::model::{Document, Inline};
use moratus_markdown::text::one_line;
use serde_json::Value;

use crate::arithmetic::{self, Basis, Operand, SCALES};
use crate::claims::{self, Claim};
use crate::figure::{Conflict, Figure, Status};
use crate::judge::{self, Claimed, Fit, Verdict};
use crate::number;
use crate::source::{Place, Source};

/// How many numbers of its sources one check holds. Each takes about half a kilobyte.
pub const MAX_NUMBERS: usize = 250_000;
/// How many bytes of its sentence a warning has on each side of a figure.
const AROUND: usize = 50;

/// A chat's sources. Each is read when a figure first needs it.
pub struct Evidence {
    sources: BTreeMap<u32, Seen>,
    users_words: Source,
    room: Cell<usize>,
}

struct Seen {
    url: String,
    is_calculation: bool,
    text: Option<String>,
    /// Not if it is gone, or if the model saw some of it only as a picture.
    is_whole: bool,
    read: OnceCell<Source>,
}

pub struct Checked<'a> {
    pub figure: Figure,
    /// Where it is in the `plain_text` of this content. A chart's values are in none.
    pub mark: Option<(&'a [Inline], Range<usize>)>,
}

impl Evidence {
    /// `texts` has all that the chat saw of each source, unless that has been deleted.
    pub fn new(
        sources: &[output::Source],
        mut texts: BTreeMap<u32, String>,
        users_words: &str,
    ) -> Evidence {
        let seen = |source: &output::Source| {
            let text = texts.remove(&source.source);
            let has_pictures = |text: &String| {
                source.kind == SourceKind::File
                    && (text.ends_with(PICTURE) || text.contains(UNREAD_PAGE))
            };
            let seen = Seen {
                url: page_address(&source.url).to_owned(),
                is_calculation: source.kind == SourceKind::Calculation,
                is_whole: text.as_ref().is_some_and(|it| !has_pictures(it)),
                read: OnceCell::new(),
                text,
            };
            (source.source, seen)
        };
        Evidence {
            sources: sources.iter().map(seen).collect(),
            users_words: Source::read(users_words, false, MAX_NUMBERS / 10),
            room: Cell::new(MAX_NUMBERS),
        }
    }

    /// Speaker's notes are checked only in a deck, since no other format shows them.
    pub fn check_document<'a>(&self, document: &'a Document, is_deck: bool) -> Vec<Checked<'a>> {
        let addresses = self
            .sources
            .iter()
            .map(|(number, it)| (it.url.clone(), *number));
        self.check(&claims::of_document(
            document,
            &HashMap::from_iter(addresses),
            is_deck,
        ))
    }

    /// An output cites nothing, so every source answers for it. `request` may name its subject.
    pub fn check_output(&self, output: &Value, request: &str) -> Vec<Figure> {
        let texts = Vec::from_iter(self.sources.values().filter_map(|it| it.text.as_deref()));
        let claims = claims::of_output(
            output,
            request,
            self.sources.keys().copied().collect(),
            &texts,
        );
        self.check(&claims)
            .into_iter()
            .map(|it| it.figure)
            .collect()
    }

    fn check<'a>(&self, claims: &[Claim<'a>]) -> Vec<Checked<'a>> {
        // The cited sources get room before those that an uncited figure is looked for in.
        for number in claims.iter().flat_map(|it| it.sources.iter()) {
            self.source(*number);
        }
        let (mut figures, bases): (Vec<Figure>, _) =
            claims.iter().map(|it| self.judged(it)).unzip();
        arithmetic::settle(claims, &mut figures, bases);
        // A wrong year makes its figure misplaced, and one warning says so.
        let is_misdated = |it: &Figure| it.differs_in == Some(Conflict::Period);
        let misdated = claims
            .iter()
            .zip(&figures)
            .filter(|it| is_misdated(it.1))
            .flat_map(|(it, _)| {
                it.figure
                    .period
                    .years
                    .iter()
                    .map(|year| (it.position.block, *year))
            });
        let misdated = std::collections::HashSet::<_>::from_iter(misdated);
        let is_listed = |(claim, figure): &(&Claim, Figure)| {
            let is_told = claim
                .figure
                .year()
                .is_some_and(|it| misdated.contains(&(claim.position.block, it)));
            claim.figure.is_amount() || (figure.status.is_doubtful() && !is_told)
        };
        claims
            .iter()
            .zip(figures)
            .filter(is_listed)
            .map(|(claim, figure)| Checked {
                figure,
                mark: claim.mark.clone(),
            })
            .collect()
    }

    fn source(&self, number: u32) -> Option<&Source> {
        let seen = self.sources.get(&number)?;
        let text = seen.text.as_ref()?;
        Some(seen.read.get_or_init(|| {
            // A long sheet leaves room for the others.
            let source = Source::read(text, seen.is_calculation, self.room.get() * 3 / 4);
            self.room
                .set(self.room.get().saturating_sub(source.places.len()));
            source
        }))
    }

    fn is_whole(&self, number: u32) -> bool {
        self.sources.get(&number).is_some_and(|it| it.is_whole)
            && self.source(number).is_some_and(|it| !it.is_cut())
    }

    fn best(
        &self,
        claimed: Claimed,
        numbers: impl Iterator<Item = u32>,
        is_cited: bool,
    ) -> Option<(u32, &Source, Verdict<'_>)> {
        let verdicts = numbers.filter_map(|number| {
            let source = self.source(number)?;
            Some((number, source, judge::judge(source, claimed, is_cited)?))
        });
        verdicts.min_by_key(|it| std::cmp::Reverse((it.2.rank(), !it.1.is_calculation)))
    }

    fn judged(&self, claim: &Claim) -> (Figure, Basis) {
        let is_given = claim
            .figure
            .readings
            .iter()
            .any(|it| self.users_words.has(it.value));
        let mut basis = Basis {
            operand: Operand::of(&claim.figure, &claim.text),
            ..Basis::default()
        };
        let figure = self.figure(claim, is_given, &mut basis);
        if figure.status == Status::Unsupported && claim.figure.is_amount() {
            let sources = claim.sources.iter().filter_map(|it| self.source(*it));
            let found = sources
                .map(|it| (it, judge::of_subject(it, claimed(claim))))
                .find(|it| !it.1.is_empty());
            let scales = &SCALES[..if claim.figure.is_scaled() {
                SCALES.len()
            } else {
                1
            }];
            basis.of_subject = found
                .iter()
                .flat_map(|(source, places)| scales.iter().map(|it| operands(source, places, *it)))
                .collect();
        }
        basis.is_sound = !figure.status.is_doubtful() && (figure.quote.is_some() || is_given);
        (figure, basis)
    }

    fn figure(&self, claim: &Claim, is_given: bool, basis: &mut Basis) -> Figure {
        let claimed = claimed(claim);
        let cited = || claim.sources.iter().copied();
        let mut figure = blank(claim);
        let mut show = |figure: &mut Figure, (number, source, verdict): (u32, &Source, Verdict)| {
            (figure.source, figure.quote, figure.page) = (
                Some(number),
                Some(source.quote(verdict.place)),
                verdict.place.page,
            );
            let scale = basis
                .operand
                .as_mut()
                .map_or(1, |it| it.sharpen(&verdict.place.mention));
            basis.beside = operands(source, &source.beside(verdict.place), scale);
        };
        if let Some(best @ (_, source, verdict)) = self.best(claimed, cited(), true) {
            show(&mut figure, best);
            figure.status = match verdict.fit {
                Fit::Contradicted(conflict, rival) => {
                    (figure.differs_in, figure.instead) =
                        (Some(conflict), rival.map(|it| source.quote(it)));
                    Status::Misplaced
                }
                _ if source.is_result(verdict.place) => Status::Calculated,
                Fit::Confirmed if !source.is_calculation => Status::Supported,
                _ => Status::Found,
            };
        } else if !claim.sources.is_empty() {
            let sources = || cited().filter_map(|it| self.source(it));
            figure.instead = sources().find_map(|it| Some(it.quote(judge::closest(it, claimed)?)));
            let is_excused = sources().any(|it| it.has_pieces(&claim.figure))
                || (figure.instead.is_none() && is_implied(claim, sources()));
            figure.status = if is_excused {
                Status::Found
            } else {
                Status::Unsupported
            };
        }
        // A picture may have a figure that the texts lack, but does not undo what they say against it.
        let is_cut = cited().filter_map(|it| self.source(it)).any(Source::is_cut);
        let is_contradicted = !is_cut && figure.differs_in.is_some();
        if figure.status.is_doubtful() && !is_contradicted && !cited().all(|it| self.is_whole(it)) {
            return Figure {
                status: Status::Found,
                source: cited().find(|it| !self.is_whole(*it)),
                ..blank(claim)
            };
        }
        if claim.sources.is_empty() || (figure.status.is_doubtful() && claim.is_cited_from_afar) {
            let others = self
                .sources
                .keys()
                .copied()
                .filter(|it| claim.figure.is_amount() && !claim.sources.contains(it));
            if let Some(best) = self
                .best(claimed, others, false)
                .filter(|it| matches!(it.2.fit, Fit::Confirmed))
            {
                figure = blank(claim);
                show(&mut figure, best);
            } else if is_given && figure.instead.is_none() {
                figure = blank(claim);
            }
        }
        figure
    }
}

fn claimed<'a>(claim: &'a Claim) -> Claimed<'a> {
    Claimed {
        figure: &claim.figure,
        terms: &claim.sentence.terms,
        point: claim.sentence.point,
    }
}

fn operands(source: &Source, places: &[&Place], scale: u128) -> Vec<Operand> {
    places
        .iter()
        .filter_map(|it| Operand::of_source(&it.mention, source.written(it), scale))
        .collect()
}

/// A page says "this year", or dates itself nowhere. And it may name four states, where the author counts them.
fn is_implied<'a>(claim: &Claim, mut sources: impl Iterator<Item = &'a Source>) -> bool {
    match claim
        .figure
        .year()
        .filter(|_| claim.figure.kind == number::Kind::Exact)
    {
        Some(year) => sources.any(|it| {
            it.years.contains(&year)
                || (claim.sentence.has_amounts && it.years.is_empty())
                || (it.has_relative_time && (claim.sentence.has_amounts || it.years.is_empty()))
        }),
        None => {
            claim.figure.is_amount()
                && claim.figure.unit.is_none()
                && !claim.figure.is_scaled()
                && claim.text.parse().is_ok_and(|it: u8| it <= 10)
        }
    }
}

fn blank(claim: &Claim) -> Figure {
    let text = &claim.sentence.text;
    let at = text
        .find(&format!("{}{}", claim.before, claim.text))
        .map_or(0, |it| it + claim.before.len());
    let (from, to) = (
        text.floor_char_boundary(at.saturating_sub(AROUND)),
        text.ceil_char_boundary(at + claim.text.len() + AROUND),
    );
    Figure {
        text: claim.text.clone(),
        status: Status::Uncited,
        source: None,
        quote: None,
        page: None,
        path: claim.path.clone(),
        before: claim.before.clone(),
        instead: None,
        differs_in: None,
        context: one_line(&text[from..to]),
    }
}
