//! A document as a PDF, set by Typst.
//!
//! The text reaches a fixed template as JSON, so nothing that an author writes is ever run.

mod blocks;
mod columns;
mod contents;
mod data;
mod fill;
mod glyphs;
mod inlines;
mod layout;
mod line;
mod lists;
mod math;
mod pictures;
mod size;
mod tables;
mod typeset;
mod world;

use moratus_markdown::Warnings;
use moratus_markdown::model::Document;
use moratus_writer_common::look::Palette;
use moratus_writer_common::{Options, WriteError, Written};
use typst_layout::PagedDocument;

use data::Setup;
use layout::{LAYOUTS, Layout};
use pictures::Pictures;
use size::Size;
use typeset::Cache;
use world::Sealed;

/// The shares of the work that are done before the pages are set, and after.
const PREPARED: f64 = 0.05;
const SET: f64 = 0.75;

pub fn write(document: &Document, options: Options) -> Result<Written, WriteError> {
    let size = Size::of(document);
    size.check()?;
    let cache = Cache::for_document(&size);
    let mut warnings = Warnings::default();
    let logo = options.template.and_then(|it| it.logo.as_ref());
    let all = Vec::from_iter(
        size.pictures
            .iter()
            .copied()
            .chain(logo.map(|it| &it.picture)),
    );
    let pictures = Pictures::decode(&all, &mut warnings);
    (options.progress)(PREPARED);

    let allows_contents = contents::is_allowed(&size, options.max_pages);
    let (palette, is_one_page) = (Palette::of(options.template), options.max_pages == Some(1));
    let mut done = PREPARED;
    let pages = loosest_that_fits(options.max_pages, |layout| {
        let mut set = |[lists_sources, has_contents]: [bool; 2]| {
            cache.make_room();
            let setup = Setup {
                layout,
                palette: &palette,
                logo,
                has_contents,
                has_cover_page: !is_one_page,
                turns_pages: layout.has_room_for_extras && !is_one_page,
                lists_sources,
            };
            let data = data::build(document, &setup, &pictures, &mut warnings)?;
            typeset::pages(&Sealed::new(data, pictures.files()))
        };
        // On a single page, the footnotes are the list.
        let may_list =
            layout.has_room_for_extras && !is_one_page && document.sources().next().is_some();
        let extras = |pages: usize| {
            [
                may_list && pages > 1,
                allows_contents && layout.has_room_for_extras && pages >= contents::MIN_PAGES,
            ]
        };
        // The text alone tells the least that it can take, so a long one is set only once.
        let least = size.pages();
        let mut pages = set(extras(least))?;
        let wanted = extras(pages.pages().len().max(least));
        if wanted != extras(least) {
            pages = set(wanted)?;
        }
        // How many layouts will be tried is not known, so each takes half of what is left.
        done = (done + SET) / 2.0;
        (options.progress)(done);
        Ok(pages)
    })?;
    (options.progress)(SET);

    cache.make_room();
    let bytes = typeset::pdf(&pages, &document.created)?;
    (options.progress)(1.0);
    let warnings = warnings.into_vec();
    let pages = Some(pages.pages().len() as u32);
    Ok(Written {
        bytes,
        pages,
        warnings,
    })
}

fn loosest_that_fits(
    max_pages: Option<u32>,
    mut set: impl FnMut(&Layout) -> Result<PagedDocument, WriteError>,
) -> Result<PagedDocument, WriteError> {
    let [usual, between @ .., tightest] = &LAYOUTS;
    let limit = max_pages.unwrap_or(u32::MAX);
    let fitting = |pages: &PagedDocument| pages.pages().len() <= limit as usize;
    if let Some(pages) = Some(set(usual)?).filter(fitting) {
        return Ok(pages);
    }
    // The tightest comes next, so that a hopeless document is refused after two tries.
    let last_resort = set(tightest)?;
    if !fitting(&last_resort) {
        let pages = fill::length(&last_resort, tightest.margin);
        return Err(WriteError::TooManyPages { pages, limit });
    }
    for layout in between {
        if let Some(pages) = Some(set(layout)?).filter(fitting) {
            return Ok(pages);
        }
    }
    Ok(last_resort)
}
