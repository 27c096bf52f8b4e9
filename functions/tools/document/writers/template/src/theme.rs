//! A theme's colours and fonts.

use crate::Element;

#[derive(Default)]
pub struct Theme {
    /// `RRGGBB`, by the name of its slot, such as `accent1`.
    colours: Vec<(String, String)>,
    pub heading_font: String,
    pub body_font: String,
}

impl Theme {
    pub(crate) fn read(root: &Element) -> Theme {
        let slots = root
            .child("a:themeElements/a:clrScheme")
            .into_iter()
            .flat_map(Element::elements);
        let colour = |slot: &Element| {
            let colour = slot.elements().next()?;
            let hex = colour.get("lastClr").or(colour.get("val"))?;
            let is_valid = hex.len() == 6 && hex.bytes().all(|it| it.is_ascii_hexdigit());
            is_valid.then(|| {
                (
                    slot.name.trim_start_matches("a:").to_owned(),
                    hex.to_uppercase(),
                )
            })
        };
        let font = |name: &str| {
            let latin = root.child(&format!("a:themeElements/a:fontScheme/{name}/a:latin"));
            latin
                .and_then(|it| it.get("typeface"))
                .unwrap_or_default()
                .to_owned()
        };
        Theme {
            colours: slots.filter_map(colour).collect(),
            heading_font: font("a:majorFont"),
            body_font: font("a:minorFont"),
        }
    }

    pub fn colour(&self, slot: &str) -> Option<&str> {
        self.colours
            .iter()
            .find(|it| it.0 == slot)
            .map(|it| it.1.as_str())
    }
}
