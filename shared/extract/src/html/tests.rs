//! Small pages in, Markdown out.

mod charset;
mod kinds;
mod limits;
mod markdown;
mod metadata;
mod numbers;
mod scripts;
mod tables;

use moratus_core::problem::Problem;

use super::{Content, NoContent, extract};
use crate::{Document, Input};

fn download(content_type: &str, body: &[u8]) -> Result<Document, Problem> {
    let input = Input {
        url: "https://example.com/a/page".parse().unwrap(),
        content_type: content_type.into(),
        body: body.to_vec().into(),
    };
    input.parse()
}

#[track_caller]
fn check(html: &str, expected: &str) {
    assert_eq!(read(html).unwrap().markdown, expected, "{html}");
}

fn read_at(url: &str, html: &str) -> Result<Content, NoContent> {
    extract(html, &url.parse().unwrap())
}

fn read(html: &str) -> Result<Content, NoContent> {
    read_at("https://example.com/a/page", html)
}
