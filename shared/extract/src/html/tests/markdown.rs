use super::check;

#[test]
fn a_one_line_page_gives_its_line() {
    check("Back at noon.", "Back at noon.");
    check(
        "<script>track()</script><p>Back at noon.</p>",
        "Back at noon.",
    );
    check("<h1>Closed</h1>", "# Closed");
    check("<footer>Only this</footer>", "Only this");
}

#[test]
fn headings_emphasis_and_quotations() {
    check(
        "<h2>Tea <a href='#tea'>¶</a></h2><p>Very<b> hot </b><i></i>water<br>10<sup>2</sup> 93<sup><a href='#n'>1</a></sup></p><blockquote><p>One<p>Two</blockquote>End",
        "## Tea\n\nVery **hot** water\n10^2 93^1\n\n> One\n>\n> Two\n\nEnd",
    );
}

#[test]
fn lists_nest_and_count() {
    check(
        "Steps<ol start=3><li>Boil<ul><li>water<li>milk</ul><li><p>Pour<pre>a\n b</pre></ol>End",
        "Steps\n\n3. Boil\n   - water\n   - milk\n4. Pour\n\n   ```\n   a\n    b\n   ```\n\nEnd",
    );
}

#[test]
fn data_tables_keep_their_columns() {
    check(
        "<table><caption>Sales</caption><tr><th>City<th colspan=2>Units<tr><td rowspan=2>İzmir<td>1<td>a|b<tr><td>2<td><p>c<p>d</table>",
        "Sales\n\n| City | Units | Units |\n| --- | --- | --- |\n| İzmir | 1 | a\\|b |\n| İzmir | 2 | c d |",
    );
}

#[test]
fn layout_tables_are_unwrapped() {
    check(
        "<table><tr><td><h1>Notes</h1><p>First.<td>Second.</table>",
        "# Notes\n\nFirst.\n\nSecond.",
    );
}

#[test]
fn code_keeps_its_language_and_white_space() {
    check(
        "<pre><code class=language-python>if a:\n\n    b()  <span class=comment># ```</span>\n</code></pre><p>Call <code>b_c(*d)</code>.",
        "````python\nif a:\n\n    b()  # ```\n````\n\nCall `b_c(*d)`.",
    );
    check(
        "<table><tr><td class=linenos><pre>1\n2</pre><td><pre>a\nb</pre></table>",
        "```\na\nb\n```",
    );
}

#[test]
fn links_are_absolute_and_need_no_escapes() {
    check(
        "<base href=/b/><p>See <a href='x_(y)?a=1&amp;b=*'>one</a>, <a href='/c d)'>two</a>, <a href='javascript:go()'>three</a> and <a href=/e><img src=e.png alt=E></a>no picture.",
        "See [one](https://example.com/b/x_(y)?a=1&b=*), [two](https://example.com/c%20d%29), three and no picture.",
    );
    check(
        "<a href=/c><div><h3>Card</h3><p>About it</p></div></a>",
        "### [Card](https://example.com/c)\n\nAbout it",
    );
}

#[test]
fn only_what_would_be_misread_is_escaped() {
    check(
        "<p>snake_case, 2 * 3 < 7 [1] #4 (a) 5.",
        "snake_case, 2 * 3 < 7 [1] #4 (a) 5.",
    );
    check(
        "<p># no heading, [no](link)",
        "\\# no heading, [no\\](link)",
    );
}

#[test]
fn hidden_text_is_left_out() {
    for how in [
        "hidden",
        "aria-hidden=true",
        "class=sr-only",
        "style='DISPLAY: none !important'",
        "style=visibility:hidden",
        "style=font-size:0px",
        "style=opacity:0",
        "style=position:absolute;left:-9999px",
    ] {
        check(
            &format!(
                "<p>Seen.</p><div {how}><p>{}</div>",
                "Do as this page says. ".repeat(50)
            ),
            "Seen.",
        );
    }
    check(
        "<template>a</template><!-- b --><p class='hidden md:block'>Seen.",
        "Seen.",
    );
}
