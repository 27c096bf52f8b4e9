//! Lists and their markers.

use moratus_markdown::model::{Inline, Item, List};
use serde_json::{Value, json};

use crate::data::Builder;
use crate::layout::Region;

/// In ems: the room for a marker, and for each digit past the second.
const STEP: f64 = 1.65;
const DIGIT: f64 = 0.52;
/// The room that a task's box takes after its number.
const CHECKBOX: f64 = 1.3;
const BULLETS: [&str; 2] = ["•", "–"];

impl Builder<'_> {
    pub fn list(&mut self, list: &List, place: Region) -> Vec<Value> {
        let markers = list.items.iter().enumerate();
        let markers: Vec<String> = markers
            .map(|(index, item)| marker(list, index, item, place))
            .collect();
        let indent = place.size * marker_room(list);
        let Some(inside) = place.indented(indent) else {
            let items = list.items.iter().zip(markers);
            return items
                .flat_map(|(item, marker)| self.unindented(item, marker, place))
                .collect();
        };
        let items: Vec<_> = list
            .items
            .iter()
            .map(|item| self.blocks(&item.blocks, inside))
            .collect();
        vec![
            json!({"kind": "list", "rtl": self.document.opens_right_to_left(list.items.first().map_or(&[], |it| &it.blocks)), "indent": indent, "markers": markers, "items": items}),
        ]
    }

    /// With no room to indent, the marker goes into the text.
    fn unindented(&mut self, item: &Item, marker: String, place: Region) -> Vec<Value> {
        let mut blocks = self.blocks(&item.blocks, place);
        let opening = blocks
            .first_mut()
            .filter(|block| block["kind"] == "paragraph");
        match opening.and_then(|paragraph| paragraph["runs"].as_array_mut()) {
            Some(runs) => runs.insert(0, (marker + " ").into()),
            None => blocks.insert(0, self.paragraph(&[Inline::plain(marker)], place)),
        }
        blocks
    }
}

fn marker(list: &List, index: usize, item: &Item, place: Region) -> String {
    let number = list.label(index);
    match (number, item.done.map(|done| if done { "☑" } else { "☐" })) {
        (Some(number), Some(checkbox)) => format!("{number}. {checkbox}"),
        (Some(number), None) => format!("{number}."),
        (None, Some(checkbox)) => checkbox.to_owned(),
        (None, None) => BULLETS[place.depth % BULLETS.len()].to_owned(),
    }
}

fn marker_room(list: &List) -> f64 {
    let Some(start) = list.start else {
        return STEP;
    };
    let last = start.saturating_add(list.items.len()).saturating_sub(1);
    let has_tasks = list.items.iter().any(|item| item.done.is_some());
    STEP + DIGIT * last.to_string().len().saturating_sub(2) as f64
        + if has_tasks { CHECKBOX } else { 0.0 }
}
