//! A downloaded web page as a document.

use moratus_core::problem::{Code, Problem};

use super::refresh::Refresh;
use super::{NoContent, charset, content_of, parse};
use crate::{Document, Input};

pub(crate) fn read(input: &Input) -> Result<Document, Problem> {
    let source = charset::of_page(input);
    let dom = parse::parse(&source.text).map_err(problem)?;
    let refresh = Refresh::in_page(&dom, &input.url);
    let content = content_of(dom, &input.url);
    let text = content.as_ref().map_or("", |content| &content.markdown);
    let redirect = refresh.and_then(|refresh| refresh.redirect_from(text));
    match content {
        Ok(content) => Ok(Document {
            title: content.title,
            author: content.author,
            publisher: content.publisher,
            published: content.published,
            text: source.with_note(content.markdown),
            tables: content.tables,
            redirect,
            ..Document::default()
        }),
        Err(_) if redirect.is_some() => Ok(Document {
            redirect,
            ..Document::default()
        }),
        Err(cause) => Err(problem(cause)),
    }
}

fn problem(cause: NoContent) -> Problem {
    match cause {
        NoContent::Empty => Problem::new(Code::NoText, "The page has no text to read."),
        NoContent::NeedsJavaScript => Problem::new(
            Code::NoText,
            "The page is empty without JavaScript, which is not run.",
        ),
        NoContent::TooDeep => Problem::new(
            Code::TooLarge,
            "The page's HTML is nested too deeply, or has too many elements, to read.",
        ),
    }
}
