//! A source and a quote for each value of an item's output. A quote is always the source's own text.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use moratus_batches::{Basis, found_values};
use moratus_core::json::pointer_to;
use moratus_core::options::{QUOTES, RESULT_TOOL};
use moratus_core::output::Source;
use moratus_core::run::Run;
use moratus_evidence::{Figure, Passages, Quote, Status};
use moratus_schema::{properties_of, sole_type, without_aliases};
use moratus_store::Services;
use moratus_store::seen::Seen;
use serde_json::{Map, Value};

/// Each is a search through all the sources. Later values have only their figures' evidence.
const MAX_LOOKUPS: usize = 500;

/// A longer text is a summary.
const MAX_NAME_WORDS: usize = 6;

pub async fn of(Services { store, bucket, .. }: &Services, run: &Run) -> Result<Vec<Basis>> {
    let (Some(output), Some(schema)) = (run.output.clone(), &run.options.output_schema) else {
        return Ok(Vec::new());
    };
    let mut figures: Vec<Figure> = Vec::new();
    for checked in run.checks() {
        figures.extend(bucket.open_list(Some(&checked.figures)).await?);
    }
    let submitted = match run.calls().rfind(|call| call.name == RESULT_TOOL) {
        Some(call) => bucket.whole_arguments(call).await?,
        None => Value::Null,
    };
    let quotes = submitted[QUOTES].as_array().into_iter().flatten();
    let quotes = quotes.filter_map(|it| {
        Some((
            it["property"].as_str()?.trim_start_matches('/').to_owned(),
            it["quote"].clone(),
        ))
    });
    let quotes = without_aliases(schema, Map::from_iter(quotes));
    let seen = match run.sources.is_empty() {
        true => Seen::default(),
        false => {
            store
                .seen(
                    run,
                    run.sources.values().map(|it| Source::clone(it)).collect(),
                )
                .await?
        }
    };
    let is_choice =
        |property: &Value| sole_type(property).map_or(property, |it| it.1)["enum"].is_array();
    let choices = properties_of(schema)
        .into_iter()
        .filter(|it| is_choice(&it.1));
    let choices = HashSet::from_iter(choices.map(|it| pointer_to("", &it.0)));
    let request = run.input().unwrap_or_default().to_owned();
    Ok(tokio::task::spawn_blocking(move || {
        bases(&output, &figures, &quotes, &choices, &seen, &request)
    })
    .await?)
}

/// `choices` are the paths of the properties that are enums.
fn bases(
    output: &Value,
    figures: &[Figure],
    quotes: &Map<String, Value>,
    choices: &HashSet<String>,
    seen: &Seen,
    request: &str,
) -> Vec<Basis> {
    let passages = Passages::new(&seen.texts);
    // Of a text's several figures, the most doubtful speaks for it.
    let mut worst = HashMap::<&str, &Figure>::new();
    for (path, figure) in figures
        .iter()
        .filter_map(|it| Some((it.path.as_deref()?, it)))
    {
        let known = worst.entry(path).or_insert(figure);
        if (figure.status.is_doubtful(), figure.status) > (known.status.is_doubtful(), known.status)
        {
            *known = figure;
        }
    }
    let quotes = quotes.iter().take(MAX_LOOKUPS).filter_map(|(name, quote)| {
        Some((pointer_to("", name), passages.confirm(quote.as_str()?)?))
    });
    let quotes = HashMap::<_, _>::from_iter(quotes);
    let look_up = |path: &str, value: &Value| {
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            _ => return None,
        };
        match seen.sources.iter().find(|it| it.url == text) {
            Some(page) => Some(Quote {
                source: page.source,
                text: page.title.clone(),
            }),
            None => passages.with(&text, &format!("{} {request}", path.replace('_', " "))),
        }
    };
    let basis = |(nth, (path, value)): (usize, (String, &Value))| {
        let property = path[1..].find('/').map_or(&*path, |end| &path[..=end]);
        // A name, a date or a number must stand in its quote.
        let fits = |quote: &&Quote| match value {
            Value::String(text) => {
                quote.has(text)
                    || text.split_whitespace().count() > MAX_NAME_WORDS
                    || choices.contains(property)
            }
            Value::Number(number) => quote.has(&number.to_string()),
            _ => true,
        };
        let quoted = quotes
            .get(property)
            .filter(fits)
            .map(|it| (it.source, it.text.clone()));
        let (status, source, quote) = match worst.get(&*path) {
            Some(figure) if figure.quote.is_some() || figure.status.is_doubtful() => {
                (figure.status, figure.source, figure.quote.clone())
            }
            _ => {
                let found = (nth < MAX_LOOKUPS)
                    .then(|| look_up(&path, value))
                    .flatten()
                    .map(|it| (it.source, it.text));
                // The model's quote is for the whole property, so a part of it prefers its own.
                let (source, quote) = if property == path {
                    quoted.or(found)
                } else {
                    found.or(quoted)
                }
                .unzip();
                (
                    source.map_or(Status::Uncited, |_| Status::Found),
                    source,
                    quote,
                )
            }
        };
        let url = seen
            .sources
            .iter()
            .find(|it| Some(it.source) == source)
            .map(|it| it.url.clone());
        Basis {
            path,
            status,
            source,
            url,
            quote,
        }
    };
    found_values(output, true)
        .into_iter()
        .enumerate()
        .map(basis)
        .collect()
}
