//! The figures in a run's `output`. A value's key and the texts beside it say what it is.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use moratus_core::json::pointer_to;
use serde_json::Value;

use super::{Claim, Position, Sentence, words_before};
use crate::meaning::terms::Subject;
use crate::meaning::unit::Unit;
use crate::meaning::{self, Label, Mention};
use crate::number::Kind;
use crate::{sentences, words};

/// Most often the model's own judgement, which no source could give.
const JUDGEMENTS: &str = "confidence score rating priority relevance probability güven puan";
const SHARES: &str = "share rate ratio margin growth change pay payı oran oranı büyüme değişim";
const MAX_NAME_BYTES: usize = 60;

/// `texts` are the sources'.
pub fn of_output(
    output: &Value,
    request: &str,
    sources: BTreeSet<u32>,
    texts: &[&str],
) -> Vec<Claim<'static>> {
    let names = Label::read(request).subject.names.clone();
    let mut walk = Walk {
        sources: Rc::new(sources),
        claims: Vec::new(),
        block: 0,
        texts,
        named_scores: None,
        about: Subject {
            terms: names.clone(),
            names,
            ..Subject::default()
        },
    };
    walk.value(output, "", "", &Label::default());
    walk.claims
}

struct Walk<'a> {
    sources: Rc<BTreeSet<u32>>,
    claims: Vec<Claim<'static>>,
    block: usize,
    /// Whom the values at the top are about.
    about: Subject,
    texts: &'a [&'a str],
    named_scores: Option<HashSet<[String; 2]>>,
}

/// Each word of judgement with the word before it, unless that is one too.
fn scores(text: &str) -> impl Iterator<Item = [String; 2]> {
    let mut folded = words::split(text).map(words::folded).peekable();
    let pairs = std::iter::from_fn(move || Some([folded.next()?, folded.peek()?.clone()]));
    pairs.filter(|[kind, score]| words::among(score, JUDGEMENTS) && !words::among(kind, JUDGEMENTS))
}

/// `revenueUsd2024` or `revenue_usd_2024`, as words.
fn spaced(key: &str) -> String {
    let (mut words, mut last) = (String::new(), ' ');
    for c in key.chars().take(200) {
        let is_new = last.is_lowercase()
            && (c.is_uppercase()
                || (c.is_numeric()
                    && words.chars().rev().take(3).all(char::is_alphabetic)
                    && words.len() > 2));
        words.extend(is_new.then_some(' '));
        words.extend(if c == '_' { ' ' } else { c }.to_lowercase());
        last = c;
    }
    words
}

impl Walk<'_> {
    /// Not if a source speaks of that very measure, as of a `credit score`.
    fn is_judgement(&mut self, key: &str) -> bool {
        if !words::split(key).any(|it| words::among(it, JUDGEMENTS)) {
            return false;
        }
        let texts = self.texts;
        let named = self
            .named_scores
            .get_or_insert_with(|| texts.iter().flat_map(|it| scores(it)).collect());
        !scores(key).any(|it| named.contains(&it))
    }

    /// `row` is what the objects around the value say that they are about.
    fn value(&mut self, value: &Value, path: &str, key: &str, row: &Label) {
        match value {
            Value::Object(fields) => {
                self.block += 1;
                let name = |(key, value): (&String, &Value)| match value {
                    _ if words::split(&spaced(key))
                        .any(|it| words::among(it, "year yıl yil period dönem"))
                        && spaced(key).len() <= 11 =>
                    {
                        Some(value.to_string())
                    }
                    Value::String(text)
                        if text.len() <= MAX_NAME_BYTES
                            && !text.contains(|c: char| c.is_numeric() || c == '/') =>
                    {
                        Some(text.clone())
                    }
                    _ => None,
                };
                let names = fields
                    .iter()
                    .filter_map(name)
                    .take(4)
                    .chain([row.text.clone()]);
                let row = Label::read(&Vec::from_iter(names).join(" "));
                for (name, value) in fields {
                    let path = pointer_to(path, name);
                    // `{"revenue": {"value": 5}}`.
                    let key = if fields.len() <= 4 && words::among(name, "value amount değer tutar")
                    {
                        format!("{key} {name}")
                    } else {
                        spaced(name)
                    };
                    self.value(value, &path, &key, &row);
                }
            }
            Value::Array(items) => items
                .iter()
                .enumerate()
                .for_each(|(at, it)| self.value(it, &format!("{path}/{at}"), key, row)),
            Value::Number(number) => {
                let text = number
                    .as_f64()
                    .filter(|_| number.is_f64())
                    .map_or_else(|| number.to_string(), |it| it.to_string());
                if let Some(mut figure) =
                    Mention::of_plain(&text).filter(|_| !self.is_judgement(key))
                {
                    if text
                        .parse()
                        .is_ok_and(|it: u16| (1800..=2100).contains(&it))
                    {
                        figure.kind = Kind::Exact;
                    }
                    figure.span = 0..text.len();
                    self.add(figure, &text, path, (row, &Label::read(key)));
                }
            }
            Value::String(text) => {
                let (point, column) = (words::decimal_mark(text), Label::read(key));
                for sentence in sentences::split(text, point == Some(','))
                    .into_iter()
                    .map(|it| &text[it])
                {
                    let is_value = sentence.len() <= MAX_NAME_BYTES / 2;
                    let labels = if is_value {
                        (row, &column)
                    } else {
                        (&Label::default(), &Label::default())
                    };
                    for figure in meaning::read(sentence, point, None).mentions {
                        self.add(figure, sentence, path, labels);
                    }
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }

    fn add(
        &mut self,
        mut figure: Mention,
        text: &str,
        path: &str,
        (row, column): (&Label, &Label),
    ) {
        if matches!(figure.kind, Kind::Name | Kind::Marker) {
            return;
        }
        Label::describe(&mut figure, text, row, column);
        let is_share = figure.unit == Some(Unit::PERCENT)
            || words::split(&column.text).any(|it| words::among(it, SHARES));
        if is_share && text.trim_start_matches('-').starts_with("0.") {
            figure.also_as_percent();
        }
        figure.scale_by(column.scale.or(row.scale), true);
        figure.subject = Rc::new(figure.subject.with(&row.subject).with(&column.subject));
        if path.rfind('/') == Some(0) && !column.text.is_empty() {
            figure.subject = Rc::new(figure.subject.with(&self.about));
        }
        let sentence = Sentence::new(
            text,
            &format!("{} {text}", column.text),
            figure.subject.terms.clone(),
            figure.is_amount(),
            None,
        );
        self.claims.push(Claim {
            text: text[figure.span.clone()].to_owned(),
            before: words_before(text, figure.span.start),
            sentence: Rc::new(sentence),
            sources: self.sources.clone(),
            is_cited_from_afar: true,
            position: Position {
                block: self.block,
                cell: None,
                formula: None,
                is_total: column.is_total,
            },
            mark: None,
            path: Some(path.to_owned()),
            figure,
        });
    }
}
