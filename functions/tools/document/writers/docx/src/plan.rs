//! Chooses the density, and whether there is a table of contents.

use moratus_markdown::language::Language;
use moratus_writer_common::WriteError;

use crate::contents::Contents;
use crate::density::{LOOSEST, STEPS};
use crate::flow::Flow;
use crate::layout;
use crate::page::Page;

/// A shorter document is taken in without a table of contents.
const LONG_PAGES: f64 = 5.0;
/// Under a lower limit the room is better spent on text.
const MIN_LIMIT_FOR_CONTENTS: u32 = 8;
/// The share of each page that is kept free, in case a line wraps where it was not expected to.
const RESERVE: f64 = 0.03;

pub struct Plan {
    pub page: Page,
    /// In pages, by estimate.
    pub length: f64,
    /// With the page of each of the body's items.
    pub contents: Option<(Contents, Vec<usize>)>,
}

pub fn choose(flow: &Flow, language: &Language, limit: Option<u32>) -> Result<Plan, WriteError> {
    let has_room = limit.is_none_or(|limit| limit >= MIN_LIMIT_FOR_CONTENTS);
    let contents = has_room
        .then(|| Contents::new(&flow.body, language))
        .flatten();
    let fit = |contents: Option<&Contents>| match limit {
        Some(limit) => loosest(flow, contents, language, limit),
        None => Ok(Page::new(language, LOOSEST)),
    };
    // The contents are given up before the document is refused.
    if let Some(contents) = contents
        && let Ok(page) = fit(Some(&contents))
    {
        let estimate = layout::estimate(flow, Some(&contents), page, 0.0);
        if estimate.length > LONG_PAGES {
            return Ok(Plan {
                page,
                length: estimate.length,
                contents: Some((contents, estimate.pages)),
            });
        }
    }
    let page = fit(None)?;
    Ok(Plan {
        page,
        length: layout::estimate(flow, None, page, 0.0).length,
        contents: None,
    })
}

fn loosest(
    flow: &Flow,
    contents: Option<&Contents>,
    language: &Language,
    limit: u32,
) -> Result<Page, WriteError> {
    let mut pages = 0.0;
    for density in STEPS {
        let page = Page::new(language, density);
        pages = layout::estimate(flow, contents, page, RESERVE).length;
        if pages <= f64::from(limit) {
            return Ok(page);
        }
    }
    Err(WriteError::TooManyPages { pages, limit })
}
