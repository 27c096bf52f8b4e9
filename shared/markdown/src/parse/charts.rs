//! A fenced block tagged `chart`, which holds JSON.

use comrak::Node;
use comrak::nodes::{NodeCodeBlock, NodeValue};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::chart_options as options;
use crate::model::{Chart, ChartKind, Series};
use crate::text::{excerpt, one_line, printable};

const MAX_LABELS: usize = 400;
const MAX_SERIES: usize = 12;

const MAX_SLICES: usize = 24;
const MAX_MAGNITUDE: f64 = 1e15;
const MAX_TEXT_CHARS: usize = 200;

#[derive(Deserialize)]
struct Written {
    #[serde(rename = "type")]
    kind: ChartKind,
    #[serde(default)]
    title: String,
    labels: Vec<Label>,
    series: Vec<WrittenSeries>,
}

#[derive(Deserialize)]
struct WrittenSeries {
    #[serde(default)]
    name: String,
    values: Vec<Option<f64>>,
}

/// Years come as numbers as often as text, and a version such as `1.10` keeps its digits.
#[derive(Deserialize)]
#[serde(try_from = "Box<RawValue>")]
struct Label(String);

impl TryFrom<Box<RawValue>> for Label {
    type Error = &'static str;

    fn try_from(json: Box<RawValue>) -> Result<Self, Self::Error> {
        let json = json.get();
        let label = match json.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
            true => Ok(json.to_owned()),
            false => serde_json::from_str(json),
        };
        label.map(Self).or(Err("a label must be text or a number"))
    }
}

pub fn is_chart(code: &NodeCodeBlock) -> bool {
    code.info.trim().eq_ignore_ascii_case("chart")
}

pub fn problem(node: Node<'_>) -> Option<String> {
    match &node.data().value {
        NodeValue::CodeBlock(code) if is_chart(code) => read(code).err(),
        _ => None,
    }
}

/// With what it asks for in vain. A new chart is refused for that, but a stored one must still open.
pub fn read(code: &NodeCodeBlock) -> Result<(Chart, Vec<String>), String> {
    let written: Written = serde_json::from_str(&code.literal).map_err(|error| {
        format!(
            "is not valid: {}",
            excerpt(&error.to_string(), MAX_TEXT_CHARS)
        )
    })?;
    // JSON escapes can spell characters that were taken out of the Markdown itself.
    let clean = |text: &str| excerpt(&one_line(&printable(text)), MAX_TEXT_CHARS).to_string();
    let label = |label: &Label| clean(&label.0);
    let series = written.series.into_iter().map(|series| Series {
        name: clean(&series.name),
        values: series.values,
        kind: written.kind,
        is_secondary: false,
    });
    let mut chart = Chart {
        kind: written.kind,
        is_stacked: false,
        is_horizontal: false,
        title: clean(&written.title),
        labels: written.labels.iter().map(label).collect(),
        series: series.collect(),
    };
    let title = chart.title.clone();
    let titled = |flaw: String| {
        if title.is_empty() {
            flaw
        } else {
            format!("titled \"{title}\" {flaw}")
        }
    };
    if let Some(flaw) = flaw(&chart) {
        return Err(titled(flaw));
    }
    let misleading = partial_percentages(&chart);
    if misleading.is_some() {
        chart.kind = ChartKind::Bar;
        chart.series[0].kind = ChartKind::Bar;
    }
    let ignored = options::apply(
        &mut chart,
        &serde_json::from_str::<Value>(&code.literal).unwrap_or_default(),
    );
    Ok((
        chart,
        misleading.into_iter().chain(ignored).map(titled).collect(),
    ))
}

/// A pie shows each value's share of their sum, so 32% of the market would be printed as 46%.
/// The chat page has the same rule in `chart-data.js`.
fn partial_percentages(chart: &Chart) -> Option<String> {
    let series = chart.series.first().filter(|_| chart.is_pie_in_percent())?;
    let are_shares = series.values.iter().flatten().all(|it| *it <= 100.0);
    (are_shares && chart.whole_of_percentages().is_none()).then(|| {
        "asks for a pie of percentages that do not add up to 100, which needs a slice for the rest, or bars".to_owned()
    })
}

fn flaw(chart: &Chart) -> Option<String> {
    let (labels, is_pie) = (chart.labels.len(), chart.kind == ChartKind::Pie);
    let (most_labels, most_series) = if is_pie {
        (MAX_SLICES, 1)
    } else {
        (MAX_LABELS, MAX_SERIES)
    };
    let values = || {
        chart
            .series
            .iter()
            .flat_map(|series| series.values.iter().flatten())
    };
    if !(1..=most_labels).contains(&labels) {
        Some(format!("of this type needs 1 to {most_labels} labels"))
    } else if !(1..=most_series).contains(&chart.series.len()) {
        Some(format!(
            "of this type needs at least 1 series and at most {most_series}"
        ))
    } else if chart
        .series
        .iter()
        .any(|series| series.values.len() != labels)
    {
        Some(format!(
            "has {labels} labels, so each series needs {labels} values"
        ))
    } else if values().any(|value| value.abs() > MAX_MAGNITUDE) {
        Some("has a value of over 15 digits".to_owned())
    } else if is_pie && (values().any(|value| *value < 0.0) || values().all(|value| *value == 0.0))
    {
        Some("is a pie, so it needs a value above zero and none below".to_owned())
    } else {
        None
    }
}
