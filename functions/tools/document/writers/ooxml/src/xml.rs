//! The one way that text gets into a part, so nothing that XML forbids can.

use moratus_markdown::text::printable;
use moratus_writer_template::Element;
use quick_xml::escape::escape;

pub type Attributes<'a> = &'a [(&'static str, &'a str)];

const WORD_NAMESPACES: Attributes = &[
    (
        "xmlns:w",
        "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    ),
    (
        "xmlns:r",
        "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    ),
];

pub struct Xml {
    buffer: String,
    root: &'static str,
}

impl Xml {
    pub fn part(root: &'static str, namespaces: Attributes) -> Self {
        let buffer = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#.to_owned();
        let mut xml = Self { buffer, root };
        xml.open(root, namespaces);
        xml
    }

    pub fn word_part(root: &'static str) -> Self {
        Self::part(root, WORD_NAMESPACES)
    }

    pub fn open(&mut self, name: &'static str, attributes: Attributes) {
        self.tag(name, attributes, ">");
    }

    pub fn close(&mut self, name: &'static str) {
        self.buffer.extend(["</", name, ">"]);
    }

    pub fn empty(&mut self, name: &'static str, attributes: Attributes) {
        self.tag(name, attributes, "/>");
    }

    /// `<name w:val="value"/>`, the shape of most Word properties.
    pub fn value(&mut self, name: &'static str, value: impl ToString) {
        self.empty(name, &[("w:val", &value.to_string())]);
    }

    /// `<name val="value"/>`, the shape of most DrawingML properties.
    pub fn val(&mut self, name: &'static str, value: impl ToString) {
        self.empty(name, &[("val", &value.to_string())]);
    }

    /// A DrawingML fill, as `RRGGBB`.
    pub fn solid_fill(&mut self, colour: &str) {
        self.open("a:solidFill", &[]);
        self.val("a:srgbClr", colour);
        self.close("a:solidFill");
    }

    /// A fill in a colour of the theme, so that choosing another theme restyles the file. `lighter` is from 0 to 1.
    pub fn theme_fill(&mut self, slot: &str, lighter: f64) {
        self.open("a:solidFill", &[]);
        self.open("a:schemeClr", &[("val", slot)]);
        if lighter > 0.0 {
            self.val("a:lumMod", format!("{:.0}", (1.0 - lighter) * 1e5));
            self.val("a:lumOff", format!("{:.0}", lighter * 1e5));
        }
        self.markup("</a:schemeClr></a:solidFill>");
    }

    /// A property that is switched on by being there.
    pub fn flag(&mut self, name: &'static str, on: bool) {
        if on {
            self.empty(name, &[]);
        }
    }

    pub fn text(&mut self, name: &'static str, attributes: Attributes, text: &str) {
        self.open(name, attributes);
        self.buffer.push_str(&escape(printable(text)));
        self.close(name);
    }

    /// Markup from a writer's own source; the lifetime keeps input out.
    pub fn markup(&mut self, markup: &'static str) {
        self.buffer.push_str(markup);
    }

    /// A piece of a template, in Word's own namespace.
    pub fn element(&mut self, element: &Element) {
        element.write(&mut self.buffer, "");
    }

    pub fn finish(mut self) -> String {
        self.close(self.root);
        self.buffer
    }

    fn tag(&mut self, name: &str, attributes: Attributes, end: &str) {
        self.buffer.extend(["<", name]);
        for (key, value) in attributes {
            let value = escape(printable(value));
            self.buffer.extend([" ", key, "=\"", &value, "\""]);
        }
        self.buffer.push_str(end);
    }
}
