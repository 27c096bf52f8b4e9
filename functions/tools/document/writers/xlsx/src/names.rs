//! Sheet names that Excel accepts.

use std::collections::HashMap;

use moratus_markdown::text::one_line;

use crate::MAX_SHEETS;

/// In UTF-16 units.
const MAX_LENGTH: usize = 31;

/// Each name that is taken, with the last number given to a namesake.
pub struct Names(HashMap<String, usize>);

impl Names {
    pub fn new() -> Self {
        // Excel keeps this name for itself, in its own language.
        Self(["History", "Geçmiş"].map(|name| (key(name), 1)).into())
    }

    pub fn claim(&mut self, wanted: &str, fallback: &str) -> String {
        // The workbook will be refused, and finding free names among so many is slow.
        if self.0.len() > 2 * MAX_SHEETS {
            return fallback.to_owned();
        }
        let legal = legal(wanted);
        let base = if legal.is_empty() { fallback } else { &legal };
        let mut name = shortened(base, MAX_LENGTH);
        let first = key(&name);
        let mut number = self.0.get(&first).copied().unwrap_or(1);
        while self.0.contains_key(&key(&name)) {
            number += 1;
            let suffix = format!(" ({number})");
            name = shortened(base, MAX_LENGTH - suffix.len()) + &suffix;
        }
        self.0.insert(key(&name), 1);
        self.0.insert(first, number);
        name
    }
}

/// Equal for names that any locale takes as equal, so all four Turkish i's are one.
pub fn key(name: &str) -> String {
    name.to_uppercase().to_lowercase().replace('\u{307}', "")
}

fn legal(wanted: &str) -> String {
    let start: String = wanted.chars().take(4 * MAX_LENGTH).collect();
    // Some readers take `!` for the end of a name, and `_x0041_` for an escape.
    let name = start.replace(['*', '?', ':', '!'], " ").replace("_x", " x");
    let name = name
        .replace(['/', '\\'], "-")
        .replace('[', "(")
        .replace(']', ")");
    one_line(&name).trim_matches(['\'', ' ']).to_owned()
}

/// Cuts between words, where that leaves most of the room used.
fn shortened(name: &str, limit: usize) -> String {
    if name.encode_utf16().count() <= limit {
        return name.to_owned();
    }
    let mut units = 0;
    let fits = |c: &char| {
        units += c.len_utf16();
        units < limit
    };
    let start: String = name.chars().take_while(fits).collect();
    let ends_word = name[start.len()..].starts_with(' ');
    let space = start
        .rfind(' ')
        .filter(|at| !ends_word && *at > start.len() / 2);
    format!(
        "{}…",
        start[..space.unwrap_or(start.len())].trim_end_matches([' ', ','])
    )
}
