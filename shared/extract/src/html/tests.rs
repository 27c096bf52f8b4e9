//! Small pages in, Markdown out.

mod kinds;
mod limits;
mod markdown;
mod metadata;

use super::{Content, NoContent, extract};

fn read_at(url: &str, html: &str) -> Result<Content, NoContent> {
    extract(html, &url.parse().unwrap())
}

fn read(html: &str) -> Result<Content, NoContent> {
    read_at("https://example.com/a/page", html)
}
