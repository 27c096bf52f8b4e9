//! One edit of a document's Markdown.

use std::collections::HashSet;
use std::ops::Range;

use moratus_core::problem::Code;
use moratus_core::text::shorten;
use moratus_tools::Edit;

use crate::headings::{headings, letters};

/// As much as a document may hold.
const MAX_BYTES: usize = 4 << 20;
const MAX_LISTED_CHARS: usize = 600;

pub fn apply(markdown: &mut String, edit: &Edit) -> Result<(), (Code, String)> {
    let (places, replacement) = match (&edit.find, &edit.section) {
        (Some(find), _) => (
            passages(markdown, find, edit.all == Some(true))?,
            edit.replace.clone(),
        ),
        (None, section) => {
            let text = edit.replace.trim_matches('\n');
            let closed = if text.trim().is_empty() {
                String::new()
            } else {
                format!("{text}\n\n")
            };
            (
                sections(
                    markdown,
                    section.as_deref().unwrap_or_default(),
                    edit.all == Some(true),
                )?,
                closed,
            )
        }
    };
    if markdown.len() + places.len() * replacement.len()
        > MAX_BYTES + places.iter().map(Range::len).sum::<usize>()
    {
        return Err((
            Code::TooLarge,
            format!("would make the Markdown longer than {MAX_BYTES} bytes"),
        ));
    }
    let (mut edited, mut end) = (String::new(), 0);
    for place in &places {
        edited.extend([&markdown[end..place.start], &replacement]);
        end = place.end;
    }
    edited += &markdown[end..];
    if edit.find.is_none() {
        let removed = String::from_iter(places.into_iter().map(|it| &markdown[it]));
        edited += &orphaned_notes(&removed, &edited);
    }
    *markdown = edited;
    Ok(())
}

/// The footnotes that were written in a removed section, and that another still cites.
fn orphaned_notes(removed: &str, edited: &str) -> String {
    let marks = edited
        .split("[^")
        .skip(1)
        .filter_map(|it| it.split_once(']'));
    let cited = HashSet::<_>::from_iter(marks.map(|it| it.0));
    let defined = HashSet::<_>::from_iter(edited.lines().filter_map(defined_label));
    let (mut notes, mut is_kept) = (String::new(), false);
    for line in removed.lines() {
        match defined_label(line) {
            Some(label) => is_kept = cited.contains(label) && !defined.contains(label),
            None => is_kept &= line.is_empty() || line.starts_with([' ', '\t']),
        }
        notes.extend(
            is_kept
                .then_some([if notes.is_empty() { "\n\n" } else { "\n" }, line])
                .into_iter()
                .flatten(),
        );
    }
    notes
}

fn defined_label(line: &str) -> Option<&str> {
    let (label, rest) = line.strip_prefix("[^")?.split_once(']')?;
    rest.starts_with(':').then_some(label)
}

fn passages(markdown: &str, find: &str, all: bool) -> Result<Vec<Range<usize>>, (Code, String)> {
    let places = Vec::from_iter(
        markdown
            .match_indices(find)
            .map(|(at, _)| at..at + find.len()),
    );
    match places.first() {
        None => Err((
            Code::EditNotFound,
            "is not in the document; copy it exactly, with its Markdown marks".to_owned(),
        )),
        Some(first) if all || markdown.rfind(find) == Some(first.start) => Ok(places),
        Some(_) => Err((
            Code::EditAmbiguous,
            format!(
                "occurs {} times; add the words around the one that you mean, or set all",
                places.len().max(2)
            ),
        )),
    }
}

pub fn sections(
    markdown: &str,
    name: &str,
    all: bool,
) -> Result<Vec<Range<usize>>, (Code, String)> {
    let headings = headings(markdown);
    let unnumbered = |text: &str| {
        letters(text)
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .to_owned()
    };
    let named = |fold: &dyn Fn(&str) -> String| {
        let name = fold(name);
        Vec::from_iter(
            (0..headings.len()).filter(|at| !name.is_empty() && fold(headings[*at].text) == name),
        )
    };
    let mut found = named(&letters);
    // `Risks` finds `3. Risks`, but `2024 results` must not find `2025 results`.
    if found.is_empty() && unnumbered(name) == letters(name) {
        found = named(&unnumbered);
    }
    if found.is_empty() {
        let listed = Vec::from_iter(headings.iter().map(|it| it.text)).join("; ");
        return Err((
            Code::EditNotFound,
            format!(
                "is not a heading of the document, which has: {}",
                shorten(&listed, MAX_LISTED_CHARS)
            ),
        ));
    }
    if found.len() > 1 && !all {
        return Err((
            Code::EditAmbiguous,
            format!(
                "heads {} sections; replace the section that holds the one that you mean, or use find",
                found.len()
            ),
        ));
    }
    let mut places: Vec<Range<usize>> = Vec::new();
    for at in found {
        if places
            .last()
            .is_none_or(|last| last.end <= headings[at].start)
        {
            let next = headings[at + 1..]
                .iter()
                .find(|it| it.level <= headings[at].level);
            places.push(headings[at].start..next.map_or(markdown.len(), |it| it.start));
        }
    }
    Ok(places)
}
