//! The shapes that Word's own markup repeats.

use moratus_writer_ooxml::Xml;

pub trait WordXml {
    fn length(&mut self, name: &'static str, twips: usize);
    fn font(&mut self, name: &str);
    fn emphasis(&mut self, bold: bool, italic: bool);
}

impl WordXml for Xml {
    fn length(&mut self, name: &'static str, twips: usize) {
        self.empty(name, &[("w:w", &twips.to_string()), ("w:type", "dxa")]);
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
