//! The shapes that Word's own markup repeats.

use moratus_markdown::language::Language;
use moratus_writer_ooxml::Xml;

use crate::density::Density;
use crate::rows::{SIDE_PADDING, padding};

pub trait WordXml {
    fn length(&mut self, name: &'static str, twips: usize);
    fn font(&mut self, name: &str);
    fn dotted_tab(&mut self, position: usize);
    fn cell_margins(&mut self, density: Density);
    fn emphasis(&mut self, bold: bool, italic: bool);
}

impl WordXml for Xml {
    fn length(&mut self, name: &'static str, twips: usize) {
        self.empty(name, &[("w:w", &twips.to_string()), ("w:type", "dxa")]);
    }

    fn dotted_tab(&mut self, position: usize) {
        self.open("w:tabs", &[]);
        self.empty(
            "w:tab",
            &[
                ("w:val", "right"),
                ("w:leader", "dot"),
                ("w:pos", &position.to_string()),
            ],
        );
        self.close("w:tabs");
    }

    fn cell_margins(&mut self, density: Density) {
        self.open("w:tblCellMar", &[]);
        for (level, upright) in [("w:top", "w:left"), ("w:bottom", "w:right")] {
            self.length(level, padding(density));
            self.length(upright, SIDE_PADDING);
        }
        self.close("w:tblCellMar");
    }

    fn font(&mut self, name: &str) {
        self.empty(
            "w:rFonts",
            &["w:ascii", "w:hAnsi", "w:cs"].map(|script| (script, name)),
        );
    }

    fn emphasis(&mut self, bold: bool, italic: bool) {
        // The `Cs` twins do the same for complex scripts, such as Arabic.
        for (name, on) in [
            ("w:b", bold),
            ("w:bCs", bold),
            ("w:i", italic),
            ("w:iCs", italic),
        ] {
            self.flag(name, on);
        }
    }
}

/// The attributes of a `w:lang`. Word keeps a language for each of three groups of scripts.
pub fn languages(language: &Language) -> Vec<(&'static str, &str)> {
    let script = match language.primary().as_str() {
        "zh" | "ja" | "ko" => Some("w:eastAsia"),
        "hi" | "th" => Some("w:bidi"),
        _ => language.is_right_to_left().then_some("w:bidi"),
    };
    ["w:val"]
        .into_iter()
        .chain(script)
        .map(|key| (key, language.tag()))
        .collect()
}
