use std::time::Duration;

use moratus_core::fact::Retry;
use moratus_core::text::one_line;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::schema::schema_of;
use crate::spec::{Arguments, Labels, ToolSpec, counted};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Calculate {
    #[schemars(length(min = 1, max = 100))]
    pub formulas: Vec<Formula>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Formula {
    /// What it works out, in the user's language.
    #[schemars(length(max = 300))]
    pub label: String,
    /// In a spreadsheet's English syntax, with numbers and no cell references, such as (39020-30093)/30093 or ROUND(AVERAGE(1.5,2),1).
    #[schemars(length(min = 1, max = 4000))]
    pub formula: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct QueryTable {
    /// The number of a file or page that was read.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub source: u32,
    /// One SQLite SELECT over its tables t1, t2…, such as SELECT "Region", sum("Sales") FROM t1 GROUP BY 1. Put column names in double quotes. Division keeps fractions, and text is compared in any letter case.
    #[schemars(length(min = 1, max = 10_000))]
    pub sql: String,
}

const CALCULATE: ToolSpec = ToolSpec {
    name: "calculate",
    description: "Work out sums, shares, growth rates and other formulas exactly. The result is a numbered source.",
    schema: schema_of::<Calculate>,
    hidden_from_small_models: &[],
    rules: |_| Vec::new(),
    queue: "calculate",
    retry: Retry::Redo,
    is_short: true,
    timeout: Duration::from_secs(50),
    labels: Labels {
        running: ("Calculating", "Hesaplanıyor"),
        done: ("Calculated", "Hesaplandı"),
        failed: ("The calculation failed", "Hesaplama yapılamadı"),
    },
    detail: |output, _| {
        let labels = output.values.iter().flatten().map(|it| it.label.as_str());
        one_line(&Vec::from_iter(labels).join(", "), 80)
    },
};

impl Arguments for Calculate {
    const SPEC: &'static ToolSpec = &CALCULATE;
}

impl Arguments for QueryTable {
    const SPEC: &'static ToolSpec = &ToolSpec {
        name: "query_table",
        description: "Sum, count, filter or rank all the rows of a source's tables with SQL, however long they are. Returns up to 200 rows, as a numbered source.",
        schema: schema_of::<Self>,
        labels: Labels {
            running: ("Querying the table", "Tablo sorgulanıyor"),
            done: ("Table queried", "Tablo sorgulandı"),
            failed: ("The table could not be queried", "Tablo sorgulanamadı"),
        },
        detail: |output, locale| {
            counted(
                output.row_count.unwrap_or(0) as usize,
                "row",
                "satır",
                locale,
            )
        },
        ..CALCULATE
    };
}
