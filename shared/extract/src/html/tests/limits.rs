use super::{NoContent, read};

#[test]
fn a_page_without_text_is_empty() {
    for html in ["", "<title>A</title><img src=a.png>"] {
        assert_eq!(read(html), Err(NoContent::Empty), "{html}");
    }
}

#[test]
fn an_application_shell_needs_javascript() {
    for body in [
        "<div id=root></div>",
        "<div id=root>Loading…</div>",
        "<noscript>You need to enable JavaScript to run this app.</noscript><div id=root></div>",
        "<nav><a href=/>Home</a></nav><div id=root></div><footer>All rights reserved.</footer>",
        "<div id=root></div><div class=cookie-notice>We use cookies to count visits and to remember choices.</div>",
    ] {
        let html = format!("<body>{body}<script src=app.js></script>");
        assert_eq!(read(&html), Err(NoContent::NeedsJavaScript), "{body}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    for tag in [
        "<div>",
        "<b>",
        "<b><i>",
        "<ul><li>",
        "<table><tr><td>",
        "<x-y>",
        "<svg>",
        "<template>",
        "<a><div>",
        "<div hidden>",
    ] {
        assert_eq!(
            read(&format!("{}text", tag.repeat(100_000))),
            Err(NoContent::TooDeep),
            "{tag}"
        );
    }
    let distinct: String = (0..100_000).map(|n| format!("<font size={n}>a")).collect();
    assert_eq!(read(&distinct), Err(NoContent::TooDeep));
}

#[test]
fn the_deepest_page_allowed_fits_a_small_stack() {
    assert_eq!(
        read(&format!("{}text", "<x-y>".repeat(390)))
            .unwrap()
            .markdown,
        "text"
    );
}

#[test]
fn thousands_of_unclosed_tags_still_read() {
    for open in ["<div>", "<font size=2>", "<p><b>", "<div><span>"] {
        let html: String = (0..3000)
            .map(|n| format!("{open}Line {n} of the log. "))
            .collect();
        let markdown = read(&html).unwrap().markdown;
        assert_eq!(markdown.matches("of the log").count(), 3000, "{open}");
    }
}
