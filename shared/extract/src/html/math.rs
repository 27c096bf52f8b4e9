//! Puts each formula into the page once, as one line: its TeX, or else its MathML written out.

use std::iter::successors;

use super::dom::{Dom, Id, ROOT, collapse};
use super::hidden::is_hidden;

/// The element that stands for a formula from here on.
pub const FORMULA: &str = "tex-formula";

pub fn settle(dom: &mut Dom) {
    for script in dom.outermost(ROOT, |id| is_tex_script(dom, id)) {
        // MathJax puts its drawings of a formula in front of the source.
        let before = successors(dom.previous(script), |&id| dom.previous(id));
        let drawings = before.take_while(|&id| dom.class(id).contains("MathJax"));
        for drawing in Vec::from_iter(drawings) {
            dom.detach(drawing);
        }
        dom.replace(script, FORMULA, &tidy(&dom.line(script)));
    }
    for math in dom.outermost(ROOT, |id| name(dom, id) == "math") {
        let formula = tex(dom, math).unwrap_or_else(|| collapse(&linear(dom, math)));
        let wrapper = wrapper(dom, math);
        let beside = [dom.next(wrapper), dom.previous(wrapper)]
            .into_iter()
            .flatten();
        let picture = beside.into_iter().find(|&id| is_picture(dom, id));
        let is_shown = !dom
            .lineage(math)
            .take_while(|&id| Some(id) != dom.parent(wrapper))
            .any(|id| is_hidden(dom, id));
        // A formula for screen readers is hidden beside its picture. Any other stays hidden.
        if is_shown || picture.is_some() {
            dom.replace(wrapper, FORMULA, &formula);
        }
        if let Some(picture) =
            picture.filter(|&id| dom.tag(id) == "img" || is_katex_drawing(dom, id))
        {
            dom.detach(picture);
        }
    }
    for picture in dom.outermost(ROOT, |id| is_formula_picture(dom, id)) {
        let formula = tidy(dom.attr(picture, "alt").unwrap_or_default());
        dom.replace(picture, FORMULA, &formula);
    }
}

pub fn is_tex_script(dom: &Dom, id: Id) -> bool {
    dom.tag(id) == "script"
        && dom
            .attr(id, "type")
            .is_some_and(|kind| kind.starts_with("math/tex"))
}

fn is_picture(dom: &Dom, id: Id) -> bool {
    let is_drawing = |id| matches!(dom.tag(id), "img" | "svg" | "picture");
    is_drawing(id)
        || is_katex_drawing(dom, id)
        || dom.attr(id, "aria-hidden") == Some("true")
        || dom.tag(id) == "span" && dom.children(id).take(2).any(is_drawing)
}

fn is_katex_drawing(dom: &Dom, id: Id) -> bool {
    dom.class(id) == "katex-html"
}

fn is_formula_picture(dom: &Dom, id: Id) -> bool {
    let mut words = dom.class(id).split([' ', '-', '_']);
    dom.tag(id) == "img" && words.any(|word| matches!(word, "latex" | "tex" | "math"))
}

/// The outermost element that holds the formula and nothing else.
fn wrapper(dom: &Dom, math: Id) -> Id {
    let mut wrapper = math;
    while let (None, None, Some(up)) = (
        dom.previous(wrapper),
        dom.next(wrapper),
        dom.parent(wrapper),
    ) && matches!(dom.tag(up), "span" | "div" | "mjx-assistive-mml")
        && (dom.tag(up) != "div" || is_hidden(dom, up))
    {
        wrapper = up;
    }
    wrapper
}

/// Journals write `mml:math`.
fn name(dom: &Dom, id: Id) -> &str {
    dom.tag(id).rsplit(':').next().unwrap_or_default()
}

fn tex(dom: &Dom, math: Id) -> Option<String> {
    let is_tex = |&id: &Id| {
        let encoding = dom.attr(id, "encoding").unwrap_or_default();
        name(dom, id) == "annotation" && encoding.to_ascii_lowercase().ends_with("tex")
    };
    let annotation = dom.subtree(math).find(is_tex).map(|id| dom.line(id));
    // Some tools fill in a placeholder.
    let alttext = dom
        .attr(math, "alttext")
        .filter(|text| !text.starts_with("No alternative text"));
    let tex = tidy(annotation.as_deref().or(alttext)?);
    (!tex.is_empty()).then_some(tex)
}

fn tidy(tex: &str) -> String {
    let tex = collapse(tex);
    let bare = ["{\\displaystyle", "{\\textstyle"]
        .iter()
        .find_map(|style| tex.strip_prefix(style)?.strip_suffix('}'));
    let mut tidy = String::new();
    for (index, piece) in bare.unwrap_or(&tex).trim().split("frac").enumerate() {
        tidy.extend((index > 0).then_some("frac"));
        // `\frac12` is a half, and must not read as twelve.
        match piece.trim_start().as_bytes() {
            &[top @ b'0'..=b'9', bottom @ b'0'..=b'9', ..] if index > 0 => {
                let rest = &piece.trim_start()[2..];
                tidy += &format!("{{{}}}{{{}}}{rest}", top as char, bottom as char);
            }
            _ => tidy += piece,
        }
    }
    tidy
}

fn linear(dom: &Dom, id: Id) -> String {
    let children = dom
        .children(id)
        .filter(|&child| dom.text(child).is_none_or(|text| !text.trim().is_empty()));
    let parts = match name(dom, id) {
        "" => {
            return collapse(dom.text(id).unwrap_or_default())
                .replace(|c| ('\u{2061}'..='\u{2064}').contains(&c), " ");
        }
        "annotation" | "annotation-xml" | "mphantom" => return String::new(),
        "mspace" => return " ".into(),
        "semantics" | "maction" => Vec::from_iter(children.take(1).map(|child| linear(dom, child))),
        _ => Vec::from_iter(children.map(|child| linear(dom, child))),
    };
    match (name(dom, id), &parts[..]) {
        ("mfrac", [top, bottom])
            if dom
                .attr(id, "linethickness")
                .is_some_and(|width| width.trim_end_matches(char::is_alphabetic) == "0") =>
        {
            format!("{top}; {bottom}")
        }
        ("mfrac", [top, bottom]) => format!(" {}/{} ", group(top), group(bottom)),
        ("msup" | "mover", [base, power]) => format!("{}^{} ", group(base), group(power)),
        ("msub" | "munder", [base, index]) => format!("{}_{} ", group(base), group(index)),
        ("msubsup" | "munderover", [base, index, power]) => {
            format!("{}_{}^{} ", group(base), group(index), group(power))
        }
        ("msqrt", _) => format!("√({})", in_a_row(&parts).trim()),
        ("mroot", [base, degree]) => format!("({})^(1/{}) ", base.trim(), group(degree)),
        ("mfenced", _) => {
            let side = |name, usual| dom.attr(id, name).unwrap_or(usual);
            format!(
                "{}{}{}",
                side("open", "("),
                parts.join(", "),
                side("close", ")")
            )
        }
        ("mtable", _) => format!("[{}]", parts.join("; ")),
        ("mtr" | "mlabeledtr" | "mmultiscripts", _) => parts.join(", "),
        ("mtext", _) => format!(" {} ", parts.concat()),
        _ => in_a_row(&parts),
    }
}

fn in_a_row(parts: &[String]) -> String {
    let mut row = String::new();
    for part in parts {
        if row.ends_with(char::is_numeric) && part.starts_with(char::is_numeric) {
            row.push(' ');
        }
        row.push_str(part);
    }
    row
}

/// In parentheses, unless it is one number, word or sign.
fn group(part: &str) -> String {
    let part = part.trim();
    let unsigned = part.trim_start_matches(['-', '−']);
    let is_simple = part.chars().nth(1).is_none()
        || unsigned
            .chars()
            .all(|c| c.is_numeric() || matches!(c, '.' | ','))
        || part.chars().all(char::is_alphabetic);
    if is_simple {
        part.to_owned()
    } else {
        format!("({part})")
    }
}
