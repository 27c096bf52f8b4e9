use super::read;

#[track_caller]
fn check(html: &str, title: &str, author: Option<&str>, published: Option<&str>) {
    let page = read(&format!("{html}<p>Text.")).unwrap();
    assert_eq!(
        (
            &*page.title,
            page.author.as_deref(),
            page.published.as_deref()
        ),
        (title, author, published)
    );
}

#[test]
fn from_json_ld() {
    let html = r##"<script type="application/ld+json">{"@graph": [
        {"@type": "Article", "headline": "Salt &amp; tea", "author": {"@id": "#a"},
         "datePublished": "2024-02-29T23:00:00+03:00"},
        {"@id": "#a", "name": "Ayşe Kaya"}]}</script>"##;
    check(html, "Salt & tea", Some("Ayşe Kaya"), Some("2024-02-29"));
}

#[test]
fn from_meta_tags() {
    let html = "<title>Tea | Daily</title><meta property=og:site_name content=Daily>
        <meta name=author content='Jo Park'><meta property=article:published_time content=2023-05-06>";
    check(html, "Tea", Some("Jo Park"), Some("2023-05-06"));
}

#[test]
fn from_markup() {
    for date in ["3 Şubat 2021", "Feb. 3rd, 2021", "03.02.2021"] {
        let html = format!(
            "<title>Tea - Daily</title><h1>Tea</h1><p class=byline>By Jo Park</p><time>{date}</time>"
        );
        check(&html, "Tea", Some("Jo Park"), Some("2021-02-03"));
    }
}

#[test]
fn what_is_unclear_is_not_guessed() {
    let html =
        "<script type=application/ld+json>{broken</script><meta name=date content=2023-02-30>
        <meta property=article:author content=https://example.com/jo><time>03/04/2021</time>";
    check(html, "", None, None);
}
