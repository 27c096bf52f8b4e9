//! An equation as data, from which the template builds Typst's own.

use moratus_markdown::math::{Atom, Math};
use serde_json::{Value, json};

use crate::data::Builder;

impl Builder<'_> {
    pub fn math(&mut self, math: &Math) -> Value {
        let mut of = |inner: Option<&Math>| inner.map(|it| self.math(it));
        match math {
            Math::Row(all) => {
                json!({"kind": "row", "all": Vec::from_iter(all.iter().map(|it| of(Some(it))))})
            }
            Math::Atom(atom, text) => {
                self.printed.include(text);
                let is_symbol =
                    !matches!(atom, Atom::Number | Atom::Word) && text.chars().count() == 1;
                json!({"kind": if is_symbol { "symbol" } else { "text" }, "text": text})
            }
            Math::Fraction(above, below) => {
                json!({"kind": "fraction", "above": of(Some(above)), "below": of(Some(below))})
            }
            Math::Root { radicand, index } => {
                json!({"kind": "root", "base": of(Some(radicand)), "index": of(index.as_deref())})
            }
            Math::Scripts { base, below, above } => json!({
                "kind": "scripts",
                "limits": base.takes_limits(),
                "base": of(Some(base)),
                "below": of(below.as_deref()),
                "above": of(above.as_deref()),
            }),
            Math::Accent(base, accent) => {
                json!({"kind": "accent", "base": of(Some(base)), "accent": accent})
            }
            Math::Fenced { open, body, close } => {
                json!({"kind": "fenced", "open": open, "base": of(Some(body)), "close": close})
            }
            Math::Grid { rows, is_aligned } => {
                let rows = rows
                    .iter()
                    .map(|row| Vec::from_iter(row.iter().map(|it| of(Some(it)))));
                json!({"kind": if *is_aligned { "lines" } else { "grid" }, "rows": Vec::from_iter(rows)})
            }
        }
    }
}
