//! One paragraph. Its look comes from its style; only what depends on its place is set directly.

use moratus_markdown::model::Inline;

use crate::design::Other;
use crate::numbering::{Kind, Marker, STEP};
use crate::story::Story;
use crate::style::{SOURCE_INDENT, Style};
use crate::word::WordXml;

#[derive(Clone, Copy)]
pub struct Paragraph {
    pub style: Style,
    pub keep_with_next: bool,
    pub opens_page: bool,
    pub is_right_to_left: bool,
    /// A heading that has its author's number gets none from a template.
    pub has_own_number: bool,
    /// In place of its style's.
    pub space_before: Option<usize>,
    pub marker: Option<Marker>,
    pub indent: usize,
    pub justification: Option<&'static str>,
    pub lead: Option<Lead>,
}

/// What stands before a paragraph's own text.
#[derive(Clone, Copy)]
pub enum Lead {
    NoteNumber,
    /// In the list of sources.
    Number(usize),
    Checkbox(&'static str),
}

impl Paragraph {
    pub fn styled(style: Style) -> Self {
        Self {
            style,
            keep_with_next: false,
            opens_page: false,
            is_right_to_left: false,
            has_own_number: false,
            space_before: None,
            marker: None,
            indent: 0,
            justification: None,
            lead: None,
        }
    }
}

impl Story<'_> {
    pub fn paragraph(&mut self, paragraph: Paragraph, content: &[Inline]) {
        self.open_paragraph(paragraph);
        self.inlines(content);
        self.xml.close("w:p");
    }

    pub fn open_paragraph(&mut self, paragraph: Paragraph) {
        let (style, design) = (paragraph.style, self.page.design);
        let (named, look) = (design.named(style), self.page.look(style));
        self.xml.markup("<w:p><w:pPr>");
        self.xml.value("w:pStyle", &named.id);
        self.xml.flag("w:keepNext", paragraph.keep_with_next);
        self.xml.flag("w:pageBreakBefore", paragraph.opens_page);
        // A template's own bullet comes with its style.
        let is_plain_bullet = |it: &Marker| {
            it.level == 0 && it.id == Kind::Bullet as usize && style == Style::ListBullet
        };
        let marker = paragraph
            .marker
            .filter(|it| !(look.is_numbered && is_plain_bullet(it)));
        let number = marker.map(|it| (it.level, self.file.numbering_base + it.id));
        if let Some((level, id)) =
            number.or((paragraph.has_own_number && look.is_numbered).then_some((0, 0)))
        {
            self.xml.open("w:numPr", &[]);
            self.xml.value("w:ilvl", level);
            self.xml.value("w:numId", id);
            self.xml.close("w:numPr");
        }
        if matches!(style, Style::Contents { .. }) && named.own_name.is_none() {
            self.xml.dotted_tab(self.page.text_width());
        }
        self.xml.flag("w:bidi", paragraph.is_right_to_left);
        if let Some(space) = paragraph.space_before {
            self.xml
                .empty("w:spacing", &[("w:before", &space.to_string())]);
        }
        self.indent(paragraph);
        if let Some(justification) = paragraph.justification {
            self.xml.value("w:jc", justification);
        }
        self.xml.close("w:pPr");
        self.is_right_to_left = paragraph.is_right_to_left;
        match paragraph.lead {
            None => return,
            Some(Lead::Number(number)) => {
                return self.formatted(&format!("{number}.\t"), &Default::default());
            }
            Some(Lead::NoteNumber) => {
                self.run(Some(Other::NoteMark), |xml| xml.markup("<w:footnoteRef/>"))
            }
            Some(Lead::Checkbox(symbol)) => {
                self.run(Some(Other::Checkbox), |xml| xml.text("w:t", &[], symbol))
            }
        }
        self.xml
            .markup(r#"<w:r><w:t xml:space="preserve"> </w:t></w:r>"#);
    }

    /// It is set only where the inherited one is wrong, so that restyling in Word works.
    fn indent(&mut self, paragraph: Paragraph) {
        let (inherited, hanging) = match (paragraph.marker, paragraph.lead) {
            (Some(marker), _) if self.page.design.catalogue.is_some() => (None, marker.width),
            (Some(marker), _) => (Some([STEP * (marker.level + 1), STEP]), marker.width),
            (None, Some(Lead::Number(_))) => (None, SOURCE_INDENT),
            (None, _) => (Some([paragraph.style.usual_indent(), 0]), 0),
        };
        if inherited != Some([paragraph.indent, hanging]) {
            let [left, hanging] = [paragraph.indent, hanging].map(|twips| twips.to_string());
            self.xml
                .empty("w:ind", &[("w:left", &left), ("w:hanging", &hanging)]);
        }
    }
}
