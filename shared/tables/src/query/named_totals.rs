//! Which total rows a query asks for by name. A result's label, as in `SELECT 'Total', sum(a)`, asks for none.

use super::sql::{Kind, tokens, unquoted};
use crate::letters::folded;
use crate::totals::label;

const CLAUSES: [&str; 7] = ["select", "where", "on", "group", "having", "order", "limit"];
const COMPARING: [&str; 7] = ["=", "like", "glob", "is", "in", "when", "instr"];
const SUMMING: [&str; 4] = ["sum", "total", "avg", "count"];

#[derive(Default)]
pub struct NamedTotals {
    /// For `LIKE`.
    pub patterns: Vec<String>,
    /// It also sums rows that the names may not choose, and so may count a total with them.
    pub may_mix: bool,
}

#[derive(Clone, Default)]
struct Scope {
    clause: String,
    /// The two words before its opening bracket.
    opened_by: [String; 2],
}

pub fn read(sql: &str) -> NamedTotals {
    let (mut scope, mut outer, mut before) =
        (Scope::default(), Vec::new(), <[String; 2]>::default());
    let (mut filtered, mut compared, mut labels) = (Vec::new(), Vec::new(), Vec::new());
    let (mut selects, mut sums) = (0, false);
    let mut tokens = tokens(sql).filter(|it| it.0 != Kind::Space).peekable();
    while let Some((kind, token)) = tokens.next() {
        let word = token.to_ascii_lowercase();
        if CLAUSES.contains(&&*word) {
            selects += usize::from(word == "select");
            scope.clause.clone_from(&word);
        } else if token == "(" {
            sums |= SUMMING.contains(&&*before[1]);
            outer.push(scope.clone());
            scope.opened_by = before.clone();
        } else if token == ")" {
            scope = outer.pop().unwrap_or_default();
        } else if kind == Kind::Text && label(&unquoted(token)).is_some() {
            let is_listed = matches!(&*before[1], "(" | ",");
            let [first, last] = if is_listed { &scope.opened_by } else { &before };
            let is_negated = matches!(
                (&**first, &**last),
                ("not", _) | (_, "not") | ("<", ">") | ("!", "=")
            );
            let is_compared =
                COMPARING.contains(&&**last) || tokens.peek().is_some_and(|it| it.1 == "=");
            match &*scope.clause {
                _ if is_negated => {}
                "where" | "on" => filtered.push(unquoted(token)),
                "select" | "having" if is_compared => compared.push(unquoted(token)),
                _ => labels.push(folded(&unquoted(token))),
            }
        }
        before = [std::mem::take(&mut before[1]), word];
    }
    compared.retain(|it| !labels.contains(&folded(it)));
    NamedTotals {
        may_mix: sums && (selects > 1 || !compared.is_empty()),
        patterns: [filtered, compared].concat(),
    }
}
