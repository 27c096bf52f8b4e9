//! The numbers of lists and headings.

use super::text::Reader;
use crate::office::Result;
use crate::office::flow::Block;
use crate::office::numbering::{Counters, LEVELS, numeral};
use crate::office::xml::Node;

impl<'a> Reader<'a> {
    /// A list that is not within another.
    pub fn list(&mut self, list: Node, blocks: &mut Vec<Block>) -> Result<()> {
        let by_style = format!("style {}", list.attr("style-name").unwrap_or_default());
        let continued = match list.attr("continue-list") {
            Some(id) => Some(format!("id {id}")),
            None => list.is_true("continue-numbering").then(|| by_style.clone()),
        };
        let continued = continued.and_then(|key| self.list_places.get(&key).copied());
        let place = continued.unwrap_or(self.lists.len());
        if continued.is_none() {
            self.lists.push(Counters::default());
        }
        self.list_places.insert(by_style, place);
        self.list_places
            .extend(list.attr("id").map(|id| (format!("id {id}"), place)));
        self.items(list, None, place, 0, blocks)
    }

    fn items(
        &mut self,
        list: Node,
        outer: Option<Node<'a>>,
        place: usize,
        level: usize,
        blocks: &mut Vec<Block>,
    ) -> Result<()> {
        let named = list
            .attr("style-name")
            .and_then(|it| self.styles.lists.get(it));
        let style = named.copied().or(outer);
        for item in list.children() {
            let mut is_first = item.name() == "list-item";
            for child in item.children().filter(|it| !it.name().is_empty()) {
                match child.name() {
                    "list" => {
                        self.items(child, style, place, (level + 1).min(LEVELS - 1), blocks)?
                    }
                    "p" | "h" if std::mem::take(&mut is_first) => {
                        let marker = match style {
                            Some(style) => count(style, &mut self.lists[place], level, item),
                            None => Some("-".to_owned()),
                        };
                        self.paragraph(child, marker.map(|it| (level, it)), blocks)?;
                    }
                    _ => self.block(child, blocks)?,
                }
            }
        }
        Ok(())
    }
}

/// Counts `item`, and gives its marker.
pub fn count(style: Node, counters: &mut Counters, level: usize, item: Node) -> Option<String> {
    let format = |level| {
        style
            .children()
            .take(4 * LEVELS)
            .find(|it| it.number("level") == Some(level + 1))
    };
    let start = |level| {
        format(level)
            .and_then(|it| it.number("start-value"))
            .unwrap_or(1)
    };
    counters.count_within(level, item.number("start-value"), start);
    let own = format(level)?;
    if own.name().ends_with("-bullet") || own.name().ends_with("-image") {
        return Some("-".to_owned());
    }
    own.attr("num-format").filter(|it| !it.is_empty())?;
    let shown = own.number("display-levels").unwrap_or(1_usize).max(1);
    let numbers = ((level + 1).saturating_sub(shown)..=level).filter_map(|level| {
        let first = format(level)?
            .attr("num-format")
            .filter(|it| !it.is_empty())?;
        Some(numeral(counters.get(level)?, first))
    });
    let [prefix, suffix] = ["num-prefix", "num-suffix"].map(|it| own.attr(it).unwrap_or_default());
    let marker = format!(
        "{prefix:.50}{}{suffix:.50}",
        Vec::from_iter(numbers).join(".")
    );
    Some(marker.trim().to_owned())
}
