//! A template's header or footer, made to speak of the new document.

use moratus_markdown::Warnings;
use moratus_markdown::model::Cover;
use moratus_writer_template::{Element, Titles, renewed};

use crate::design::Design;

/// In characters. A shorter sample title could stand in any text.
const LEAST_TITLE: usize = 5;

pub fn text_run(text: &str, format: Option<&Element>) -> Element {
    let mut words = Element::new("w:t", &[("xml:space", "preserve")]);
    words.set_text(text);
    Element::new("w:r", &[]).with(format.cloned()).with([words])
}

/// `spare` is an empty paragraph, for a `line` that finds no text to replace.
pub fn reworded(
    root: &Element,
    line: Option<&str>,
    spare: Element,
    design: &Design,
    warnings: &mut Warnings,
) -> Element {
    let (mut root, title) = (root.clone(), &design.document.title);
    let place = if root.name == "w:hdr" {
        "header"
    } else {
        "footer"
    };
    let sample = design.catalogue.as_ref().and_then(|it| it.sample_title());
    let sample = sample.filter(|it| it.chars().count() >= LEAST_TITLE);
    let titles = sample.as_deref().map(|old| Titles { old, new: title });
    root.change_all("w:p", &mut |paragraph| {
        if line.is_none() {
            let titles = titles.filter(|it| it.fit(&paragraph.text()));
            change_stretches(paragraph, |text| renewed(text, titles, place, warnings));
        }
        paragraph.replace_children(|child| filled(child, design));
    });
    let Some(line) = line else { return root };
    let mut left = Some(line);
    replace_all(&mut root, &mut left);
    if let Some(line) = left {
        // An empty line that is there already keeps its rule and its place.
        let is_empty =
            |it: &&mut Element| it.name == "w:p" && it.elements().all(|it| it.name == "w:pPr");
        let stands_right = has_picture_at_left(&root);
        let empty = root
            .elements_mut()
            .rfind(is_empty)
            .filter(|_| !stands_right);
        match empty {
            None if stands_right => {
                root = root.with([at_right(spare).with([text_run(line, None)])])
            }
            Some(empty) => *empty = std::mem::take(empty).with([text_run(line, None)]),
            None => root = root.with([spare.with([text_run(line, None)])]),
        }
    }
    root
}

/// A banner counts too, since its logo is mostly there.
fn has_picture_at_left(root: &Element) -> bool {
    const QUARTER_PAGE_IN_EMU: f64 = 1_900_000.0;
    let places = root.all("wp:positionH").into_iter();
    let mut places = places
        .filter_map(|it| it.elements().next())
        .map(|it| it.content().trim());
    places.any(|it| {
        it == "left"
            || it
                .parse()
                .is_ok_and(|offset: f64| offset < QUARTER_PAGE_IN_EMU)
    }) || !root.all("wp:inline").is_empty()
}

pub fn at_right(mut paragraph: Element) -> Element {
    paragraph.change_all("w:pPr", &mut |it| {
        *it = std::mem::take(it).with([Element::new("w:jc", &[("w:val", "right")])])
    });
    paragraph
}

/// Changes each stretch of typed words between tabs and fields. One that changes gets the look of its first run.
fn change_stretches(paragraph: &mut Element, mut change: impl FnMut(&str) -> String) {
    let is_typed = |it: &Element| it.name == "w:r" && it.child("w:t").is_some();
    let mut children = Vec::from_iter(
        paragraph
            .elements_mut()
            .filter(|it| it.name == "w:fldSimple" || it.name == "w:r"),
    );
    for runs in children.split_mut(|it| !is_typed(it)) {
        let text = String::from_iter(runs.iter().map(|it| it.text()));
        let mut new = change(&text);
        if new != text {
            for run in runs {
                **run = text_run(&std::mem::take(&mut new), run.child("w:rPr"));
            }
        }
    }
}

/// A field about the document becomes its value, since no property or style here could feed it.
fn filled(field: Element, design: &Design) -> Vec<Element> {
    let Some(instruction) = field.get("w:instr").filter(|_| field.name == "w:fldSimple") else {
        return vec![field];
    };
    let (document, instruction) = (design.document, instruction.to_lowercase());
    let cover = |line: fn(&Cover) -> &String| {
        document
            .cover
            .as_ref()
            .map(line)
            .cloned()
            .unwrap_or_default()
    };
    let says = |words: &[&str]| words.iter().any(|it| instruction.contains(it));
    let value = match () {
        () if is_number(&field) => return vec![field],
        // Word fills this in on each page. What it last showed is the sample's heading.
        () if instruction.starts_with("styleref") && names_heading(&instruction) => {
            let run = text_run("", field.child("w:r/w:rPr"));
            return vec![
                Element {
                    children: Vec::new(),
                    ..field
                }
                .with([run]),
            ];
        }
        () if says(&["subtitle", "subject", "untertitel"]) => cover(|it| &it.subtitle),
        () if says(&["author"]) => cover(|it| &it.author),
        () if says(&["date", "datum", "tarih"]) || instruction.starts_with("time") => {
            Some(cover(|it| &it.date))
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| document.language.date(&document.created))
        }
        () => document.title.clone(),
    };
    vec![text_run(&value, field.child("w:r/w:rPr"))]
}

/// A heading's style ends in its level in every language, and may be named by that alone.
fn names_heading(instruction: &str) -> bool {
    let style = instruction.split('\\').next().unwrap_or_default();
    style
        .trim_end_matches([' ', '"'])
        .ends_with(char::is_numeric)
}

pub fn is_number(element: &Element) -> bool {
    let name = element
        .get("w:instr")
        .and_then(|it| it.split_whitespace().next());
    name.is_some_and(|name| {
        ["PAGE", "NUMPAGES", "SECTIONPAGES", "SECTION"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(name))
    })
}

/// The line goes to the first paragraph that had words.
fn replace_all(parent: &mut Element, line: &mut Option<&str>) {
    if parent.name == "w:p" {
        replace_words(parent, line);
    }
    // Each is the same drawing, for another reader.
    let (is_choice, before) = (parent.name == "mc:AlternateContent", *line);
    for child in parent.elements_mut() {
        *line = if is_choice { before } else { *line };
        replace_all(child, line);
    }
}

/// Its pictures and tabs stay, and the page's number with the words that are part of it.
fn replace_words(paragraph: &mut Element, line: &mut Option<&str>) {
    let children = Vec::from_iter(paragraph.elements());
    if paragraph.text().trim().is_empty() && paragraph.child("w:fldSimple").is_none() {
        return;
    }
    let is_short =
        |it: &Element| it.child("w:t").is_some() && it.text().trim().chars().count() <= 6;
    let numbers = children
        .iter()
        .position(|it| is_number(it))
        .zip(children.iter().rposition(|it| is_number(it)));
    let kept = numbers.map_or(0..0, |(first, last)| {
        let has_word = first > 0
            && is_short(children[first - 1])
            && children[..first - 1]
                .last()
                .is_none_or(|it| it.text().trim().is_empty());
        first - usize::from(has_word)..last + 1
    });
    let is_beside_number =
        numbers.is_some() && !paragraph.text().contains('\t') && paragraph.all("w:ptab").is_empty();
    let mut index = 0;
    paragraph.replace_children(|child| {
        index += 1;
        let is_words = child.child("w:t").is_some() || child.name == "w:fldSimple";
        if kept.contains(&(index - 1)) || !(is_words || child.child("w:br").is_some()) {
            return Some(child);
        }
        let line = line.take_if(|_| child.text().contains(char::is_alphanumeric))?;
        let text = match (is_beside_number, index <= kept.start) {
            (false, _) => line.to_owned(),
            (true, true) => format!("{line}  ·  "),
            (true, false) => format!("  ·  {line}"),
        };
        Some(text_run(
            &text,
            child.child("w:rPr").or(child.child("w:r/w:rPr")),
        ))
    });
}
