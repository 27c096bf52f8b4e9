//! The few shapes that a chart is made of.

use quick_xml::escape::escape;

use super::WIDTH;
use crate::fonts::width;
use crate::look::Palette;

pub const TEXT: f64 = 9.0;

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub struct Canvas<'a> {
    svg: String,
    pub height: f64,
    pub palette: &'a Palette,
}

impl<'a> Canvas<'a> {
    pub fn new(title: &str, height: f64, palette: &'a Palette) -> Self {
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{}" direction="ltr" font-family="Carlito, Calibri, sans-serif" font-size="{TEXT}">"#,
            escape(title)
        );
        Canvas {
            svg,
            height,
            palette,
        }
    }

    pub fn heading(&mut self, text: &str, size: f64, colour: &str) {
        let (x, text) = (WIDTH / 2.0, escape(text));
        self.svg += &format!(
            r##"<text x="{x}" y="{}" text-anchor="middle" font-size="{size}" font-weight="bold" fill="#{colour}">{text}</text>"##,
            size + 2.0
        );
    }

    pub fn text(&mut self, text: &str, x: f64, y: f64, anchor: Anchor, colour: &str) {
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        self.svg += &format!(
            r##"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="#{colour}">{}</text>"##,
            escape(text)
        );
    }

    pub fn turned_text(
        &mut self,
        text: &str,
        (x, y): (f64, f64),
        degrees: i32,
        anchor: Anchor,
        colour: &str,
    ) {
        self.svg += &format!(r#"<g transform="translate({x:.1} {y:.1}) rotate({degrees})">"#);
        self.text(text, 0.0, 0.0, anchor, colour);
        self.svg += "</g>";
    }

    pub fn rectangle(&mut self, x: f64, y: f64, width: f64, height: f64, colour: &str) {
        self.svg += &format!(
            r##"<rect x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}" fill="#{colour}"/>"##
        );
    }

    pub fn dot(&mut self, x: f64, y: f64, radius: f64, colour: &str) {
        self.svg +=
            &format!(r##"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" fill="#{colour}"/>"##);
    }

    pub fn line(&mut self, points: &[(f64, f64)], thickness: f64, colour: &str) {
        let points: Vec<String> = points
            .iter()
            .map(|(x, y)| format!("{x:.1},{y:.1}"))
            .collect();
        self.svg += &format!(
            r##"<polyline points="{}" fill="none" stroke="#{colour}" stroke-width="{thickness}" stroke-linejoin="round"/>"##,
            points.join(" ")
        );
    }

    pub fn slice(&mut self, path: &str, colour: &str) {
        self.svg += &format!(
            r##"<path d="{path}" fill="#{colour}" stroke="#FFFFFF" stroke-linejoin="round"/>"##
        );
    }

    pub fn finish(self) -> String {
        self.svg + "</svg>"
    }
}

/// The text, ending in an ellipsis if it is wider than `room`.
pub fn fitted(text: &str, size: f64, room: f64) -> String {
    if width(text, size, false, false) <= room {
        return text.to_owned();
    }
    let mut left = room - size;
    let kept = text.chars().take_while(|c| {
        left -= width(c.encode_utf8(&mut [0; 4]), size, false, false);
        left >= 0.0
    });
    format!("{}…", kept.collect::<String>().trim_end())
}
