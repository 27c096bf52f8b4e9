//! One page of each kind, in the markup of common software. Whatever says `JUNK` must go.

use super::read_at;

/// A paragraph that can be told from the others.
fn prose(name: &str) -> String {
    format!(
        "<p>{name} {}</p>",
        "is brewed slowly, and then it is poured into small glasses. ".repeat(3)
    )
}

fn each(names: &[&str], item: impl Fn(&str) -> String) -> String {
    names.iter().map(|name| item(name)).collect()
}

const NAMES: [&str; 4] = ["Assam", "Ceylon", "Rize", "Sencha"];

#[track_caller]
fn check(head: &str, body: &str, wanted: &[&str]) {
    let html = format!(
        "<head>{head}</head><body><header><a href=/>JUNK</a><nav><a href=/a>JUNK</a></nav></header>{body}
        <div class=cookie-banner>{0}</div><footer>{0}</footer>",
        prose("JUNK")
    );
    let markdown = read_at("https://example.com/page", &html).unwrap().markdown;
    assert!(!markdown.contains("JUNK"), "{markdown}");
    for text in NAMES.iter().chain(wanted) {
        assert!(markdown.contains(text), "no {text} in:\n{markdown}");
    }
}

const ARTICLE: &str = r#"<script type=application/ld+json>{"@type":"Article"}</script>"#;

#[test]
fn an_article_loses_its_comments_and_teasers() {
    let body = format!(
        "<div class=sidebar-layout><article><p class=byline>JUNK</p><div class=part>{}</div><div class=ad>JUNK</div>
        <div class=part>{}<ul><li><a href=/x>JUNK story</a><li><a href=/y>JUNK story</a></ul></div></article>
        <div id=comments>{}</div><aside>{}</aside></div>",
        each(&NAMES[..2], prose), each(&NAMES[2..], prose), prose("JUNK").repeat(20), prose("JUNK")
    );
    check(ARTICLE, &body, &[]);
    check("", &body, &[]);
}

#[test]
fn a_phpbb_thread_keeps_every_post() {
    let posts = each(&NAMES, |name| {
        format!(
        "<div class='post has-profile'><dl class=postprofile><dd>JUNK posts</dl><div class=postbody>
        <ul class=post-buttons><li><a href=/q>JUNK</a></ul><p class=author>by {name}Fan</p>
        <div class=content>{}</div><div class=signature>JUNK</div></div></div>",
        if name == "Assam" { prose(name).repeat(20) } else { format!("{name}, thanks!") }
    )
    });
    check(
        "",
        &format!("<div id=page-body><h2>Which tea?</h2>{posts}</div>"),
        &["RizeFan", "Sencha, thanks!"],
    );
}

#[test]
fn a_xenforo_thread_keeps_every_post() {
    let posts = each(&NAMES, |name| {
        format!(
        "<article class='message message--post'><div class=message-userExtras>JUNK</div><div class=message-main>
        <article class=message-body><div class=bbWrapper>{}</div></article><footer>JUNK</footer></div></article>",
        prose(name)
    )
    });
    check(
        "",
        &format!(
            "<div class='p-body-main p-body-main--withSidebar'>{posts}<div class=p-body-sidebar>JUNK</div></div>"
        ),
        &[],
    );
}

#[test]
fn a_discourse_thread_is_read_from_noscript() {
    let posts = each(&NAMES, |name| {
        format!(
            "<div class='topic-body crawler-post'><div class=post>{}</div></div>",
            prose(name)
        )
    });
    check(
        "<script src=a.js></script>",
        &format!("<noscript><div id=main-outlet>{posts}</div></noscript>"),
        &[],
    );
}

#[test]
fn a_question_keeps_its_answers() {
    let answers = each(&NAMES[1..], |name| {
        format!(
            "<div class=answer><div class=votecell>JUNK</div><div class=s-prose>{}</div><div class=js-post-menu>JUNK</div></div>",
            prose(name)
        )
    });
    let body = format!(
        "<div itemtype=https://schema.org/QAPage><div class=question>{}</div><div id=answers>{answers}</div><div id=sidebar>{}</div></div>",
        prose("Assam").repeat(15),
        prose("JUNK")
    );
    check("", &body, &[]);
}

#[test]
fn a_page_of_only_comments_keeps_them() {
    let comments = each(&NAMES, |name| {
        format!("<div class=comment>{}</div>", prose(name))
    });
    check("", &format!("<h1>Which tea?</h1>{comments}"), &[]);
}

#[test]
fn a_product_keeps_its_price_description_and_specifications() {
    let body = format!(
        "<main><div class='product type-product'><div class=summary><h1>Sampler</h1><p class=price>₺240</p>
        <form class=cart><button>JUNK</button></form></div><div role=tabpanel>{}</div>
        <div role=tabpanel style=display:none><table><tr><th>Weight<td>400 g</table></div>
        <div><h2>You may also like</h2><a href=/q>JUNK in a tin of 100 g</a></div>
        <section class='related products'><a href=/p>JUNK</a></section></div></main>",
        each(&NAMES, prose)
    );
    check(
        "<meta property=og:type content=product>",
        &body,
        &["₺240", "| Weight | 400 g |"],
    );
}

#[test]
fn a_collection_keeps_its_items() {
    let items = each(&NAMES, |name| {
        format!(
            "<li class=grid__item><h3><a href=/{name}>{name}</a></h3><span class=price>$9</span>"
        )
    });
    let body = format!(
        "<main><h1>Teas</h1>{}<div class=facets>JUNK</div><ul>{items}</ul></main>",
        prose("Each")
    );
    check(
        "",
        &body,
        &["[Rize](https://example.com/Rize)", "$9", "Each"],
    );
}

#[test]
fn a_news_index_keeps_its_stories() {
    let items = each(&NAMES, |name| {
        format!(
            "<article><h2><a href=/{name}>On {name}</a></h2><div class=entry-content>{}</div></article>",
            prose(name)
        )
    });
    for head in ["", ARTICLE] {
        check(
            head,
            &format!("<div>{items}<div class=pagination>JUNK</div></div>"),
            &["[On Rize]", "[On Assam]"],
        );
    }
}

#[test]
fn documentation_keeps_every_section() {
    let sections = each(&NAMES, |name| {
        format!(
            "<section id=share-{name}><h2>{name}</h2>{}<div class=highlight-python><div class=highlight><pre>brew()</pre></div></div></section>",
            prose("It")
        )
    });
    let body =
        format!("<div class=body role=main>{sections}</div><div class=sphinxsidebar>JUNK</div>");
    check("", &body, &["```python\nbrew()\n```"]);
}

#[test]
fn a_wiki_page_keeps_its_infobox() {
    let sections = each(&NAMES, |name| {
        format!(
            "<h2>{name}<span class=mw-editsection>JUNK</span></h2>{}",
            prose("It")
        )
    });
    let body = format!(
        "<main><div class=mw-parser-output><table class=infobox><tr><th>Origin<td>China</table>
        <div id=toc>JUNK</div>{sections}<div class=navbox>JUNK</div></div></main>"
    );
    check(ARTICLE, &body, &["| Origin | China |"]);
}

#[test]
fn a_landing_page_keeps_every_section_even_if_called_an_article() {
    let sections = each(&NAMES, |name| {
        format!(
            "<section class={name}><div class=builder-widget><h2>{name}</h2></div><div class=builder-widget>{}</div></section>",
            prose("It").repeat(if name == "Rize" { 4 } else { 1 })
        )
    });
    let body = format!(
        "<div><h1>We cater</h1>{sections}<button aria-expanded=false>Do you deliver?</button><p>Yes.</div>"
    );
    for head in ["", ARTICLE] {
        check(head, &body, &["We cater", "Do you deliver?"]);
    }
}

#[test]
fn answers_are_content_even_when_marked_up_as_comments() {
    let question = "My car charges slowly in winter, and I would like to know why. ".repeat(8);
    let answer =
        "<div class=comment><p>A cold battery takes less current, so warm it on the way.</p></div>";
    let page = |heading: &str| {
        let html = format!(
            "<main><h1>Slow charging</h1><p>{question}</p><div id=comments><h2>{heading}</h2>{}</div></main>",
            answer.repeat(3)
        );
        super::read(&html).unwrap().markdown
    };
    assert!(
        page("3 cevap").contains("cold battery") && !page("3 comments").contains("cold battery")
    );
}
