//! What the model and the user are told of doubtful figures.

use std::collections::HashSet;

use moratus_core::locale::Locale;
use moratus_core::output::Warning;
use moratus_core::text::shorten;

use crate::figure::{Conflict, Figure, Status};

/// A model reads the warnings, so a table of wrong numbers must not fill its context.
const MAX_EXPLAINED: usize = 12;
const MAX_LISTED: usize = 40;
const MAX_QUOTE_CHARS: usize = 220;

/// `told` has the figures of an earlier version, whose warnings the model has had.
pub fn warnings(figures: &[Figure], told: &[Figure], locale: Locale) -> Vec<Warning> {
    let is_doubtful = |it: &&Figure| it.status.is_doubtful();
    let told = HashSet::<_>::from_iter(told.iter().filter(is_doubtful).map(Figure::identity));
    let mut seen = HashSet::new();
    let doubtful = figures
        .iter()
        .filter(is_doubtful)
        .filter(|it| seen.insert((&it.text, &it.context, &it.path)));
    let (old, new): (Vec<_>, Vec<_>) = doubtful.partition(|it| told.contains(&it.identity()));
    let (explained, more) = new.split_at(new.len().min(MAX_EXPLAINED));
    let lists = [
        listed(more, "Also doubtful", locale),
        listed(&old, "Still doubtful", locale),
    ];
    explained
        .iter()
        .map(|it| explain(it, locale))
        .chain(lists.into_iter().flatten())
        .collect()
}

fn code(figure: &Figure) -> &'static str {
    match figure.status {
        Status::Misplaced => "misplaced_figure",
        _ => "unsupported_figure",
    }
}

fn explain(figure: &Figure, locale: Locale) -> Warning {
    let quoted = |it: &str| shorten(it, MAX_QUOTE_CHARS);
    let place = match &figure.path {
        Some(path) => format!("at {path}"),
        None => format!("in \"{}\"", figure.context),
    };
    let finding = match (figure.source, &figure.quote, figure.differs_in) {
        (Some(source), Some(quote), Some(conflict)) => {
            let what = match conflict {
                Conflict::Subject => "for something else",
                Conflict::Period => "for another period",
                Conflict::Unit => "in another unit",
                Conflict::Direction => "as a change in the other direction",
            };
            format!("is given by [^{source}] {what}: \"{}\"", quoted(quote))
        }
        _ => "is in no source for it, and does not follow from the figures beside it".to_owned(),
    };
    let instead = figure
        .instead
        .as_ref()
        .filter(|it| figure.quote.as_ref() != Some(it));
    let shown = instead.or(figure.quote.as_ref()).map(|it| {
        format!(
            " {}: “{}”",
            locale.pick("Compare", "Karşılaştırın"),
            quoted(it)
        )
    });
    let instead = instead
        .map(|it| format!(" Compare: \"{}\"", quoted(it)))
        .unwrap_or_default();
    let (english, turkish) = figure.verdict();
    Warning {
        user_message: format!(
            "“{}”: {}{}",
            figure.text,
            locale.pick(english, turkish),
            shown.unwrap_or_default()
        ),
        ..Warning::new(
            code(figure),
            format!("The figure \"{}\" {place} {finding}.{instead}", figure.text),
        )
    }
}

fn listed(figures: &[&Figure], opening: &str, locale: Locale) -> Option<Warning> {
    let names =
        Vec::from_iter(figures.iter().take(MAX_LISTED).map(|it| it.text.as_str())).join("; ");
    let (count, rest) = (
        figures.len(),
        if figures.len() > MAX_LISTED {
            "; …"
        } else {
            ""
        },
    );
    let user_message = locale.pick(
        format!("Doubtful figures ({count}): {names}{rest}"),
        format!("Şüpheli sayılar ({count}): {names}{rest}"),
    );
    Some(Warning {
        user_message,
        ..Warning::new(
            code(figures.first()?),
            format!("{opening} ({count}): {names}{rest}"),
        )
    })
}
