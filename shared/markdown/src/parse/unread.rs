//! Markup that a reader would get as it was typed. Its author is told, and can mend it.

use comrak::Node;
use comrak::nodes::NodeValue;

use super::{Parser, QUOTED, tables};
use crate::text::excerpt;

const DIAGRAMS: &str = "mermaid plantuml puml dot graphviz d2 vega vega-lite vegalite chartjs chart.js echarts plotly tikz";
/// Any other name in angle brackets is more likely meant as it stands, as in `List<Item>`.
const ELEMENTS: &str = "a aside b blockquote center code del details div em figcaption figure font h1 h2 h3 h4 h5 h6 hr i iframe img \
    ins kbd li mark ol p pre s script section small span strong style sub summary sup svg table tbody td th thead tr u ul";
/// Each with what to write instead.
const MARKS: [(&[&str], &str); 6] = [
    (
        &["\\newpage", "\\pagebreak", "\\clearpage"],
        "A page break is \\newpage alone on a line.",
    ),
    (
        &[
            "\\frac", "\\sum", "\\sqrt", "\\times", "\\cdot", "\\text", "\\begin{", "\\left(",
        ],
        "Put an equation between $$ and $$, or \\( and \\).",
    ),
    (
        &["|--", "| --", "|:-", "| :-"],
        "A table needs as many cells in its rule as in its header.",
    ),
    (
        &["[TOC]", "[toc]", "[[_TOC_]]", "\\tableofcontents"],
        "A long document gets its contents by itself.",
    ),
    (
        &[
            ":::",
            "{#",
            "{.",
            "{width",
            "[!NOTE]",
            "[!TIP]",
            "[!WARNING]",
            "[!IMPORTANT]",
            "[!CAUTION]",
        ],
        "Use plain Markdown.",
    ),
    (&["<!--"], "Close the comment with -->."),
];

impl Parser<'_> {
    fn warn_of_unread(&mut self, typed: &str, advice: &str) {
        let typed = &typed[..typed.floor_char_boundary(4 * QUOTED)];
        let message = format!(
            "\"{}\" is printed as it was typed. {advice}",
            excerpt(typed, QUOTED)
        );
        self.warnings.add("unread_markup", message);
    }

    pub(super) fn warn_of_markup(&mut self, text: &str) {
        if !text.contains(['\\', '|', '[', ':', '{', '<']) {
            return;
        }
        for (marks, advice) in MARKS {
            if let Some(at) = marks.iter().find_map(|it| text.find(it)) {
                self.warn_of_unread(&text[at..], advice);
            }
        }
    }

    pub(super) fn warn_of_tag(&mut self, tag: &str) {
        let mut name = tag.trim_start_matches(['<', '/']).split([' ', '>', '/']);
        if name.next().is_some_and(|name| {
            ELEMENTS
                .split_whitespace()
                .any(|it| it.eq_ignore_ascii_case(name))
        }) {
            self.warn_of_unread(tag, "Write it in Markdown.");
        }
    }

    pub(super) fn warn_of_diagram(&mut self, info: &str) {
        let language = info.split_whitespace().next().unwrap_or_default();
        if DIAGRAMS
            .split(' ')
            .any(|it| it.eq_ignore_ascii_case(language))
        {
            self.warn_of_unread(
                &format!("```{language}"),
                "Diagrams are not drawn: use a chart, a table or a list.",
            );
        }
    }

    pub(super) fn warn_of_stray_formula(&mut self, node: Node<'_>, formula: &str) {
        let cell = node
            .ancestors()
            .find(|it| matches!(it.data().value, NodeValue::TableCell));
        if cell.and_then(tables::formula).is_none() {
            self.warn_of_unread(
                formula,
                "A formula fills a cell under a table's header, with at most a unit beside it.",
            );
        }
    }

    /// `=SUM(B2:B4)` or `=B2*C2`, which stays text.
    pub(super) fn warn_of_bare_formula(&mut self, cell: &str) {
        let has_reference = cell
            .as_bytes()
            .windows(2)
            .any(|it| it[0].is_ascii_uppercase() && it[1].is_ascii_digit());
        if cell.starts_with('=') && has_reference {
            self.warn_of_unread(cell, "For a live formula, write it as {=SUM(B2:B4)}.");
        }
    }
}
