//! Gives the usual tags to a table that is built of other elements with ARIA roles.

use super::dom::{Dom, Id, ROOT};

pub fn name_tables(dom: &mut Dom) {
    let is_table = |id| tag_for(dom, id) == Some("table") && dom.tag(id) != "table";
    for table in dom.outermost(ROOT, is_table) {
        let rows = dom.outermost(table, |id| tag_for(dom, id) == Some("tr"));
        let cells = rows.iter().flat_map(|&row| dom.children(row));
        let cells =
            Vec::from_iter(cells.filter(|&id| matches!(tag_for(dom, id), Some("td" | "th"))));
        let bytes = |id| -> usize {
            dom.subtree(id)
                .filter_map(|part| dom.text(part))
                .map(|text| text.trim().len())
                .sum()
        };
        // Text outside the cells would be lost in a grid, so then each cell is a paragraph.
        let is_grid = cells.iter().map(|&cell| bytes(cell)).sum::<usize>() == bytes(table);
        for id in Vec::from_iter(dom.subtree(table)) {
            if let Some(tag) = tag_for(dom, id) {
                dom.rename(id, if is_grid { tag } else { "div" });
            }
        }
    }
}

fn tag_for(dom: &Dom, id: Id) -> Option<&'static str> {
    match dom.attr(id, "role")? {
        "table" | "grid" | "treegrid" => Some("table"),
        "row" => Some("tr"),
        "cell" | "gridcell" => Some("td"),
        "columnheader" | "rowheader" => Some("th"),
        _ => None,
    }
}
