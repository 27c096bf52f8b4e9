//! Pages that try to use up a reader's time or memory.

use std::convert::Infallible;
use std::io::{Cursor, Write};
use std::sync::LazyLock;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::response::Html;
use axum::routing::get;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures::{StreamExt, stream};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// Each path, and the error that it must get.
pub const PAGES: [(&str, &str); 7] = [
    ("/bomb", "too_large"),
    ("/bomb.pdf", "too_large"),
    ("/bomb.docx", "too_large"),
    ("/endless", "too_large"),
    ("/trickle", "timeout"),
    ("/nested", "too_large"),
    ("/nested-formatting", "too_large"),
];

/// 300 MB of spaces.
static BOMB: LazyLock<Bytes> = LazyLock::new(|| {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(2));
    (0..300).for_each(|_| encoder.write_all(&vec![b' '; 1 << 20]).unwrap());
    encoder.finish().unwrap().into()
});

/// A page whose instructions are the bomb, with zlib's header in place of gzip's.
fn pdf_bomb() -> Vec<u8> {
    let stream = [&[0x78, 0x9c], &BOMB[10..]].concat();
    let start = format!(
        "%PDF-1.4\n1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj\n\
         2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj\n\
         3 0 obj << /Type /Page /Parent 2 0 R /Contents 4 0 R >> endobj\n\
         4 0 obj << /Filter /FlateDecode /Length {} >>\nstream\n",
        stream.len()
    );
    let end = b"\nendstream endobj\ntrailer << /Root 1 0 R >>\n%%EOF";
    [start.as_bytes(), &stream, end].concat()
}

static WORD_BOMB: LazyLock<Bytes> = LazyLock::new(|| {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let quick = SimpleFileOptions::default().compression_level(Some(2));
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument";
    let main = format!(r#"<Relationship Id="a" Type="{kind}" Target="word/document.xml"/>"#);
    archive.start_file("_rels/.rels", quick).unwrap();
    write!(archive, "<Relationships>{main}</Relationships>").unwrap();
    archive.start_file("word/document.xml", quick).unwrap();
    (0..300).for_each(|_| archive.write_all(&vec![b' '; 1 << 20]).unwrap());
    archive.finish().unwrap().into_inner().into()
});

pub fn routes() -> Router {
    LazyLock::force(&BOMB);
    let without_end = |chunk: String, pause: u64| {
        let chunks = stream::repeat(Bytes::from(chunk)).then(move |chunk| async move {
            tokio::time::sleep(Duration::from_millis(pause)).await;
            Ok::<_, Infallible>(chunk)
        });
        Html(Body::from_stream(chunks))
    };
    let nested = |tag: &str| Html(format!("{}Deep down.", tag.repeat(100_000)));
    Router::new()
        .route(
            "/bomb",
            get(async || ([("content-encoding", "gzip")], Html(BOMB.clone()))),
        )
        .route(
            "/endless",
            get(async move || without_end("<p>More.</p>".repeat(10_000), 0)),
        )
        .route("/bomb.pdf", get(pdf_bomb()))
        .route("/bomb.docx", get(WORD_BOMB.clone()))
        .route("/trickle", get(async move || without_end("a".into(), 500)))
        .route("/nested", get(async move || nested("<div>")))
        .route("/nested-formatting", get(async move || nested("<b><span>")))
}
