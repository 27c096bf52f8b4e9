//! A company's Word or PowerPoint file, reduced to what may pass into a new one.
//!
//! Only the kinds of part that hold its look are read, and each is cleaned as it is. So a writer
//! can copy whatever it finds here, but for `main`, which holds the sample text.

mod archive;
mod clean;
mod element;
mod fields;
mod logo;
mod parts;
mod prompts;
mod sample;
mod sections;
mod theme;
mod xml;

pub use element::{Element, Node};
pub use logo::Logo;
pub use parts::{Content, Part, Relation};
pub use prompts::is_prompt;
pub use sample::{Titles, is_about_sample, renewed};
pub use sections::Section;
pub use theme::Theme;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    Slides,
}

pub struct Template {
    pub kind: Kind,
    /// `document.xml` or `presentation.xml`.
    pub main: Part,
    /// What a [`Relation`] points into.
    pub parts: Vec<Part>,
    pub theme: Theme,
    pub logo: Option<Logo>,
}

/// Each is worded to follow "The file cannot be a template:".
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("it is not a Word or PowerPoint file. Use a .docx, .dotx, .pptx or .potx")]
    OtherKind,
    #[error(
        "it has a password, or is in the format of Office 2003. Save it as .docx or .pptx, with no password"
    )]
    LockedOrOld,
    #[error("it is saved as Strict Open XML. Save it as an ordinary .docx or .pptx")]
    Strict,
    #[error("it is damaged ({0})")]
    Damaged(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("it has no {0}")]
    Lacks(&'static str),
}

impl Template {
    pub fn read(bytes: &[u8]) -> Result<Template, Unusable> {
        let (kind, main, parts) = parts::read(archive::Archive::open(bytes)?)?;
        let mut template = Template {
            kind,
            main,
            parts,
            theme: Theme::default(),
            logo: None,
        };
        let holder = match kind {
            Kind::Word => template
                .related(&template.main, "styles")
                .next()
                .map(|_| &template.main),
            Kind::Slides => template.masters().next(),
        };
        let holder = holder.ok_or(Unusable::Lacks(if kind == Kind::Word {
            "styles"
        } else {
            "slide master"
        }))?;
        let theme = template.related(holder, "theme").find_map(Part::root);
        (template.theme, template.logo) = (
            theme.map(Theme::read).unwrap_or_default(),
            logo::find(&template),
        );
        Ok(template)
    }

    /// `kind` is the last word of a relationship's type, such as `styles`.
    pub fn related<'a>(&'a self, part: &'a Part, kind: &'a str) -> impl Iterator<Item = &'a Part> {
        let relations = part.relations.iter().filter(move |it| it.kind == kind);
        relations.map(|it| &self.parts[it.part])
    }

    /// What an `r:id` of this part names.
    pub fn named(&self, part: &Part, id: &str) -> Option<&Part> {
        let relation = part.relations.iter().find(|it| it.id == id)?;
        Some(&self.parts[relation.part])
    }

    /// In the presentation's order.
    pub fn masters(&self) -> impl Iterator<Item = &Part> {
        self.listed(&self.main, "p:sldMasterIdLst", "slideMaster")
    }

    /// The master of each of its first slides.
    pub fn sample_masters(&self) -> Vec<&Element> {
        let master_of = |layout: &Part| {
            let has_it = |master: &&Part| {
                self.related(master, "slideLayout")
                    .any(|it| std::ptr::eq(it, layout))
            };
            self.masters().find(has_it)?.root()
        };
        let layouts = self.related(&self.main, "slideLayout");
        layouts.filter_map(master_of).collect()
    }

    pub fn layouts<'a>(&'a self, master: &'a Part) -> impl Iterator<Item = &'a Part> {
        self.listed(master, "p:sldLayoutIdLst", "slideLayout")
    }

    fn listed<'a>(
        &'a self,
        part: &'a Part,
        list: &str,
        kind: &'a str,
    ) -> impl Iterator<Item = &'a Part> + use<'a> {
        let entries = part
            .root()
            .and_then(|it| it.child(list))
            .into_iter()
            .flat_map(Element::elements);
        entries
            .filter_map(move |it| self.named(part, it.get("r:id")?))
            .filter(move |it| it.kind == kind)
    }
}
