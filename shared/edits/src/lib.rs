//! Applies `edit_document` to a document's source, for the gate and the executor alike. It does no I/O.

mod headings;
mod renumbering;
mod replace;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use moratus_core::problem::{Code, Detail, Problem};
use moratus_markdown::{keep_bare_citations, unpacked};
use moratus_tools::{Cover, DocumentSource, Edit, EditDocument, Format};

pub use renumbering::{Brought, edited_beside, is_same_source};

use headings::{headings, letters};

/// Applies the edits in order, or names every one that does not match exactly once.
pub fn edited(document: DocumentSource, change: &EditDocument) -> Result<DocumentSource, Problem> {
    let before = unpacked(&document.markdown);
    // Whoever escaped a document's line breaks does the same in its edits.
    let was_escaped = before.contains('\n') && !document.markdown.trim().contains('\n');
    let read = |text: &String| match was_escaped {
        true => unpacked(text),
        false => text.clone(),
    };
    let edits = change.edits.iter().flatten().map(|edit| Edit {
        find: edit.find.as_ref().map(read),
        section: edit.section.clone(),
        replace: read(&edit.replace),
        all: edit.all,
    });
    let mut markdown = replaced(before.clone(), edits)?;
    if let Some(more) = &change.append {
        let more = if before == document.markdown {
            more.clone()
        } else {
            unpacked(more)
        };
        markdown = format!("{}\n\n{more}", markdown.trim_end());
    }
    if change.title.is_some() {
        drop_headline(&mut markdown, &document.title);
    }
    let sources = HashSet::<u32>::from_iter(document.sources.iter().map(|it| it.source));
    let format = change.format.unwrap_or(document.format);
    // A limit on pages says nothing about slides or sheets.
    let has_pages = |format: Format| matches!(format, Format::Docx | Format::Pdf);
    let still_holds =
        format == document.format || (has_pages(format) && has_pages(document.format));
    Ok(DocumentSource {
        title: change.title.clone().unwrap_or(document.title),
        markdown: keep_bare_citations(&before, markdown, &|it| sources.contains(&it)),
        max_pages: change
            .max_pages
            .or(document.max_pages.filter(|_| still_holds)),
        format,
        cover: match &change.cover {
            Some(cover) => Some(cover.clone()).filter(|it| !is_erased(it)),
            None => document.cover,
        },
        header: change.header.clone().or(document.header),
        footer: change.footer.clone().or(document.footer),
        ..document
    })
}

fn replaced(mut markdown: String, edits: impl Iterator<Item = Edit>) -> Result<String, Problem> {
    let failures = edits.enumerate().filter_map(|(index, edit)| {
        let (code, message) = replace::apply(&mut markdown, &edit).err()?;
        let field = edit.section.map_or("find", |_| "section");
        Some((
            code,
            Detail::new(format!("/edits/{index}/{field}"), message),
        ))
    });
    let (codes, details): (Vec<Code>, Vec<Detail>) = failures.unzip();
    let Some(code) = codes.first() else {
        return Ok(markdown);
    };
    let message = "No edit was made. Each find or section must match the document's Markdown exactly once, unless it has all.";
    Err(Problem::new(*code, message).with_details(details))
}

/// An opening heading that repeated the old title was printed as the title, so it goes too.
fn drop_headline(markdown: &mut String, title: &str) {
    let first = headings(markdown).into_iter().next();
    let headline = first
        .filter(|it| markdown[..it.start].trim().is_empty() && letters(it.text) == letters(title));
    if let Some(end) = headline.map(|it| it.end) {
        markdown.drain(..end);
    }
}

/// A cover with no line given is one with the title alone, so it takes three empty lines.
fn is_erased(cover: &Cover) -> bool {
    [&cover.subtitle, &cover.author, &cover.date]
        .iter()
        .all(|it| it.as_deref() == Some(""))
}
