//! The text of a paragraph or a cell.

use std::rc::Rc;

use crate::Cell;

const MAX_LINK_BYTES: usize = 2000;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Script {
    #[default]
    Baseline,
    Raised,
    Lowered,
}

/// The formatting that changes what text means.
#[derive(Clone, Default, PartialEq)]
pub struct Style {
    pub script: Script,
    pub struck: bool,
    pub link: Option<Rc<str>>,
}

#[derive(Clone, Default)]
pub struct Line(Vec<(String, Style)>);

impl Script {
    /// From how far above the baseline the text stands.
    pub fn of_offset(offset: f64) -> Script {
        match offset {
            _ if offset > 0.0 => Script::Raised,
            _ if offset < 0.0 => Script::Lowered,
            _ => Script::Baseline,
        }
    }

    /// Small shifts only line text up with its neighbours.
    pub fn of_half_points(offset: i32) -> Script {
        Script::of_offset((offset / 5).into())
    }

    /// As the binary formats store it.
    pub fn of_code(code: usize) -> Script {
        match code {
            1 => Script::Raised,
            2 => Script::Lowered,
            _ => Script::Baseline,
        }
    }

    pub fn of_name(name: &str) -> Script {
        match name {
            "superscript" | "super" => Script::Raised,
            "subscript" | "sub" => Script::Lowered,
            _ => Script::Baseline,
        }
    }
}

impl Style {
    pub fn of_script(script: Script) -> Style {
        Style {
            script,
            ..Style::default()
        }
    }

    /// Links within the file, or to its author's disk, lead a reader nowhere.
    pub fn linked(&self, address: Option<&str>) -> Style {
        let address = address.filter(|address| {
            let has = |scheme: &&str| address.starts_with(scheme);
            address.len() <= MAX_LINK_BYTES && ["http://", "https://", "mailto:"].iter().any(has)
        });
        Style {
            link: address.map(Rc::from).or_else(|| self.link.clone()),
            ..self.clone()
        }
    }
}

impl From<&str> for Line {
    fn from(text: &str) -> Line {
        let mut line = Line::default();
        line.plain(text);
        line
    }
}

impl Line {
    pub fn push(&mut self, text: &str, style: &Style) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some((last, same)) if same == style => last.push_str(text),
            _ => self.0.push((text.to_owned(), style.clone())),
        }
    }

    pub fn plain(&mut self, text: &str) {
        self.push(text, &Style::default());
    }

    pub fn append(&mut self, other: &Line) {
        for (text, style) in &other.0 {
            self.push(text, style);
        }
    }

    pub fn is_blank(&self) -> bool {
        self.0.iter().all(|(text, _)| text.trim().is_empty())
    }

    pub fn text(&self) -> String {
        self.render(false)
    }

    pub fn markdown(&self) -> String {
        self.render(true)
    }

    pub fn cell(&self) -> Cell {
        let has_links = self.0.iter().any(|(_, style)| style.link.is_some());
        Cell {
            markdown: has_links.then(|| one_line(&self.markdown()).into()),
            ..text_cell(&self.text())
        }
    }

    fn render(&self, with_links: bool) -> String {
        let (mut out, mut index) = (String::new(), 0);
        for runs in self.0.chunk_by(|a, b| a.1.link == b.1.link) {
            let start = out.len();
            for (text, style) in runs {
                index += 1;
                let next = self.0.get(index).map_or("", |(text, _)| text);
                write_run(text, style, next, &mut out);
            }
            if let Some(link) = runs[0].1.link.as_deref().filter(|_| with_links) {
                let label = out.split_off(start);
                let (before, label, after) = edges(&label);
                let link = link.replace(' ', "%20").replace(')', "%29");
                out.push_str(before);
                if !label.is_empty() {
                    // `[^1](…)` would look like a citation.
                    let gap = if label.starts_with('^') { " " } else { "" };
                    out.extend(["[", gap, label, "](", &link, ")"]);
                }
                out.push_str(after);
            }
        }
        out.trim().to_owned()
    }
}

/// The text, between the white space before and after it.
fn edges(text: &str) -> (&str, &str, &str) {
    let (before, rest) = text.split_at(text.len() - text.trim_start().len());
    let (text, after) = rest.split_at(rest.trim_end().len());
    (before, text, after)
}

fn write_run(text: &str, style: &Style, next: &str, out: &mut String) {
    let (before, text, after) = edges(text);
    out.push_str(before);
    if text.is_empty() {
        return;
    }
    let strike = if style.struck { "~~" } else { "" };
    out.push_str(strike);
    if style.script == Script::Baseline {
        out.push_str(text);
    } else {
        let next = next.strip_prefix(['.', ',']).unwrap_or(next);
        let meets_digit = after.is_empty() && next.starts_with(char::is_numeric);
        let enclose = meets_digit || text.contains(char::is_whitespace) || out.ends_with('[');
        out.push(if style.script == Script::Raised {
            '^'
        } else {
            '_'
        });
        out.extend(if enclose {
            ["(", text, ")"]
        } else {
            ["", text, ""]
        });
    }
    out.extend([strike, after]);
}

/// Two figures on two lines get a semicolon, since `12 345` would read as one.
pub fn one_line(text: &str) -> String {
    if text.bytes().all(|it| it.is_ascii_graphic()) {
        return text.to_owned();
    }
    let mut out = String::with_capacity(text.len());
    for line in text.split(['\n', '\r', '\t', '\u{b}']) {
        for (place, word) in line.split_whitespace().enumerate() {
            if place == 0 && out.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
                out.push(';');
            }
            if !out.is_empty() {
                out.push(' ');
            }
            out.push_str(word);
        }
    }
    out
}

pub fn text_cell(text: &str) -> Cell {
    Cell {
        text: one_line(text),
        ..Cell::default()
    }
}
