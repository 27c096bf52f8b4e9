//! Hands a document's tables over for SQL.

use bytes::Bytes;
use moratus_tables::{Cell, load};

use crate::{Document, Table};

impl Document {
    /// Gives the image that `query_table` runs on, and describes its tables in `described`.
    pub fn load_tables(&mut self) -> Option<Bytes> {
        let tables = std::mem::take(&mut self.tables);
        let parts = tables.chunk_by(|before, next| {
            next.goes_on && next.header() == before.header() && next.width() == before.width()
        });
        let joined = Vec::from_iter(parts.map(|parts| joined(parts, self.has_decimal_point)));
        let loaded = load(Some(joined).filter(|it| !it.is_empty())?).ok()?;
        self.described = loaded.tables;
        Some(loaded.image.into())
    }
}

/// One table that was printed in parts.
fn joined(parts: &[Table], has_decimal_point: bool) -> moratus_tables::Table<'_> {
    let first = &parts[0];
    let each_row = move |visit: &mut dyn FnMut(&[Cell<'_>]) -> bool| {
        if let Some(whole) = &first.whole {
            return whole.each_row(visit);
        }
        let later = parts[1..]
            .iter()
            .flat_map(|part| &part.rows[part.header_rows..]);
        let mut rows = first.rows.iter().chain(later);
        rows.all(|row| visit(&Vec::from_iter(row.iter().map(crate::Cell::for_sql))));
    };
    moratus_tables::Table {
        title: first.title.clone(),
        width: first.whole.as_ref().map_or(first.width(), |it| it.width()),
        header_rows: first
            .whole
            .as_ref()
            .map_or(first.header_rows, |it| it.header_rows),
        rows: Box::new(each_row),
        is_cut: parts.iter().any(|part| part.is_cut),
        has_decimal_point,
    }
}
