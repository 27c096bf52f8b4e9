//! Word's fields. Those that look only at the document stay, each as one `w:fldSimple`.

use crate::Element;

/// A writer fills in those that are about the document's title, author or date.
const KEPT: &[&str] = &[
    "PAGE",
    "NUMPAGES",
    "SECTIONPAGES",
    "SECTION",
    "STYLEREF",
    "TITLE",
    "SUBJECT",
    "AUTHOR",
    "DATE",
    "TIME",
    "CREATEDATE",
    "SAVEDATE",
    "PRINTDATE",
];
/// What these last showed is part of the letterhead. What any other did tells of files and people.
const SHOWN: &[&str] = &["HYPERLINK", "INCLUDEPICTURE", "QUOTE", "MACROBUTTON"];
/// The end of the path of a property that a content control is bound to, and the field for it.
const PROPERTIES: [(&str, &str); 4] = [
    ("title[1]", "TITLE"),
    ("subject[1]", "SUBJECT"),
    ("creator[1]", "AUTHOR"),
    ("PublishDate[1]", "DATE"),
];

#[derive(Default)]
struct Field {
    instruction: String,
    /// `None` while the instruction is read.
    result: Option<Vec<Element>>,
    has_inner: bool,
}

/// Afterwards each run holds one thing.
pub fn simplify(paragraph: &mut Element) {
    let mut open: Vec<Field> = Vec::new();
    paragraph.replace_children(|child| {
        let mut done = Vec::new();
        for piece in split(child) {
            let finished = match (
                piece
                    .child("w:fldChar")
                    .and_then(|it| it.get("w:fldCharType")),
                piece.child("w:instrText"),
            ) {
                (Some("begin"), _) => {
                    open.last_mut()
                        .into_iter()
                        .for_each(|it| it.has_inner = true);
                    open.push(Field::default());
                    continue;
                }
                (Some("separate"), _) => {
                    open.last_mut()
                        .into_iter()
                        .for_each(|it| it.result = Some(Vec::new()));
                    continue;
                }
                (Some(_), _) => open.pop().map(finish).unwrap_or_default(),
                (None, Some(instruction)) => {
                    open.last_mut()
                        .into_iter()
                        .for_each(|it| it.instruction += instruction.content());
                    continue;
                }
                _ if piece.name == "w:fldSimple" => finish(Field {
                    instruction: piece.get("w:instr").unwrap_or_default().to_owned(),
                    result: Some(piece.into_elements().collect()),
                    has_inner: false,
                }),
                _ => vec![piece],
            };
            match open.last_mut() {
                Some(outer) => outer
                    .result
                    .iter_mut()
                    .for_each(|it| it.extend(finished.clone())),
                None => done.extend(finished),
            }
        }
        done
    });
}

fn split(element: Element) -> Vec<Element> {
    match element.name.as_str() {
        "w:r" => {
            let (format, content): (Vec<_>, Vec<_>) =
                element.into_elements().partition(|it| it.name == "w:rPr");
            content
                .into_iter()
                .map(|it| {
                    Element::new("w:r", &[])
                        .with(format.first().cloned())
                        .with([it])
                })
                .collect()
        }
        // These hold runs, which could hold a field.
        "w:dir" | "w:bdo" => element.into_elements().flat_map(split).collect(),
        _ => vec![element],
    }
}

fn finish(
    Field {
        instruction,
        result,
        has_inner,
    }: Field,
) -> Vec<Element> {
    let mut words = instruction
        .split_whitespace()
        .map(|it| it.trim_matches('"').to_uppercase());
    let name = match words.next().unwrap_or_default() {
        name if name == "DOCPROPERTY" => words
            .next()
            .filter(|it| ["TITLE", "SUBJECT", "AUTHOR"].contains(&it.as_str()))
            .unwrap_or_default(),
        name => name,
    };
    let is_plain = |it: &Element| {
        it.name == "w:r" && it.child("w:fldChar").is_none() && it.child("w:instrText").is_none()
    };
    let runs = result
        .into_iter()
        .flatten()
        .flat_map(split)
        .filter(is_plain);
    if KEPT.contains(&name.as_str()) && !has_inner {
        let instruction = if instruction.to_uppercase().contains("DOCPROPERTY") {
            &name
        } else {
            instruction.trim()
        };
        return vec![Element::new("w:fldSimple", &[("w:instr", instruction)]).with(runs)];
    }
    runs.filter(|_| SHOWN.contains(&name.as_str())).collect()
}

/// A content control's own content, with no tie to the file's data.
pub fn content_of_control(control: Element) -> Vec<Element> {
    let path = control
        .child("w:sdtPr/w:dataBinding")
        .and_then(|it| it.get("w:xpath"));
    let field = PROPERTIES
        .iter()
        .find(|it| path.is_some_and(|path| path.ends_with(it.0)));
    let format = control.child("w:sdtPr/w:rPr").cloned();
    let is_prompt = control.child("w:sdtPr/w:showingPlcHdr").is_some();
    let mut content = control
        .into_elements()
        .find(|it| it.name == "w:sdtContent")
        .unwrap_or_default();
    if let Some((_, field)) = field {
        let mut fill = |parent: &mut Element| {
            // A prompt has a look of its own.
            let own = parent.child("w:r/w:rPr").cloned().filter(|_| !is_prompt);
            let run = Element::new("w:r", &[])
                .with(own.or(format.clone()))
                .with([Element::new("w:t", &[])]);
            parent.replace_children(|it| (it.name == "w:pPr").then_some(it));
            *parent =
                std::mem::take(parent)
                    .with([Element::new("w:fldSimple", &[("w:instr", field)]).with([run])]);
        };
        match content.all("w:p").is_empty() {
            true => fill(&mut content),
            false => content.change_all("w:p", &mut fill),
        }
    }
    content.into_elements().collect()
}
