//! A chart's optional keys. What cannot be honoured is named, and leaves the chart plain.

use serde_json::Value;

use super::QUOTED;
use crate::model::{Chart, ChartKind};
use crate::text::excerpt;

const CHART_KEYS: [&str; 6] = ["type", "title", "labels", "series", "stacked", "horizontal"];
const SERIES_KEYS: [&str; 4] = ["name", "values", "type", "axis"];
const MAX_FLAWS: usize = 5;

/// Each flaw is worded to follow "A chart".
pub fn apply(chart: &mut Chart, json: &Value) -> Vec<String> {
    let mut flaws = unknown_keys(json, &CHART_KEYS, "its keys");
    let [is_stacked, is_horizontal] = ["stacked", "horizontal"].map(|key| {
        let is_valid = json[key].is_boolean() || json[key].is_null();
        flaws.extend((!is_valid).then(|| format!("has a {key} that is neither true nor false")));
        json[key] == true
    });
    let mut wanted = Vec::new();
    for series in json["series"].as_array().into_iter().flatten() {
        flaws.extend(unknown_keys(series, &SERIES_KEYS, "a series' keys"));
        let kind = serde_json::from_value::<ChartKind>(series["type"].clone()).ok();
        let kind = kind.filter(|it| (*it == ChartKind::Pie) == (chart.kind == ChartKind::Pie));
        flaws.extend(
            (kind.is_none() && !series["type"].is_null())
                .then(|| "has a series whose type does not fit it: use bar or line".to_owned()),
        );
        let is_known = series["axis"].is_null()
            || series["axis"] == "primary"
            || series["axis"] == "secondary";
        flaws.extend(
            (!is_known).then(|| "has an axis that is neither primary nor secondary".to_owned()),
        );
        wanted.push((kind, series["axis"] == "secondary"));
    }
    let has_two_axes = wanted.iter().any(|it| it.1) && !wanted.iter().all(|it| it.1);
    let has_primary_bars = wanted
        .iter()
        .any(|it| !it.1 && it.0.unwrap_or(chart.kind) == ChartKind::Bar);
    for (series, (kind, is_secondary)) in chart.series.iter_mut().zip(wanted) {
        series.is_secondary = is_secondary && has_two_axes;
        series.kind = kind.unwrap_or(chart.kind);
        if series.is_secondary && has_primary_bars {
            flaws.extend((kind == Some(ChartKind::Bar)).then(|| {
                "has bars on both axes, which would hide each other: make one series a line"
                    .to_owned()
            }));
            series.kind = ChartKind::Line;
        }
    }
    let bars = chart
        .series
        .iter()
        .filter(|it| it.kind == ChartKind::Bar)
        .count();
    chart.is_stacked = is_stacked && bars > 1;
    chart.is_horizontal = is_horizontal && bars == chart.series.len();
    flaws
        .extend((is_stacked && bars == 0).then(|| "is stacked, which only bars can be".to_owned()));
    flaws.extend(
        (is_horizontal && !chart.is_horizontal)
            .then(|| "is horizontal, so it can have only bars, on one axis".to_owned()),
    );
    flaws.dedup();
    flaws.truncate(MAX_FLAWS);
    flaws
}

fn unknown_keys(json: &Value, known: &[&str], whose: &str) -> Vec<String> {
    let keys = json.as_object().into_iter().flat_map(|it| it.keys());
    let unknown = keys
        .filter(|key| !known.contains(&key.as_str()))
        .take(MAX_FLAWS);
    unknown
        .map(|key| {
            format!(
                "has the unknown key \"{}\" ({whose} are {})",
                excerpt(key, QUOTED),
                known.join(", ")
            )
        })
        .collect()
}
