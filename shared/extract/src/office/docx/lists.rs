//! The definitions of a `.docx`'s lists.

use std::collections::HashMap;
use std::rc::Rc;

use crate::office::numbering::{LEVELS, Level, List, Lists};
use crate::office::xml::Node;

pub fn read(root: Node) -> Lists {
    let (mut by_id, mut by_style) = (HashMap::new(), HashMap::new());
    for (definition, stored) in (0..).zip(root.all("abstractNum")) {
        let mut list = List {
            definition,
            ..List::default()
        };
        for stored in stored.all("lvl") {
            list.levels[depth(stored)] = Some(level(stored));
        }
        by_style.extend(stored.val("styleLink").map(|it| (it, list.clone())));
        by_id.insert(
            stored.attr("abstractNumId"),
            (list, stored.val("numStyleLink")),
        );
    }
    let mut lists = Lists::default();
    for stored in root.all("num") {
        let (Some(id), Some((own, style))) = (
            stored.number("numId"),
            by_id.get(&stored.val("abstractNumId")),
        ) else {
            continue;
        };
        let mut list = style.and_then(|it| by_style.get(it)).unwrap_or(own).clone();
        for change in stored.all("lvlOverride") {
            if let Some(stored) = change.child("lvl") {
                list.levels[depth(change)] = Some(level(stored));
            }
            list.restarts[depth(change)] = change
                .child("startOverride")
                .and_then(|it| it.number("val"));
        }
        lists.insert(id, list);
    }
    lists
}

fn depth(node: Node) -> usize {
    node.number("ilvl").unwrap_or(0).min(LEVELS - 1)
}

fn level(stored: Node) -> Rc<Level> {
    Rc::new(Level {
        start: stored
            .child("start")
            .and_then(|it| it.number("val"))
            .unwrap_or(0),
        first: match stored.val("numFmt").unwrap_or_default() {
            "none" => "",
            "bullet" => "-",
            "lowerLetter" => "a",
            "upperLetter" => "A",
            "lowerRoman" => "i",
            "upperRoman" => "I",
            "decimalZero" => "01",
            _ => "1",
        },
        pattern: stored.val("lvlText").unwrap_or_default().to_owned(),
        is_all_digits: stored.child("isLgl").is_some(),
    })
}
