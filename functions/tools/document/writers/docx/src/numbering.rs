//! List markers: one shared definition for each kind, and an instance for each ordered list.

use moratus_markdown::model::Numerals;
use moratus_writer_ooxml::Xml;
use moratus_writer_template::Element;

/// How far each level of a list is indented.
pub const STEP: usize = 360;
/// Word has nine levels; deeper lists share the last.
const LEVELS: usize = 9;
const DIGIT_WIDTH: usize = 110;
pub const CHECKBOX_FONT: &str = "Segoe UI Symbol";

/// Also the id of the kind's definition, and of its shared instance.
#[derive(Clone, Copy)]
pub enum Kind {
    Bullet = 1,
    Number,
    OpenTask,
    DoneTask,
    LowerLetter,
    UpperLetter,
    Roman,
}

const KINDS: [Kind; 7] = [
    Kind::Bullet,
    Kind::Number,
    Kind::OpenTask,
    Kind::DoneTask,
    Kind::LowerLetter,
    Kind::UpperLetter,
    Kind::Roman,
];

#[derive(Clone, Copy)]
pub struct Marker {
    pub id: usize,
    pub level: usize,
    /// The room that it needs before the text.
    pub width: usize,
}

pub struct Numbering {
    /// Added to every id in the file, to keep clear of a template's.
    pub base: usize,
    /// The marker, kind and first number of each ordered list.
    ordered: Vec<(Marker, Kind, usize)>,
}

impl Kind {
    pub fn task(done: bool) -> Self {
        if done { Self::DoneTask } else { Self::OpenTask }
    }

    pub fn marker(self, depth: usize) -> Marker {
        Marker {
            id: self as usize,
            level: depth.min(LEVELS - 1),
            width: STEP,
        }
    }
}

pub fn checkbox(done: bool) -> &'static str {
    if done { "☑" } else { "☐" }
}

impl Marker {
    pub fn is_checkbox(self) -> bool {
        self.id == Kind::OpenTask as usize || self.id == Kind::DoneTask as usize
    }
}

impl Numbering {
    pub fn after(template: Option<&Element>) -> Self {
        let ids = template
            .into_iter()
            .flat_map(Element::elements)
            .filter_map(|it| it.number("w:numId").or(it.number("w:abstractNumId")));
        Numbering {
            base: ids.filter(|it| *it < 1e9).fold(0.0, f64::max) as usize,
            ordered: Vec::new(),
        }
    }

    /// A marker of its own, so that the list does not count on from the one before.
    pub fn restart(
        &mut self,
        depth: usize,
        numerals: Numerals,
        start: usize,
        length: usize,
    ) -> Marker {
        let kind = match numerals {
            Numerals::Digits => Kind::Number,
            Numerals::Lower => Kind::LowerLetter,
            Numerals::Upper => Kind::UpperLetter,
            Numerals::Roman => Kind::Roman,
        };
        let digits = (start + length).saturating_sub(1).to_string().len();
        let marker = Marker {
            id: KINDS.len() + self.ordered.len() + 1,
            width: STEP + digits.saturating_sub(2) * DIGIT_WIDTH,
            ..kind.marker(depth)
        };
        self.ordered.push((marker, kind, start));
        marker
    }

    pub fn part(&self) -> String {
        let mut xml = Xml::word_part("w:numbering");
        for kind in KINDS {
            let id = (self.base + kind as usize).to_string();
            xml.open("w:abstractNum", &[("w:abstractNumId", &id)]);
            xml.value("w:multiLevelType", "multilevel");
            for level in 0..LEVELS {
                define_level(&mut xml, kind, level);
            }
            xml.close("w:abstractNum");
        }
        for kind in KINDS {
            xml.open(
                "w:num",
                &[("w:numId", &(self.base + kind as usize).to_string())],
            );
            xml.value("w:abstractNumId", self.base + kind as usize);
            xml.close("w:num");
        }
        for (marker, kind, start) in &self.ordered {
            xml.open(
                "w:num",
                &[("w:numId", &(self.base + marker.id).to_string())],
            );
            xml.value("w:abstractNumId", self.base + *kind as usize);
            xml.open("w:lvlOverride", &[("w:ilvl", &marker.level.to_string())]);
            xml.value("w:startOverride", start);
            xml.markup("</w:lvlOverride></w:num>");
        }
        xml.finish()
    }
}

fn define_level(xml: &mut Xml, kind: Kind, level: usize) {
    // The same numerals at every level, because the text may refer to an item by the number it was given.
    let number = format!("%{}.", level + 1);
    let (format, text, font) = match kind {
        Kind::Number => ("decimal", number.as_str(), None),
        Kind::LowerLetter => ("lowerLetter", number.as_str(), None),
        Kind::UpperLetter => ("upperLetter", number.as_str(), None),
        Kind::Roman => ("lowerRoman", number.as_str(), None),
        Kind::Bullet => ("bullet", ["•", "–"][level % 2], None),
        Kind::OpenTask => ("bullet", checkbox(false), Some(CHECKBOX_FONT)),
        Kind::DoneTask => ("bullet", checkbox(true), Some(CHECKBOX_FONT)),
    };
    let [left, hanging] = [STEP * (level + 1), STEP].map(|twips| twips.to_string());
    xml.open("w:lvl", &[("w:ilvl", &level.to_string())]);
    xml.value("w:start", 1);
    xml.value("w:numFmt", format);
    xml.value("w:lvlText", text);
    xml.markup(r#"<w:lvlJc w:val="left"/><w:pPr>"#);
    xml.empty("w:ind", &[("w:left", &left), ("w:hanging", &hanging)]);
    xml.close("w:pPr");
    if let Some(font) = font {
        xml.open("w:rPr", &[]);
        xml.empty(
            "w:rFonts",
            &["w:ascii", "w:hAnsi", "w:eastAsia"].map(|script| (script, font)),
        );
        xml.close("w:rPr");
    }
    xml.close("w:lvl");
}
