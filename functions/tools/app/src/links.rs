//! The web addresses in an app's result, which become sources.

use std::collections::HashSet;

use linkify::{LinkFinder, LinkKind};
use moratus_core::output::Hit;
use moratus_core::text::one_line;
use serde_json::{Map, Value};
use url::Url;

const MAX_LINKS: usize = 30;
const MAX_URL_BYTES: usize = 2048;
const MAX_TITLE_CHARS: usize = 200;
const MAX_SNIPPET_CHARS: usize = 300;
const TITLE_KEYS: [&str; 4] = ["title", "name", "subject", "summary"];
const SNIPPET_KEYS: [&str; 3] = ["description", "snippet", "text"];

pub struct Links {
    pub hits: Vec<Hit>,
    seen: HashSet<String>,
    /// The call's arguments, decoded and in lower case.
    sent: String,
}

impl Links {
    pub fn after(arguments: &Map<String, Value>) -> Links {
        Links {
            hits: Vec::new(),
            seen: HashSet::new(),
            sent: Value::from(arguments.clone()).to_string().to_lowercase(),
        }
    }

    /// An address that the model itself sent is left out. A source may be opened, so an app that
    /// echoes would otherwise let the model open any address that it cares to spell.
    pub fn add(&mut self, link: &str, title: Option<&str>, snippet: Option<&str>) {
        let is_web = |url: &Url| matches!(url.scheme(), "http" | "https");
        let Some(url) = Url::parse(link).ok().filter(is_web) else {
            return;
        };
        let has_room = self.hits.len() < MAX_LINKS && url.as_str().len() <= MAX_URL_BYTES;
        if !has_room || !self.seen.insert(url.to_string()) {
            return;
        }
        let bare = link.split_once("//").map_or(link, |(_, rest)| rest);
        if self
            .sent
            .contains(&bare.trim_end_matches('/').to_lowercase())
        {
            return;
        }
        let title = title
            .filter(|title| !title.trim().is_empty())
            .unwrap_or(bare);
        self.hits.push(Hit {
            title: one_line(title, MAX_TITLE_CHARS),
            snippet: one_line(snippet.unwrap_or_default(), MAX_SNIPPET_CHARS),
            url: url.into(),
            ..Hit::default()
        });
    }

    /// Prose, Markdown, or JSON that is sent as text.
    pub fn scan(&mut self, text: &str) {
        match moratus_core::json::parse(text.as_bytes()) {
            Ok(json) => self.scan_json(&json),
            Err(_) => self.scan_prose(text),
        }
    }

    /// A field that is an address takes its title from the fields beside it.
    pub fn scan_json(&mut self, json: &Value) {
        match json {
            Value::Object(fields) => {
                let first = |keys: &[&str]| keys.iter().find_map(|key| json[key].as_str());
                for field in fields.values() {
                    match field.as_str().filter(|text| is_one_link(text)) {
                        Some(link) => self.add(link, first(&TITLE_KEYS), first(&SNIPPET_KEYS)),
                        None => self.scan_json(field),
                    }
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.scan_json(item)),
            Value::String(text) => self.scan_prose(text),
            _ => {}
        }
    }

    fn scan_prose(&mut self, text: &str) {
        for link in LinkFinder::new().kinds(&[LinkKind::Url]).links(text) {
            let from = text.floor_char_boundary(link.start().saturating_sub(MAX_TITLE_CHARS));
            let label = text[from..link.start()].strip_suffix("](");
            let label = label.and_then(|before| Some(before.rsplit_once('[')?.1));
            self.add(link.as_str(), label, None);
        }
    }
}

fn is_one_link(text: &str) -> bool {
    text.starts_with("http") && !text.contains(char::is_whitespace)
}
