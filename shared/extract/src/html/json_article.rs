//! An article that a page holds only in its JSON-LD.

use url::Url;

use super::dom::ROOT;
use super::markdown::{self, Rendered};
use super::{hidden, math, parse, styles};

/// A page that shows this much has an article of its own, unless the stated one is far longer.
const OWN_ARTICLE_LETTERS: usize = 500;
const OPENING_LETTERS: usize = 60;

/// Adds the article to what the page shows, if that lacks it.
pub fn add(shown: &mut Rendered, body: &str, base: &Url) {
    let Some(article) = render(body, base) else {
        return;
    };
    let (seen, stated) = (letters(&shown.markdown), letters(&article.markdown));
    let opening = &stated[..stated.floor_char_boundary(OPENING_LETTERS)];
    let is_lacking = seen.len() * 2 < stated.len()
        || seen.len() < OWN_ARTICLE_LETTERS && !seen.contains(opening);
    if !is_lacking {
        return;
    }
    // A teaser is the article's own opening, and is not said twice.
    let start = &stated[..stated.floor_char_boundary(4 * OWN_ARTICLE_LETTERS)];
    let is_teaser = |block: &str| {
        let letters = letters(block);
        !block.contains('|') && letters.len() >= OPENING_LETTERS && start.contains(&letters)
    };
    let own = shown
        .markdown
        .split("\n\n")
        .filter(|block| !block.is_empty() && !is_teaser(block));
    shown.markdown = Vec::from_iter(own.chain([article.markdown.as_str()])).join("\n\n");
    shown.tables.extend(article.tables);
}

/// The body may be HTML, HTML that was escaped, or plain text with character references.
fn render(body: &str, base: &Url) -> Option<Rendered> {
    let has_tags = |open: &str| {
        ["/", "p", "br"]
            .iter()
            .any(|name| body.contains(&format!("{open}{name}")))
    };
    let html = if has_tags("<") && body.contains('>') {
        body.to_owned()
    } else if has_tags("&lt;") {
        parse::parse(body).ok()?.line(ROOT)
    } else {
        body.replace('<', "&lt;").replace('\n', "<p>")
    };
    let mut dom = parse::parse(&html).ok()?;
    styles::mark(&mut dom);
    math::settle(&mut dom);
    hidden::remove(&mut dom);
    Some(markdown::render(&dom, ROOT, base)).filter(|article| !article.markdown.is_empty())
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}
