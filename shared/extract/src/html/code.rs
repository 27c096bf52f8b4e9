//! Code as Markdown, with its white space and its language.

use super::dom::{Dom, Id};
use super::writer::{Gap, Writer};

pub fn fenced(dom: &Dom, pre: Id) -> Option<String> {
    let mut code = String::new();
    gather(dom, pre, &mut code);
    let code = code.trim_start_matches('\n').trim_end();
    let fence = "`".repeat(longest_ticks(code).max(2) + 1);
    let language = language(dom, pre).unwrap_or_default();
    (!code.is_empty()).then(|| format!("{fence}{language}\n{code}\n{fence}"))
}

pub fn inline(dom: &Dom, id: Id, out: &mut Writer) {
    let mut raw = String::new();
    gather(dom, id, &mut raw);
    let code = super::dom::collapse(&raw);
    if raw.starts_with(char::is_whitespace) {
        out.gap(Gap::Space);
    }
    if out.is_plain() {
        out.verbatim(&code);
    } else if !code.is_empty() {
        let ticks = "`".repeat(longest_ticks(&code) + 1);
        let pad = if ticks.len() > 1 { " " } else { "" };
        out.raw(&format!("{ticks}{pad}{code}{pad}{ticks}"));
    }
    if raw.ends_with(char::is_whitespace) {
        out.gap(Gap::Space);
    }
}

pub fn is_line_numbers(dom: &Dom, id: Id) -> bool {
    let is_gutter = |name| {
        matches!(
            name,
            "linenos" | "lineno" | "gutter" | "rouge-gutter" | "lnt" | "ln"
        )
    };
    matches!(dom.tag(id), "td" | "span")
        && dom.class(id).split_ascii_whitespace().any(is_gutter)
        && dom
            .subtree(id)
            .filter_map(|part| dom.text(part))
            .all(|text| !text.contains(char::is_alphabetic))
}

fn gather(dom: &Dom, id: Id, code: &mut String) {
    for child in dom.children(id) {
        match dom.tag(child) {
            "" => code.push_str(dom.text(child).unwrap_or_default()),
            "br" => code.push('\n'),
            "button" => {}
            tag @ ("sup" | "sub") => {
                code.push(if tag == "sup" { '^' } else { '_' });
                gather(dom, child, code);
                let next = dom.next(child).and_then(|next| dom.text(next));
                code.extend(
                    next.is_some_and(|text| text.starts_with(char::is_numeric))
                        .then_some(' '),
                );
            }
            tag => {
                // Two listings in one block are the same example in two forms.
                if tag == "code"
                    && dom.class(child).contains("language-")
                    && !code.is_empty()
                    && !code.ends_with('\n')
                {
                    code.push('\n');
                }
                gather(dom, child, code);
                if matches!(tag, "div" | "p" | "li" | "tr") && !code.ends_with('\n') {
                    code.push('\n');
                }
            }
        }
    }
}

fn longest_ticks(code: &str) -> usize {
    code.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Highlighters name the language on the `<code>`, on the `<pre>` or on a wrapper.
fn language(dom: &Dom, pre: Id) -> Option<&str> {
    let inner = dom.children(pre).find(|&child| dom.tag(child) == "code");
    let prefixes = [
        "language-",
        "lang-",
        "highlight-source-",
        "highlight-",
        "mw-highlight-lang-",
    ];
    let named = |id| {
        let mut names = dom.class(id).split_ascii_whitespace();
        let in_class =
            names.find_map(|name| prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)));
        dom.attr(id, "data-lang")
            .or(dom.attr(id, "data-language"))
            .or(in_class)
    };
    let bare = || {
        let is_known = |name: &&str| {
            matches!(
                *name,
                "bash"
                    | "c"
                    | "cpp"
                    | "css"
                    | "go"
                    | "html"
                    | "java"
                    | "js"
                    | "json"
                    | "python"
                    | "ruby"
                    | "rust"
                    | "sql"
            )
        };
        inner
            .into_iter()
            .chain([pre])
            .flat_map(|id| dom.class(id).split_ascii_whitespace())
            .find(is_known)
    };
    let name = inner
        .into_iter()
        .chain(dom.lineage(pre).take(3))
        .find_map(named)
        .or_else(bare)?;
    let plain = name.len() <= 24
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "+#-_".contains(c));
    (plain && !matches!(name, "default" | "none")).then_some(name)
}
