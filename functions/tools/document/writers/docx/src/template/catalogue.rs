//! A template's styles: which stands for each of ours, and how each looks with all that it inherits.

use std::collections::HashMap;

use moratus_writer_common::typeface::Typeface;
use moratus_writer_template::{Element, Part, Template};

use crate::style::{Leading, Look};

const MAX_ANCESTORS: usize = 20;
/// In bytes. A shorter paragraph of the sample says little about the body's style.
const PROSE: usize = 100;
/// The largest length that Word takes, 22 inches.
const MAX_TWIPS: f64 = 31_680.0;

pub struct Catalogue<'a> {
    pub template: &'a Template,
    pub root: &'a Element,
    by_id: HashMap<&'a str, &'a Element>,
    /// In lower case. Word's own styles have English names, whatever the language of their ids.
    by_name: HashMap<String, &'a Element>,
    pub normal: Option<&'a str>,
}

impl<'a> Catalogue<'a> {
    pub fn new(template: &'a Template) -> Option<Self> {
        let root = template
            .related(&template.main, "styles")
            .find_map(Part::root)?;
        let styles = root.elements().filter(|it| it.name == "w:style");
        let is_normal = |it: &&Element| {
            it.get("w:type") == Some("paragraph")
                && matches!(it.get("w:default"), Some("1" | "true"))
        };
        Some(Catalogue {
            template,
            root,
            by_id: styles
                .clone()
                .filter_map(|it| Some((it.get("w:styleId")?, it)))
                .collect(),
            by_name: styles
                .clone()
                .filter_map(|it| Some((it.value("w:name")?.to_lowercase(), it)))
                .collect(),
            normal: styles
                .clone()
                .find(is_normal)
                .and_then(|it| it.get("w:styleId")),
        })
    }

    /// The id of the style of that name and kind.
    pub fn find(&self, name: &str, kind: &str) -> Option<&'a str> {
        let style = self.by_name.get(&name.to_lowercase())?;
        style
            .get("w:styleId")
            .filter(|_| style.get("w:type") == Some(kind))
    }

    /// An id and a name like these that none of its styles has.
    pub fn unused(&self, (id, name): (&str, &str)) -> (String, String) {
        let (mut id, mut name) = (id.to_owned(), name.to_owned());
        while self.by_id.contains_key(id.as_str()) {
            id.push('2');
        }
        while self.by_name.contains_key(&name.to_lowercase()) {
            name += " 2";
        }
        (id, name)
    }

    /// Many templates define Body Text and never use it.
    pub fn body(&self) -> Option<&'a str> {
        let prose = self
            .sample("w:p")
            .into_iter()
            .filter(|it| it.text().len() >= PROSE);
        let used = Vec::from_iter(prose.map(|it| it.value("w:pPr/w:pStyle").or(self.normal)));
        let body_text = self.find("Body Text", "paragraph");
        body_text
            .filter(|_| used.contains(&body_text) || !used.contains(&self.normal))
            .or(self.normal)
    }

    /// That of its own tables, if it sets a header apart.
    pub fn table(&self) -> Option<&'a str> {
        let used = self
            .sample("w:tbl")
            .into_iter()
            .filter_map(|it| it.value("w:tblPr/w:tblStyle"));
        let has_header = |style: &&Element| {
            style
                .elements()
                .any(|it| it.name == "w:tblStylePr" && it.get("w:type") == Some("firstRow"))
        };
        used.into_iter()
            .find(|id| self.chain(Some(id)).iter().any(has_header))
    }

    /// The level of a list that its own bullets have: in its sample, or else in a style that is named for them.
    pub fn bullet(&self, numbering: &'a Element) -> Option<&'a Element> {
        let by = |key: &'static str| {
            let all = numbering
                .elements()
                .filter_map(|it| Some((it.get(key)?, it)));
            HashMap::<_, _>::from_iter(all)
        };
        let (lists, definitions) = (by("w:numId"), by("w:abstractNumId"));
        let mut styles = Vec::from_iter(self.by_name.iter().filter(|it| it.0.contains("bullet")));
        styles.sort_by_key(|it| (it.0.len(), it.0));
        let users = self
            .sample("w:p")
            .into_iter()
            .chain(styles.into_iter().map(|it| *it.1));
        users.into_iter().find_map(|it| {
            let list = lists.get(it.value("w:pPr/w:numPr/w:numId")?)?;
            let level = definitions
                .get(list.value("w:abstractNumId")?)?
                .child("w:lvl")?;
            (level.value("w:numFmt") == Some("bullet")).then_some(level)
        })
    }

    /// What its title says.
    pub fn sample_title(&self) -> Option<String> {
        let id = self.find("Title", "paragraph")?;
        let title = self
            .sample("w:p")
            .into_iter()
            .find(|it| it.value("w:pPr/w:pStyle") == Some(id))?;
        Some(title.text().trim().to_owned())
    }

    pub fn name_of(&self, id: &str) -> Option<&'a str> {
        self.by_id.get(id)?.value("w:name")
    }

    fn sample(&self, name: &str) -> Vec<&'a Element> {
        self.template
            .main
            .root()
            .map(|it| it.all(name))
            .unwrap_or_default()
    }

    pub fn look(&self, id: Option<&str>) -> Look<'static> {
        self.resolved(&self.chain(id))
    }

    /// Of one of its own paragraphs.
    pub fn look_of(&self, paragraph: &Element) -> Look<'static> {
        let style = paragraph.value("w:pPr/w:pStyle").or(self.normal);
        let own = [paragraph].into_iter().chain(paragraph.child("w:r"));
        self.resolved(&Vec::from_iter(own.chain(self.chain(style))))
    }

    /// The style, those that it is based on, and the defaults.
    fn chain(&self, id: Option<&str>) -> Vec<&'a Element> {
        let style = |id: Option<&str>| self.by_id.get(id?).copied();
        let styles = std::iter::successors(style(id), |it| style(it.value("w:basedOn")));
        styles
            .take(MAX_ANCESTORS)
            .chain(
                self.root
                    .child("w:docDefaults")
                    .into_iter()
                    .flat_map(Element::elements),
            )
            .collect()
    }

    fn resolved(&self, chain: &[&Element]) -> Look<'static> {
        let each = |path: &'static str| chain.iter().filter_map(move |it| it.child(path));
        let twips = |number: f64| number.clamp(0.0, MAX_TWIPS) as usize;
        let length = |path, keys: &[&str]| {
            each(path)
                .find_map(|it| keys.iter().find_map(|key| it.number(key)))
                .map(twips)
        };
        let is_on = |path| each(path).next().is_some_and(Element::is_on);
        let font = each("w:rPr/w:rFonts").find_map(|it| match it.get("w:asciiTheme") {
            Some(slot) if slot.starts_with("major") => {
                Some(self.template.theme.heading_font.as_str())
            }
            Some(_) => Some(self.template.theme.body_font.as_str()),
            None => it.get("w:ascii"),
        });
        let line = each("w:pPr/w:spacing").find_map(|it| {
            let line = twips(it.number("w:line")?.abs());
            Some(match it.get("w:lineRule") {
                Some("exact") => Leading::Exact(line),
                Some("atLeast") => Leading::AtLeast(line),
                _ => Leading::Multiple(line),
            })
        });
        let edge = |path| {
            let border = each(path)
                .next()
                .filter(|it| !matches!(it.get("w:val"), Some("nil" | "none")))?;
            Some(twips(
                border.number("w:space").unwrap_or(0.0) * 20.0 + border.number("w:sz")? * 2.5,
            ))
        };
        Look {
            typeface: font.map_or(Typeface::Times, Typeface::named),
            is_in_capitals: is_on("w:rPr/w:caps"),
            size: length("w:rPr/w:sz", &["w:val"]).unwrap_or(20).clamp(2, 400) * 10,
            bold: is_on("w:rPr/w:b"),
            italic: is_on("w:rPr/w:i"),
            before: length("w:pPr/w:spacing", &["w:before"]).unwrap_or(0),
            after: length("w:pPr/w:spacing", &["w:after"]).unwrap_or(0),
            line: line.unwrap_or_default(),
            left: length("w:pPr/w:ind", &["w:left", "w:start"]).unwrap_or(0),
            right: length("w:pPr/w:ind", &["w:right", "w:end"]).unwrap_or(0),
            keeps: is_on("w:pPr/w:keepNext"),
            opens_page: is_on("w:pPr/w:pageBreakBefore"),
            is_framed: each("w:pPr/w:framePr")
                .any(|it| matches!(it.get("w:vAnchor"), Some("page" | "margin"))),
            is_numbered: length("w:pPr/w:numPr/w:numId", &["w:val"]).is_some_and(|it| it > 0),
            is_contextual: is_on("w:pPr/w:contextualSpacing"),
            edges: ["w:pPr/w:pBdr/w:top", "w:pPr/w:pBdr/w:bottom"]
                .into_iter()
                .filter_map(edge)
                .sum(),
            colour: None,
            border: None,
        }
    }
}
