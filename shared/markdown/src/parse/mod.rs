//! Markdown to the document model. Every decision that is the same in all formats is made here.

mod blocks;
mod captions;
mod chart_options;
mod charts;
mod html;
mod images;
mod inlines;
mod limits;
mod line;
mod links;
mod notes;
mod references;
mod tables;
mod unread;

use std::collections::HashSet;

use comrak::Arena;

use crate::language::Language;
use crate::model::{Block, Document, Inline, plain_text};
use crate::text::{excerpt, is_unprintable, one_line};
use crate::warning::Warnings;
use crate::{DocumentError, Picture, Request, Tree, Warning};
pub use html::is_break;
use notes::Notes;
pub use notes::find_citation;
pub use references::{References, references};

/// How much of the author's text a warning quotes.
const QUOTED: usize = 60;

struct Parser<'a> {
    tree: Tree<'a>,
    notes: Notes<'a>,
    pictures: &'a [Picture],
    language: Language,
    warnings: Warnings,
    captions: captions::Counts,
}

/// The document, and where it differs from what was asked for.
pub fn parse(request: &Request) -> Result<(Document, Vec<Warning>), DocumentError> {
    limits::check_length(request.markdown)?;
    let created = whole_seconds(request.created).ok_or(DocumentError::InvalidTime)?;
    let arena = Arena::new();
    let sources: HashSet<u32> = request.sources.iter().map(|it| it.number).collect();
    let tree = Tree::read(&arena, request.markdown, &|it| sources.contains(&it));
    let root = tree.root;
    limits::check_tree(root)?;
    if let Some(problem) = root.descendants().find_map(charts::problem) {
        return Err(DocumentError::InvalidChart(problem));
    }

    let mut parser = Parser {
        tree,
        notes: Notes::new(root, request.sources),
        pictures: request.pictures,
        language: Language::english(),
        warnings: Warnings::default(),
        captions: Default::default(),
    };
    if request.markdown.contains(is_unprintable) {
        let message = "Control characters were removed. In JSON, write a backslash as \\\\.";
        parser.warnings.add("control_characters", message);
    }
    for row in &parser.tree.meant.wide_rows {
        let message = format!(
            "The row \"{}\" has more cells than its header, so the table got columns with no title. In a cell, write | as \\|.",
            excerpt(row, QUOTED)
        );
        parser.warnings.add("extra_cells", message);
    }
    for label in &parser.tree.meant.unknown_marks {
        let label = excerpt(label, QUOTED);
        let message = format!("[{label}] is not a known source, so it was left as text.");
        parser.warnings.add("unknown_source", message);
    }
    parser.language = Language::parse(request.language).unwrap_or_else(|| {
        let tag = excerpt(request.language, QUOTED);
        let message = format!("\"{tag}\" is not a BCP 47 tag, so the file is marked as English.");
        parser.warnings.add("invalid_language", message);
        Language::english()
    });

    let mut blocks = parser.blocks(root);
    if parser.notes.ends_with_source_list(root) {
        drop_source_list_heading(&mut blocks);
    }
    let title = one_line(request.title);
    let headline = take_headline(&mut blocks, &title);
    drop_idle_page_breaks(&mut blocks);
    let document = Document {
        headline,
        title,
        created,
        blocks,
        notes: parser.note_bodies(),
        language: parser.language,
        cover: None,
        header: None,
        footer: None,
    };
    Ok((document, parser.warnings.into_vec()))
}

/// An opening heading that repeats the title becomes the title, with any citation it carries.
fn take_headline(blocks: &mut Vec<Block>, title: &str) -> Vec<Inline> {
    if let Some(Block::Heading { content, .. }) = blocks.first_mut()
        && folded(&plain_text(content)) == folded(title)
    {
        let headline = std::mem::take(content);
        blocks.remove(0);
        return headline;
    }
    Vec::from_iter((!title.is_empty()).then(|| Inline::plain(title)))
}

/// Each would leave a page empty.
fn drop_idle_page_breaks(blocks: &mut Vec<Block>) {
    let mut is_page_empty = true;
    blocks.retain(|block| match block {
        Block::PageBreak => !std::mem::replace(&mut is_page_empty, true),
        Block::SpeakerNote(_) => true,
        _ => {
            is_page_empty = false;
            true
        }
    });
    if is_page_empty
        && let Some(last) = blocks.iter().rposition(|it| matches!(it, Block::PageBreak))
    {
        blocks.remove(last);
    }
}

/// Ignores case, spacing and punctuation. Turkish pairs `I` with `ı`, so all four i's are one.
fn folded(text: &str) -> String {
    let letters = text.chars().filter(|c| c.is_alphanumeric());
    letters
        .map(|c| if matches!(c, 'İ' | 'ı') { 'i' } else { c })
        .flat_map(char::to_lowercase)
        .collect()
}

/// The definitions under a closing "Sources" heading are dropped, which would leave it over nothing.
fn drop_source_list_heading(blocks: &mut Vec<Block>) {
    if let [_, .., Block::Heading { content, .. }] = blocks.as_slice()
        && !content.iter().any(|part| matches!(part, Inline::Notes(_)))
        && !states_figure(&plain_text(content))
    {
        blocks.pop();
    }
    blocks.pop_if(|block| matches!(block, Block::Rule));
}

/// Apart from the number of its section.
fn states_figure(heading: &str) -> bool {
    let mut words = heading.chars().skip_while(|c| !c.is_alphabetic());
    words.any(|c| c.is_ascii_digit())
}

/// Office reports a file as damaged if a date in its properties has the wrong shape.
fn whole_seconds(time: &str) -> Option<String> {
    const SHAPE: &str = "0000-00-00T00:00:00";
    let (seconds, rest) = time.split_at_checked(SHAPE.len())?;
    let fits = |(found, wanted): (u8, u8)| match wanted {
        b'0' => found.is_ascii_digit(),
        _ => found == wanted,
    };
    let zone = rest.trim_start_matches(|c: char| c == '.' || c.is_ascii_digit());
    let valid = seconds.bytes().zip(SHAPE.bytes()).all(fits) && matches!(zone, "Z" | "+00:00");
    valid.then(|| format!("{seconds}Z"))
}
