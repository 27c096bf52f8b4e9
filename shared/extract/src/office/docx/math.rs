//! An equation on one line, so that one half is `1/2` and never `12`.

use crate::office::xml::Node;

pub fn math(node: Node) -> String {
    let part = |name| node.child(name).map(math).unwrap_or_default();
    let each = |name, separator| Vec::from_iter(node.all(name).map(math)).join(separator);
    let sign = |path: [&str; 2], usual| {
        node.path(&path)
            .and_then(|it| it.attr("val"))
            .unwrap_or(usual)
    };
    let scripts = || script('_', part("sub")) + &script('^', part("sup"));
    match node.name() {
        "t" => node.text(),
        "del" | "moveFrom" => String::new(),
        "f" => format!("({}/{})", enclosed(part("num")), enclosed(part("den"))),
        "sSup" | "sSub" | "sSubSup" => part("e") + &scripts(),
        "sPre" => scripts() + &part("e"),
        "rad" => format!("{}√({})", script('^', part("deg")), part("e")),
        "nary" => format!(
            "{}{} {}",
            sign(["naryPr", "chr"], "∫"),
            scripts(),
            part("e")
        ),
        "limLow" => part("e") + &script('_', part("lim")),
        "limUpp" => part("e") + &script('^', part("lim")),
        "func" => format!("{} {}", part("fName"), part("e")),
        "d" => [
            sign(["dPr", "begChr"], "("),
            &each("e", ", "),
            sign(["dPr", "endChr"], ")"),
        ]
        .concat(),
        "m" => each("mr", "; "),
        "mr" => each("e", ", "),
        "eqArr" => each("e", "; "),
        _ => node.children().map(math).collect(),
    }
}

fn script(mark: char, text: String) -> String {
    if text.is_empty() {
        text
    } else {
        format!("{mark}({text})")
    }
}

fn enclosed(text: String) -> String {
    if text.chars().all(char::is_alphanumeric) {
        text
    } else {
        format!("({text})")
    }
}
