//! What pages and files share: the part that a call asks for, from a new reading or the chat's copy.

use anyhow::Result;
use moratus_core::output::{ReadPage, Source, StoredText, page_address};
use moratus_extract::Document;
use moratus_worker::{ToolContext, WholeText};

use crate::excerpt;

#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    focus: Option<&'a str>,
    pub offset: Option<usize>,
}

pub struct Reading {
    pub document: Document,
    /// If the chat had it already.
    pub stored: Option<StoredText>,
}

impl<'a> Wanted<'a> {
    /// Models often send a blank focus for none.
    pub fn new(focus: &'a Option<String>, offset: Option<usize>) -> Wanted<'a> {
        let focus = focus.as_deref().filter(|it| !it.trim().is_empty());
        Wanted { focus, offset }
    }

    /// Offsets count in the text that was first read, so they stay right if the page changes. A
    /// researcher also takes a page that its run's family has read, so that all cite one text.
    pub async fn stored_copy(
        self,
        url: &str,
        context: &ToolContext<'_>,
    ) -> Result<Option<Reading>> {
        let (store, is_whole) = (
            context.store(),
            self.offset.is_none() && self.focus.is_none(),
        );
        let source = match is_whole {
            true => read_by_family(url, context).await?,
            false => context.source_at(url).await?,
        };
        let Some((stored, source)) = source.and_then(|it| Some((it.text.clone()?, it))) else {
            return Ok(None);
        };
        let page = store.page(context.owner(), &stored).await?;
        Ok(page.map(|(text, tables)| {
            let mut document = Document::of_text(source.title, text);
            if is_whole {
                (document.publisher, document.published) = (source.publisher, source.published);
                document.described = tables;
            }
            let stored = Some(stored);
            Reading { document, stored }
        }))
    }

    pub async fn of(
        self,
        Reading { document, stored }: Reading,
        url: String,
    ) -> Result<(ReadPage, WholeText)> {
        let (focus, offset, text) = (
            self.focus.map(str::to_owned),
            self.offset.unwrap_or(0),
            document.text,
        );
        let (part, text) = tokio::task::spawn_blocking(move || {
            (excerpt::of(&text, focus.as_deref(), offset), text)
        })
        .await?;
        let whole = stored
            .map(WholeText::AlreadyStored)
            .unwrap_or(WholeText::New {
                text: Some(text).filter(|it| *it != part.text),
                tables: document.database,
                is_by_model: false,
            });
        let page = ReadPage {
            url,
            title: document.title,
            author: document.author,
            publisher: document.publisher,
            published: document.published,
            text: Some(part.text),
            repeated_chars: Some(part.repeated_chars).filter(|count| *count > 0),
            next_offset: part.next_offset,
            tables: document.described,
            ..ReadPage::default()
        };
        Ok((page, whole))
    }
}

/// Not in an earlier run of the chat, which may be days old.
async fn read_by_family(url: &str, context: &ToolContext<'_>) -> Result<Option<Source>> {
    let Some(parent) = context.store().parent_of_child(context.run()).await? else {
        return Ok(None);
    };
    let mut fetched = parent.fetched.iter().map(|number| &parent.sources[number]);
    let found = fetched.find(|it| page_address(&it.url) == page_address(url));
    Ok(found.map(|it| Source::clone(it)))
}
