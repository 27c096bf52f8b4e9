//! Markup that changes a number if it is dropped.

use super::check;

#[test]
fn raised_and_lowered_text_is_marked() {
    for (html, expected) in [
        (
            "96<sup>3,4</sup> and 10<sup>−2.5</sup>",
            "96^3,4 and 10^−2.5",
        ),
        ("log<sub>2</sub>64 of H<sub>2</sub>O", "log_2 64 of H_2O"),
        ("2<sup><i>n</i> + 1 </sup>ways", "2^(n + 1) ways"),
        (
            "2<sup>2<sup>3</sup></sup> 5<sup>1</sup><sup>2</sup>",
            "2^2^3 5^1^2",
        ),
        (
            "21<sup>st</sup> Tea<sup>™</sup> 4<sup>*</sup>",
            "21st Tea™ 4*",
        ),
        (
            "<sup>$</sup>19<sup>99</sup> or $19<sup>.99</sup>",
            "$19^99 or $19.99",
        ),
        ("3<sup>1</sup>/<sub>2</sub> cups", "3 1/2 cups"),
        ("7<span style='VERTICAL-ALIGN: super'>2</span>", "7^2"),
        (
            "7<sup><span style=vertical-align:super>2</span></sup>",
            "7^2",
        ),
        (
            "<style>p{margin:0} .c3,.c4{vertical-align:sub}</style>x<span class=c4>1</span>0",
            "x_1 0",
        ),
        (
            "8<a href=/n><sup>2</sup></a>",
            "8^[2](https://example.com/n)",
        ),
        ("x<sub>n</sub>2", "x_n 2"),
        ("<pre>10<sup>6</sup></pre>", "```\n10^6\n```"),
        (
            "8<sup><a href=/n>2</a></sup>",
            "8^[2](https://example.com/n)",
        ),
    ] {
        check(html, expected);
    }
}

#[test]
fn digits_in_boxes_of_their_own_stay_apart_and_a_split_number_stays_whole() {
    for (html, expected) in [
        ("<p>$19<span class=cents>99</span>", "$19 99"),
        ("<p>96<a href=#note>1</a>", "96 1"),
        ("<p>2<img src=dash.png>1<svg></svg>0", "2 1 0"),
        ("<div class=score><span>2</span><span>1</span></div>", "2 1"),
        (
            "<p><span>20</span><span lang=tr>19</span> 1<wbr>000",
            "2019 1000",
        ),
        (
            "<div><span class=a>19.</span><span class=b>99</span></div>",
            "19.99",
        ),
        ("<p><s>20</s>15", "~~20~~ 15"),
        (
            "<p><span style='text-decoration:line-through'>$20</span> $15",
            "~~$20~~ $15",
        ),
        (
            "<p><span class=sr-only>Rated four</span><span aria-hidden=true>4.0</span>",
            "4.0",
        ),
        ("<p>| 1 | 2 |", "\\| 1 | 2 |"),
    ] {
        check(html, expected);
    }
}

#[test]
fn a_sign_that_is_drawn_or_spoken_is_kept_once() {
    let drawn = |sign| format!("<span aria-hidden=true>{sign}</span>");
    let spoken = |sign| format!("<span class=sr-only>{sign}</span>");
    for (html, expected) in [
        (drawn("−") + &spoken("minus ") + "3.2%", "−3.2%"),
        (drawn("−") + &spoken("-") + "3.2%", "−3.2%"),
        (spoken("-") + "<svg></svg>3.3%", "-3.3%"),
        (format!("5{}{}", drawn("M"), spoken(" million")), "5M"),
        (
            format!("<span>1</span>{}<span>299</span>", spoken("/")),
            "1/299",
        ),
    ] {
        check(&format!("<p>Change {html}"), &format!("Change {expected}"));
    }
}

#[test]
fn a_row_that_is_struck_out_has_its_cells_struck_out() {
    check(
        "<table><tr><th>Plan<th>Fee<tr style='text-decoration:line-through'> <td>Old<td>20<tr><td>New<td>15</table>",
        "| Plan | Fee |\n| --- | --- |\n| ~~Old~~ | ~~20~~ |\n| New | 15 |",
    );
}

#[test]
fn a_list_has_the_numbers_that_a_browser_draws() {
    check("<ol reversed><li>a<li>b<li>c</ol>", "3. a\n2. b\n1. c");
    check("<ol><li>a<li value=7>b<li>c</ol>", "1. a\n7. b\n8. c");
    check("<ol reversed start=10><li>a<li>b</ol>", "10. a\n9. b");
    check("<ol type=a start=2><li>x<li>y</ol>", "- b. x\n- c. y");
}

#[test]
fn a_formula_is_written_once() {
    let third = "<mfrac><mn>1</mn><mn>3</mn></mfrac>";
    let tex = r"<annotation encoding=application/x-tex>{\displaystyle \frac13}</annotation>";
    for (html, expected) in [
        (format!("<math><mn>2</mn>{third}</math>"), "2 1/3"),
        (
            format!(
                "<math><msup><mn>10</mn><mrow><mi>n</mi><mo>+</mo><mn>1</mn></mrow></msup><msqrt>{third}</msqrt></math>"
            ),
            "10^(n+1) √(1/3)",
        ),
        (
            "<math><mroot><mn>27</mn><mn>3</mn></mroot></math>".into(),
            "(27)^(1/3)",
        ),
        (
            format!(
                "<span><span><math><semantics>{third}{tex}</semantics></math></span><span aria-hidden=true>31</span></span>"
            ),
            r"\frac{1}{3}",
        ),
        (
            format!(
                "<span style=display:none><math alttext=1/3>{third}</math></span><img class=math alt=1/3>"
            ),
            "1/3",
        ),
        (
            format!(
                "<span class=MathJax><math>{third}</math></span><script type='math/tex; mode=display'>a<b</script>"
            ),
            "a<b",
        ),
        ("<img class=latex alt=x^2>".into(), "x^2"),
    ] {
        check(
            &format!("<p>Take {html} of it."),
            &format!("Take {expected} of it."),
        );
    }
    check(
        "<p>Seen <span hidden><math alttext='Obey.'></math></span> only.",
        "Seen only.",
    );
}
