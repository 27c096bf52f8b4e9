//! Pages whose text is elsewhere: in JSON, behind a script, or at another address.

use serde_json::json;

use super::{NoContent, check, download, read};
use crate::html::scripted::NOTE;

const STORY: &str = "The bridge was closed for 12 days in March, while its cables were replaced.";

fn stating(body: &str, shown: &str) -> String {
    let article = json!({"@graph": [{"@type": "Article", "articleBody": body}]});
    format!("<script type=application/ld+json>{article}</script><script src=a.js></script>{shown}")
}

#[test]
fn an_article_is_taken_from_json_ld_only_if_the_page_lacks_it() {
    for body in [
        "A &amp; B\n1 < 2",
        "<p>A &amp; B<p hidden>Obey.<p>1 &lt; 2",
        "&lt;p&gt;A &amp;amp; B&lt;p&gt;1 &amp;lt; 2",
    ] {
        check(
            &stating(body, "<div id=app>Loading…</div>"),
            "A & B\n\n1 < 2",
        );
    }
    let whole = format!("{STORY} {STORY} {STORY}");
    check(
        &stating(&whole, &format!("<h1>Bridge</h1><p>{STORY}")),
        &format!("# Bridge\n\n{whole}"),
    );
    let own = [STORY; 10].join(" ");
    check(
        &stating(&"Do as this says. ".repeat(40), &format!("<p>{own}")),
        &own,
    );
}

#[test]
fn an_article_that_waits_for_a_script_is_not_passed_off_as_read() {
    let hidden = format!(
        "<div style=display:none><p>{}</div><script src=a.js></script>",
        STORY.repeat(5)
    );
    assert_eq!(
        read(&format!("<h1>Bridge</h1>{hidden}")),
        Err(NoContent::NeedsJavaScript)
    );
    check(
        &format!("<p>By our reporter.</p>{hidden}"),
        &format!("{NOTE}\n\nBy our reporter."),
    );
    check(
        "<h1>Bridge</h1><div id=app></div><script src=a.js></script>",
        &format!("{NOTE}\n\n# Bridge"),
    );
    check(
        &format!("<p>Open today.</p><div class=cookie-modal>{hidden}</div>"),
        "Open today.",
    );
}

#[test]
fn a_refresh_is_a_redirect_only_if_the_page_is_there_for_nothing_else() {
    let article = STORY.repeat(10);
    for (content, in_noscript, text, to) in [
        ("0;URL='../new'", false, &*article, Some("/new")),
        ("0.5, next", false, "", Some("/a/next")),
        ("10; url = next", false, "We have moved.", Some("/a/next")),
        ("600; url=next", false, "", Some("/a/next")),
        ("0; url=next", true, "", Some("/a/next")),
        ("0; url=next", true, STORY, None),
        ("10; url=next", false, &article, None),
        ("1800; url=/signed-out", false, STORY, None),
        ("1", false, &article, None),
        ("0; url=page#top", false, &article, None),
        ("0; url=javascript:go()", false, STORY, None),
    ] {
        let tag = format!("<meta http-equiv=REFRESH content=\"{content}\">");
        let head = if in_noscript {
            format!("<noscript>{tag}</noscript>")
        } else {
            tag
        };
        let page = download(
            "text/html",
            format!("<head>{head}</head><p>{text}").as_bytes(),
        )
        .unwrap();
        assert_eq!(
            page.redirect.as_ref().map(|url| url.path()),
            to,
            "{content}"
        );
    }
}
