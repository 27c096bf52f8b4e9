//! What the Office writers share: XML, packages, the theme and native charts.

pub mod chart;
mod package;
mod relationships;
mod xml;

pub use package::Package;
pub use relationships::Relationships;
pub use xml::{Attributes, Xml};

pub const DRAWING_NAMESPACE: &str = "http://schemas.openxmlformats.org/drawingml/2006/main";
/// Also what the types of most relationships begin with.
pub const RELATIONSHIP_NAMESPACE: &str =
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// The content of `a:theme`.
pub const THEME: &str = include_str!("theme.xml");

/// The colours and fonts that Office offers to someone who edits the file.
pub fn theme_part() -> String {
    let attributes = [("xmlns:a", DRAWING_NAMESPACE), ("name", "Moratus")];
    let mut xml = Xml::part("a:theme", &attributes);
    xml.markup(THEME);
    xml.finish()
}

/// Points as the unit of drawings, in an attribute's form.
pub fn emu(points: f64) -> String {
    ((points * 12_700.0).round() as i64).to_string()
}
