//! A page's main content as Markdown, with its title, author and date.
//!
//! The page is parsed, cleared of what a reader would not see, cut down to its content and written
//! out. Nothing here does I/O or knows any one site.

mod article;
pub(crate) mod charset;
mod code;
mod date;
mod declared;
mod dom;
mod hidden;
mod kind;
mod markdown;
mod measure;
mod metadata;
mod parse;
mod roles;
mod scripted;
mod select;
mod sink;
mod table;
#[cfg(test)]
mod tests;
mod tidy;
mod writer;

use url::Url;

use declared::Declared;
use dom::{Dom, ROOT};

#[derive(Debug, PartialEq, Eq)]
pub struct Content {
    pub title: String,
    pub author: Option<String>,
    /// As `YYYY-MM-DD`.
    pub published: Option<String>,
    pub markdown: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoContent {
    Empty,
    NeedsJavaScript,
    /// Nested too deeply, or made of too many elements, to read in bounded time and memory.
    TooDeep,
}

pub fn extract(html: &str, url: &Url) -> Result<Content, NoContent> {
    let mut dom = parse::parse(html)?;
    let declared = Declared::read(&dom);
    let base = base(&dom, url);
    let window_title = metadata::window_title(&dom);
    let has_scripts = scripted::has_scripts(&dom);

    hidden::remove(&mut dom);
    dom.remove_where(ROOT, code::is_line_numbers);
    let asks_for_scripts = scripted::settle_noscript(&mut dom);
    let title = metadata::title(&dom, &declared, &window_title);
    let author = metadata::author(&dom, &declared);
    let published = metadata::published(&dom, &declared, url);

    let kind = kind::of(&dom, &declared, url);
    let scripted = has_scripts || asks_for_scripts;
    let markdown = match select::content(&mut dom, kind, &title) {
        Some(top) => markdown::render(&dom, top, &base),
        // Menus around nothing are an application's shell, or else all that the page has to say.
        None if scripted => String::new(),
        None => markdown::render(&dom, ROOT, &base),
    };
    let only_a_name = asks_for_scripts && markdown.split_whitespace().nth(3).is_none();
    if scripted && (only_a_name || scripted::is_placeholder(&markdown)) {
        return Err(NoContent::NeedsJavaScript);
    }
    if markdown.is_empty() {
        return Err(NoContent::Empty);
    }
    Ok(Content {
        title,
        author,
        published,
        markdown,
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
