//! How a result adds to the sources of a run.

use std::sync::Arc;

use super::Run;
use crate::fact::StoredResult;
use crate::output::{Output, Source, SourceKind, StoredText, id_in_url, page_address};

const MAX_SNIPPETS: usize = 5;

impl Run {
    pub(crate) fn note_sources(&mut self, output: &Output, stored: StoredResult) {
        let found_by = output
            .content
            .as_ref()
            .map_or(SourceKind::Web, |_| SourceKind::App);
        for hit in output.hits() {
            let source = self.source_mut(hit.source, &hit.title, &hit.url, found_by);
            source.published = source.published.take().or(hit.published.clone());
            let snippets = &mut source.snippets;
            if snippets.len() < MAX_SNIPPETS && !snippets.contains(&hit.snippet) {
                snippets.push(hit.snippet.clone());
            }
        }
        let mut copies = stored.copies.into_iter();
        for (page, copy) in output.read_pages().zip(&mut copies) {
            let kind = id_in_url(&page.url).map_or(SourceKind::Web, |_| SourceKind::File);
            let is_new = self.note_fetch(page.source, Some(&copy));
            let source = self.source_mut(page.source, &page.title, page_address(&page.url), kind);
            // A search engine's title is often cut short.
            source.title.clone_from(&page.title);
            source.publisher = page.publisher.clone().or(source.publisher.take());
            source.published = page.published.clone().or(source.published.take());
            source.text = Some(copy);
            source.other_texts.retain(|_| !is_new);
        }
        if let Some((number, made)) = output.source.zip(stored.calculation) {
            let url = format!("calculation:{number}");
            let source = self.source_mut(number, &made.title, &url, SourceKind::Calculation);
            (source.text, source.inputs) = (copies.next(), made.inputs);
        }
    }

    /// Whether the text is another than the source had.
    pub(super) fn note_fetch(&mut self, number: u32, text: Option<&StoredText>) -> bool {
        let is_new = self.sources.get(&number).and_then(|it| it.text.as_ref()) != text;
        self.fetched.extend(is_new.then_some(number));
        is_new
    }

    fn source_mut(&mut self, number: u32, title: &str, url: &str, kind: SourceKind) -> &mut Source {
        Arc::make_mut(self.sources.entry(number).or_insert_with(|| {
            Arc::new(Source {
                source: number,
                title: title.to_owned(),
                url: url.to_owned(),
                kind,
                ..Source::default()
            })
        }))
    }
}
