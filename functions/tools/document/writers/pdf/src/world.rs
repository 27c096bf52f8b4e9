//! All that Typst can see: the template, the fonts, and one document's data and pictures.

use std::sync::LazyLock;

use moratus_writer_common::fonts;
use typst::diag::{FileError, FileResult};
use typst::foundations::{Bytes, Datetime, Duration};
use typst::syntax::{FileId, Source};
use typst::text::{Font, FontBook};
use typst::utils::LazyHash;
use typst::{Library, LibraryExt, World};

static LIBRARY: LazyLock<LazyHash<Library>> =
    LazyLock::new(|| LazyHash::new(Library::builder().build()));
static TEMPLATE: LazyLock<Source> =
    LazyLock::new(|| Source::detached(include_str!("template.typ")));
static BOOK: LazyLock<LazyHash<FontBook>> =
    LazyLock::new(|| LazyHash::new(FontBook::from_fonts(FONTS.iter())));
pub static FONTS: LazyLock<Vec<Font>> = LazyLock::new(|| {
    let files = fonts::CARLITO
        .into_iter()
        .chain(fonts::dejavu())
        .chain(fonts::SPECIAL);
    files
        .filter_map(|file| Font::new(Bytes::new(file), 0))
        .collect()
});

/// Has no way to a file system, a package, a network or a clock.
pub struct Sealed {
    data: Bytes,
    /// Each is named by its index.
    pictures: Vec<Bytes>,
}

impl Sealed {
    pub fn new(data: String, pictures: Vec<Bytes>) -> Sealed {
        let data = Bytes::from_string(data);
        Sealed { data, pictures }
    }
}

impl World for Sealed {
    fn library(&self) -> &LazyHash<Library> {
        &LIBRARY
    }

    fn book(&self) -> &LazyHash<FontBook> {
        &BOOK
    }

    fn main(&self) -> FileId {
        TEMPLATE.id()
    }

    fn source(&self, id: FileId) -> FileResult<Source> {
        (id == TEMPLATE.id())
            .then(|| TEMPLATE.clone())
            .ok_or(FileError::AccessDenied)
    }

    fn file(&self, id: FileId) -> FileResult<Bytes> {
        let bytes = match id.get().vpath().get_without_slash() {
            "data.json" => Some(&self.data),
            name => name
                .parse()
                .ok()
                .and_then(|index: usize| self.pictures.get(index)),
        };
        bytes.cloned().ok_or(FileError::AccessDenied)
    }

    fn font(&self, index: usize) -> Option<Font> {
        FONTS.get(index).cloned()
    }

    fn today(&self, _: Option<Duration>) -> Option<Datetime> {
        None
    }
}
