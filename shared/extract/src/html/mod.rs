//! A page's main content as Markdown, with its title, author and date.
//!
//! The page is parsed, cleared of what a reader would not see, cut down to its content and written
//! out. Nothing here does I/O or knows any one site.

mod aria;
mod article;
pub(crate) mod charset;
mod code;
mod date;
mod declared;
mod dom;
mod hidden;
mod icons;
mod json_article;
mod kind;
mod markdown;
mod math;
mod measure;
mod metadata;
mod page;
mod parse;
mod refresh;
mod roles;
mod scripted;
mod select;
mod sink;
mod styles;
mod table;
#[cfg(test)]
mod tests;
mod tidy;
mod writer;

use url::Url;

use crate::Table;
use declared::Declared;
use dom::{Dom, ROOT};
use markdown::Rendered;
pub(crate) use page::read;
pub use refresh::Refresh;

#[derive(Debug, PartialEq)]
pub struct Content {
    pub title: String,
    pub author: Option<String>,
    /// As `YYYY-MM-DD`.
    pub publisher: Option<String>,
    pub published: Option<String>,
    pub markdown: String,
    pub tables: Vec<Table>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoContent {
    Empty,
    NeedsJavaScript,
    /// Nested too deeply, or made of too many elements, to read in bounded time and memory.
    TooDeep,
}

pub fn extract(html: &str, url: &Url) -> Result<Content, NoContent> {
    content_of(parse::parse(html)?, url)
}

fn content_of(mut dom: Dom, url: &Url) -> Result<Content, NoContent> {
    let declared = Declared::read(&dom);
    let base = base(&dom, url);
    let window_title = metadata::window_title(&dom);
    let has_scripts = scripted::has_scripts(&dom);

    aria::name_tables(&mut dom);
    styles::mark(&mut dom);
    math::settle(&mut dom);
    icons::label_cells(&mut dom);
    let hidden_bytes = hidden::remove(&mut dom);
    dom.remove_where(ROOT, code::is_line_numbers);
    let asks_for_scripts = scripted::settle_noscript(&mut dom);
    let title = metadata::title(&dom, &declared, &window_title);
    let author = metadata::author(&dom, &declared);
    let published = metadata::published(&dom, &declared, url);

    let kind = kind::of(&dom, &declared, url);
    let scripted = has_scripts || asks_for_scripts;
    let mut shown = match select::content(&mut dom, kind, &title) {
        Some(top) => markdown::render(&dom, top, &base),
        // Menus around nothing are an application's shell, or else all that the page has to say.
        None if scripted => Rendered::default(),
        None => markdown::render(&dom, ROOT, &base),
    };
    let only_a_name = asks_for_scripts && shown.markdown.split_whitespace().nth(3).is_none();
    if scripted && (only_a_name || scripted::is_placeholder(&shown.markdown)) {
        shown = Rendered::default();
    }
    if let Some(body) = declared.json_text("articleBody") {
        json_article::add(&mut shown, body, &base);
    }
    // Hidden text is never read, since a page can put instructions for the model there.
    // Some pages hide a copy or two of their article for search engines.
    let is_mostly_hidden = hidden_bytes > 3 * shown.markdown.len();
    let is_bare = scripted::is_only_a_heading(&shown.markdown);
    if is_bare && hidden_bytes > 0 || scripted && shown.markdown.is_empty() {
        return Err(NoContent::NeedsJavaScript);
    }
    if shown.markdown.is_empty() {
        return Err(NoContent::Empty);
    }
    if scripted && (is_bare || is_mostly_hidden) {
        shown.markdown = format!("{}\n\n{}", scripted::NOTE, shown.markdown);
    }
    Ok(Content {
        title,
        author,
        publisher: metadata::publisher(&declared),
        published,
        markdown: shown.markdown,
        tables: shown.tables,
    })
}

fn base(dom: &Dom, url: &Url) -> Url {
    let href = dom
        .subtree(ROOT)
        .filter(|&id| dom.tag(id) == "base")
        .find_map(|id| dom.attr(id, "href"));
    let base = href.and_then(|href| url.join(href).ok());
    base.filter(|base| matches!(base.scheme(), "http" | "https"))
        .unwrap_or_else(|| url.clone())
}
