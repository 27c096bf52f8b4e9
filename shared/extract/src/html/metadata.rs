//! A page's title, author and date: from what it declares, or else from its markup.

use url::Url;

use super::date;
use super::declared::Declared;
use super::dom::{Dom, Id, ROOT, collapse};
use super::parse::parse;

const MAX_TITLE: usize = 500;
const SEPARATORS: [&str; 5] = [" | ", " - ", " – ", " — ", " · "];

/// The text of `<title>`, which has to be read before the head is removed.
pub fn window_title(dom: &Dom) -> String {
    let titles = dom.outermost(ROOT, |id| matches!(dom.tag(id), "title" | "svg"));
    titles
        .into_iter()
        .find(|&id| dom.tag(id) == "title")
        .map(|id| dom.line(id))
        .unwrap_or_default()
}

pub fn title(dom: &Dom, declared: &Declared, window: &str) -> String {
    let stated = declared
        .meta(&["og:title", "twitter:title"])
        .or(declared.json_text("headline"));
    let stated = stated
        .map(decode)
        .filter(|title| !title.is_empty())
        .unwrap_or_else(|| window.to_owned());
    // Some sites state their own name as the title of every page.
    let stated = match without_site(window, &stated) {
        own if own.len() < window.len()
            && own.len() > 1
            && declared.meta(&["og:site_name"]) != Some(own) =>
        {
            own.to_owned()
        }
        _ => stated,
    };
    let site = declared.meta(&["og:site_name"]).unwrap_or_default();
    let headings = dom
        .outermost(ROOT, |id| dom.tag(id) == "h1")
        .into_iter()
        .take(10);
    let headings = headings.map(|id| dom.line(id).trim_end_matches(['¶', ' ']).to_owned());
    let headings: Vec<String> = headings
        .filter(|text| !text.is_empty() && text != site)
        .collect();
    // A heading that the title repeats is the title without the site's name.
    let leads = |text: &str| {
        stated
            .strip_prefix(text)
            .is_some_and(|rest| SEPARATORS.iter().any(|mark| rest.starts_with(mark)))
    };
    let repeated = headings.iter().find(|text| **text == stated || leads(text));
    let title = match repeated.or(headings.first().filter(|_| stated.is_empty())) {
        Some(heading) => heading,
        None => without_site(&stated, site),
    };
    title[..title.floor_char_boundary(MAX_TITLE)].to_owned()
}

fn without_site<'a>(title: &'a str, site: &str) -> &'a str {
    let rest = title.strip_suffix(site).unwrap_or_default();
    SEPARATORS
        .iter()
        .find_map(|mark| rest.strip_suffix(mark))
        .unwrap_or(title)
}

pub fn publisher(declared: &Declared) -> Option<String> {
    let named = declared.meta(&["og:site_name", "citation_publisher", "dc.publisher"]);
    let name = named
        .or(declared.names("publisher").first().copied())
        .map(decode);
    name.filter(|it| (2..=100).contains(&it.chars().count()) && !it.contains("://"))
}

pub fn author(dom: &Dom, declared: &Declared) -> Option<String> {
    let meta = [
        "author",
        "article:author",
        "citation_author",
        "dc.creator",
        "parsely-author",
    ];
    let marked = |&id: &Id| {
        dom.attr(id, "rel") == Some("author")
            || dom.attr(id, "itemprop") == Some("author")
            || dom
                .class(id)
                .split_ascii_whitespace()
                .any(|name| matches!(name, "author" | "author-name" | "byline" | "username"))
    };
    let in_markup = dom.subtree(ROOT).filter(marked).take(5).map(|id| {
        let is_name = |&part: &Id| {
            dom.attr(part, "itemprop") == Some("name")
                || dom.tag(part) == "a" && !dom.line(part).is_empty()
        };
        dom.line(dom.subtree(id).take(50).find(is_name).unwrap_or(id))
    });
    std::iter::once(decode(&declared.names("author").join(", ")))
        .chain(
            meta.iter()
                .filter_map(|key| declared.meta(&[key]))
                .map(str::to_owned),
        )
        .chain(in_markup)
        .find_map(|text| name(&text))
}

fn name(text: &str) -> Option<String> {
    let name = ["By ", "by ", "BY ", "Yazar: "]
        .iter()
        .find_map(|lead| text.strip_prefix(lead))
        .unwrap_or(text);
    let plausible =
        name.len() <= 200 && !name.contains("://") && name.contains(char::is_alphabetic);
    plausible.then(|| name.to_owned())
}

pub fn published(dom: &Dom, declared: &Declared, url: &Url) -> Option<String> {
    let meta = [
        "article:published_time",
        "datepublished",
        "citation_publication_date",
        "dc.date.issued",
        "dc.date",
        "dcterms.created",
        "pubdate",
        "publishdate",
        "date",
    ];
    let stated = ["datePublished", "dateCreated"]
        .into_iter()
        .filter_map(|key| declared.json_text(key));
    let mut stated = stated.chain(meta.iter().filter_map(|key| declared.meta(&[key])));
    let marked = |&id: &Id| {
        dom.tag(id) == "time"
            || dom.attr(id, "itemprop") == Some("datePublished")
            || dom
                .class(id)
                .split([' ', '-', '_'])
                .any(|word| matches!(word, "date" | "published" | "byline" | "tarih"))
    };
    stated
        .find_map(date::find)
        .or_else(|| date::find(url.path()))
        .or_else(|| {
            dom.subtree(ROOT).filter(marked).take(5).find_map(|id| {
                let exact = dom
                    .attr(id, "datetime")
                    .or(dom.attr(id, "content"))
                    .and_then(date::find);
                exact.or_else(|| date::find(&dom.line(id)))
            })
        })
}

/// Sites put character references in JSON, and escape their `<meta>` tags twice.
fn decode(text: &str) -> String {
    let parsed = text
        .contains('&')
        .then(|| parse(&text.replace('<', "&lt;")).ok())
        .flatten();
    parsed.map_or_else(|| collapse(text), |dom| dom.line(ROOT))
}
