//! Each chat numbers its sources from 1, so a document from another chat may use a number for
//! another source. What an edit writes has this chat's meaning, and the document's source moves.

use std::collections::{BTreeSet, HashMap};

use moratus_core::output::{Source, SourceKind};
use moratus_core::problem::Problem;
use moratus_markdown::{references, renumbered, unpacked};
use moratus_tools::{DocumentSource, Edit, EditDocument};

use crate::replace::sections;

/// What an edit's new text cites and links to.
#[derive(Default)]
pub struct Brought {
    pub cited: BTreeSet<u32>,
    pub links: Vec<String>,
}

impl Brought {
    pub fn by(change: &EditDocument, document: &DocumentSource) -> Brought {
        let mut brought = Brought::default();
        let edits = change.edits.iter().flatten();
        let texts = edits.map(|it| {
            (
                &it.replace,
                carried_over(it, &document.markdown).unwrap_or_default(),
            )
        });
        for (text, kept) in texts.chain(change.append.iter().map(|it| (it, BTreeSet::new()))) {
            let named = references(text);
            brought.cited.extend(&named.cited - &kept);
            brought.links.extend(named.links);
        }
        brought
    }
}

/// What the replaced text cites, which stays the document's own in the replacement. `None` for an
/// edit of text that an earlier edit brought.
fn carried_over(edit: &Edit, markdown: &str) -> Option<BTreeSet<u32>> {
    let replaced = match (&edit.find, &edit.section) {
        (Some(find), _) => markdown.contains(find).then(|| find.clone())?,
        (None, section) => {
            let markdown = unpacked(markdown);
            let places = sections(&markdown, section.as_deref()?, true).ok()?;
            String::from_iter(places.into_iter().map(|it| &markdown[it]))
        }
    };
    Some(references(&replaced).cited)
}

/// A calculation's address is only its number, which another chat may have given too.
pub fn is_same_source(a: &Source, b: &Source) -> bool {
    a.url == b.url && (a.kind != SourceKind::Calculation || a.text == b.text)
}

/// As `edited`, where the new text rests on `sources` of a chat that has numbered `count`.
pub fn edited_beside(
    document: DocumentSource,
    mut change: EditDocument,
    sources: &[Source],
    count: u32,
) -> Result<DocumentSource, Problem> {
    let own = HashMap::<u32, &Source>::from_iter(sources.iter().map(|it| (it.source, it)));
    let clashes = |kept: &&Source| {
        own.get(&kept.source)
            .is_some_and(|it| !is_same_source(kept, it))
    };
    let taken = BTreeSet::from_iter(document.sources.iter().filter(clashes).map(|it| it.source));
    if taken.is_empty() {
        return crate::edited(document, &change);
    }
    let numbers = document.sources.iter().map(|it| it.source);
    let known = BTreeSet::from_iter(numbers.chain(own.into_keys()));
    let is_source = |number: u32| known.contains(&number);
    // A user's own footnotes have numbers too.
    let notes = references(&document.markdown).defined;
    let free = (count + 1..).filter(|it| !is_source(*it) && !notes.contains(it));
    let pairs = taken.into_iter().zip(free);
    let swaps = HashMap::<u32, u32>::from_iter(pairs.flat_map(|(a, b)| [(a, b), (b, a)]));
    let swap = |number: u32| swaps.get(&number).copied().unwrap_or(number);

    // The new text is swapped twice, and so ends as it was written. The old is swapped once,
    // after each `find` has met it unchanged.
    for edit in change.edits.iter_mut().flatten() {
        let kept = carried_over(edit, &document.markdown).unwrap_or_else(|| {
            edit.find = edit
                .find
                .as_ref()
                .map(|it| renumbered(it, &is_source, &swap));
            BTreeSet::new()
        });
        let swap = |number: u32| {
            if kept.contains(&number) {
                number
            } else {
                swap(number)
            }
        };
        edit.replace = renumbered(&edit.replace, &is_source, &swap);
    }
    change.append = change.append.map(|it| renumbered(&it, &is_source, &swap));
    let mut document = crate::edited(document, &change)?;
    document.markdown = renumbered(&document.markdown, &is_source, &swap);
    for source in &mut document.sources {
        source.source = swap(source.source);
        source.inputs.iter_mut().for_each(|it| *it = swap(*it));
    }
    Ok(document)
}
