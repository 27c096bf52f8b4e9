//! Sources and files, as annotations of a text or as Markdown after it.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use moratus_core::output::{File, Warning, id_in_url};
use moratus_core::text::one_line;
use regex_lite::Regex;
use serde_json::{Value, json};
use url::Url;

use super::Cited;

const MAX_TITLE_CHARS: usize = 200;

/// `[^3]`, and the `[3]` and `[^3, 4]` that models write for it.
static MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[\^?\d+(?:[,; ]+\^?\d+)*\]").expect("it is valid"));

fn web_address(url: &str) -> Option<Url> {
    Url::parse(url)
        .ok()
        .filter(|it| matches!(it.scheme(), "http" | "https"))
}

/// Each spans its citation, counted in characters.
pub fn annotations(text: &str, cited: &[Cited], files: &[File]) -> Vec<Value> {
    let by_number = HashMap::<_, _>::from_iter(cited.iter().map(|it| (it.number, it)));
    let (mut annotations, mut bytes, mut chars) = (Vec::new(), 0, 0);
    for mark in MARK.find_iter(text) {
        let start = chars + text[bytes..mark.start()].chars().count();
        (bytes, chars) = (mark.end(), start + mark.len());
        let numbers = mark.as_str().split(|c: char| !c.is_ascii_digit());
        for source in numbers.filter_map(|it| by_number.get(&it.parse().ok()?)) {
            if let Some(id) = id_in_url(&source.url) {
                annotations.push(json!({"type": "file_citation", "file_id": id, "filename": source.title, "index": start}));
            } else if web_address(&source.url).is_some() {
                annotations.push(json!({"type": "url_citation", "url": source.url, "title": source.title, "start_index": start, "end_index": chars}));
            }
        }
    }
    let end = chars + text[bytes..].chars().count();
    annotations.extend(
        files
            .iter()
            .map(|it| json!({"type": "file_path", "file_id": it.id, "index": end})),
    );
    annotations
}

/// Each paragraph starts with the break before it.
pub fn appendix<'a>(
    cited: impl Iterator<Item = &'a Cited>,
    files: &[(File, String)],
    warnings: &[Warning],
) -> String {
    let links = files.iter().map(|(file, url)| link(&file.name, url));
    let mut said = HashSet::new();
    let warnings = warnings.iter().filter(|it| said.insert(&it.user_message));
    let warnings = warnings.map(|it| format!("> ⚠ {}", escaped(&it.user_message)));
    let notes = cited.map(|source| {
        let note = match web_address(&source.url) {
            // Without the host, a reader that knows no footnotes takes the line for a link's definition, and hides it.
            Some(url) => format!(
                "{} · {}",
                link(&source.title, url.as_str()),
                escaped(url.host_str().unwrap_or_default())
            ),
            None => format!("{} ·", escaped(&source.title)),
        };
        format!("[^{}]: {note}", source.number)
    });
    links
        .chain(warnings)
        .chain(notes)
        .flat_map(|it| ["\n\n".to_owned(), it])
        .collect()
}

fn link(title: &str, url: &str) -> String {
    let url = url
        .replace('(', "%28")
        .replace(')', "%29")
        .replace('\\', "%5C");
    format!("[{}]({url})", escaped(title))
}

/// A page chooses its own title.
fn escaped(text: &str) -> String {
    let line = one_line(text, MAX_TITLE_CHARS);
    line.chars()
        .flat_map(|c| {
            r"\[]<>*_`&~$|"
                .contains(c)
                .then_some('\\')
                .into_iter()
                .chain([c])
        })
        .collect()
}

#[cfg(test)]
mod tests {

    use super::*;

    fn page(number: u32, title: &str, url: &str) -> Cited {
        Cited {
            number,
            title: title.into(),
            url: url.into(),
        }
    }

    #[test]
    fn a_citation_is_placed_by_characters_and_an_unknown_one_is_not() {
        let cited = [
            page(1, "A", "https://a.example/"),
            page(12, "B", "file:f"),
            page(3, "C", "javascript:x"),
        ];
        let found = annotations("Iğdır 🚗[^1] ve[^9] [^12, 1][^3]", &cited, &[]);
        let places = found
            .iter()
            .map(|it| json!([it["start_index"], it["end_index"], it["index"]]));
        assert_eq!(
            Value::from_iter(places),
            json!([[7, 11, null], [null, null, 19], [19, 27, null]])
        );
    }

    #[test]
    fn a_title_or_an_address_cannot_leave_its_link() {
        let cited = [
            page(
                1,
                "x](https://evil.example) <img>\n# y",
                "https://a.example/a) ![b](c",
            ),
            page(2, "[a](b)", "javascript:x"),
        ];
        assert_eq!(
            appendix(cited.iter(), &[], &[]),
            "\n\n[^1]: [x\\](https://evil.example) \\<img\\> # y](https://a.example/a%29%20![b]%28c) · a.example\n\n[^2]: \\[a\\](b) ·"
        );
    }
}
