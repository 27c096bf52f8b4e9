//! Chooses the density, and which of the parts that take room the document gets.

use moratus_writer_common::WriteError;

use crate::contents::Contents;
use crate::density::STEPS;
use crate::flow::{Added, Extras, Flow, Item};
use crate::layout;
use crate::page::Page;

/// A shorter document gets no table of contents.
const LONG_PAGES: f64 = 5.0;
/// Under a lower limit the room is better spent on text.
const MIN_LIMIT_FOR_CONTENTS: u32 = 8;
/// The share of each page that is kept free, in case a line wraps where it was not expected to.
const RESERVE: f64 = 0.03;

/// A template's fonts and spacing are known less well than our own.
const RESERVE_IN_TEMPLATE: f64 = 0.05;
/// The layout errs toward the longer, so the pages that are reported count on this much more room.
const BIAS: f64 = 0.012;

pub struct Plan<'a> {
    pub flow: Flow<'a>,
    pub page: Page<'a>,
    /// In pages, by estimate.
    pub length: f64,
    /// With the page of each of the body's items.
    pub contents: Option<(Contents, Vec<usize>)>,
}

/// `page` is at the loosest density.
pub fn choose<'a>(
    page: Page<'a>,
    added: &'a Added,
    limit: Option<u32>,
) -> Result<Plan<'a>, WriteError> {
    let is_one_page = limit == Some(1);
    let bare = Extras {
        has_cover_page: !is_one_page,
        turns_pages: false,
        lists_sources: false,
    };
    let plan = fit(Flow::new(page, added, bare), None, page, limit)?;
    // On a single page, the footnotes are the list.
    let lists_sources = plan.length > 1.0 && page.design.document.sources().next().is_some();
    let flow = || {
        Flow::new(
            page,
            added,
            Extras {
                turns_pages: !is_one_page,
                lists_sources,
                ..bare
            },
        )
    };
    let full = flow();
    let differs =
        full.starts_turned || lists_sources || full.body.iter().any(|it| matches!(it, Item::Turn));
    let plan = differs
        .then(|| fit(full, None, page, limit).ok())
        .flatten()
        .unwrap_or(plan);
    if plan.length <= LONG_PAGES - 1.0 || limit.is_some_and(|limit| limit < MIN_LIMIT_FOR_CONTENTS)
    {
        return Ok(plan);
    }
    let mut flow = flow();
    if Contents::new(&flow.body, page.design).is_some_and(|it| it.ends_page()) {
        flow.open_page();
    }
    let contents = Contents::new(&flow.body, page.design);
    let listed = contents.and_then(|it| fit(flow, Some(it), page, limit).ok());
    Ok(listed.filter(|it| it.length > LONG_PAGES).unwrap_or(plan))
}

/// At the loosest density that keeps within the limit.
fn fit<'a>(
    flow: Flow<'a>,
    contents: Option<Contents>,
    loosest: Page<'a>,
    limit: Option<u32>,
) -> Result<Plan<'a>, WriteError> {
    let reserve = if loosest.design.catalogue.is_some() {
        RESERVE_IN_TEMPLATE
    } else {
        RESERVE
    };
    let mut pages = 0.0;
    let fitting = STEPS
        .into_iter()
        .map(|it| Page::new(loosest.design, loosest.edges, it))
        .find(|page| {
            limit.is_none_or(|limit| {
                pages = layout::estimate(&flow, contents.as_ref(), *page, reserve).length;
                pages <= f64::from(limit)
            })
        });
    let page = fitting.ok_or(WriteError::TooManyPages {
        pages,
        limit: limit.unwrap_or_default(),
    })?;
    let estimate = layout::estimate(&flow, contents.as_ref(), page, -BIAS);
    Ok(Plan {
        flow,
        page,
        length: estimate.length,
        contents: contents.map(|it| (it, estimate.pages)),
    })
}
