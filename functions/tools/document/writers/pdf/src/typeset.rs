//! Running Typst: its stack, its errors and its cache.

use std::thread;

use moratus_writer_common::WriteError;
use typst::comemo;
use typst::diag::SourceResult;
use typst::foundations::{Datetime, Smart};
use typst_layout::PagedDocument;
use typst_pdf::{PdfOptions, Timestamp};

use crate::size::Size;
use crate::world::Sealed;

/// Layout recurses, with large frames when unoptimised. Only what is touched takes memory.
const STACK: usize = 64 << 20;
/// How many small documents an unused entry of the cache outlives.
const SMALL_DOCUMENTS_KEPT: usize = 2;

pub fn pages(world: &Sealed) -> Result<PagedDocument, WriteError> {
    run(|| typst::compile(world).output)
}

pub fn pdf(pages: &PagedDocument, created: &str) -> Result<Vec<u8>, WriteError> {
    let export = |tagged| {
        let options = PdfOptions {
            creator: Smart::Custom(Some("Moratus".to_owned())),
            timestamp: timestamp(created),
            tagged,
            ..PdfOptions::default()
        };
        run(|| typst_pdf::pdf(pages, &options))
    };
    // Typst refuses to tag some structures, and a file without tags is better than none.
    export(true).or_else(|_| export(false))
}

fn timestamp(created: &str) -> Option<Timestamp> {
    let (year, rest) = created.split_once('-')?;
    let mut parts = rest.split(['-', 'T', ':', 'Z']);
    let mut next = || parts.next()?.parse::<u8>().ok();
    Datetime::from_ymd_hms(
        year.parse().ok()?,
        next()?,
        next()?,
        next()?,
        next()?,
        next()?,
    )
    .map(Timestamp::new_utc)
}

fn run<T: Send>(work: impl FnOnce() -> SourceResult<T> + Send) -> Result<T, WriteError> {
    thread::scope(|scope| {
        let worker = thread::Builder::new()
            .stack_size(STACK)
            .spawn_scoped(scope, work);
        let outcome = worker.map_err(WriteError::failed)?.join();
        outcome
            .map_err(|_| WriteError::failed("the typesetter stopped"))?
            .map_err(|errors| {
                WriteError::failed(errors.first().map_or("", |error| error.message.as_str()))
            })
    })
}

/// Typst remembers all of its work for as long as the process lives, unless it is told to forget.
pub struct Cache {
    /// Most of a small document's time would go to preparing fonts again.
    is_worth_keeping: bool,
}

impl Cache {
    pub fn for_document(size: &Size) -> Cache {
        Cache {
            is_worth_keeping: size.is_small(),
        }
    }

    pub fn make_room(&self) {
        if !self.is_worth_keeping {
            comemo::evict(0);
        }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        comemo::evict(if self.is_worth_keeping {
            SMALL_DOCUMENTS_KEPT
        } else {
            0
        });
    }
}
