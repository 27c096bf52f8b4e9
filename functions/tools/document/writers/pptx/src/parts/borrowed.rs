//! A template's masters and layouts, as parts of the new file.

use std::collections::HashSet;

use moratus_markdown::Warnings;
use moratus_markdown::model::Document;
use moratus_writer_ooxml::{Package, Relationships};
use moratus_writer_template::{Element, Part, Template, is_about_sample, renewed};

use super::MASTER_ID;
use super::edges::footer_text;
use crate::design::{Design, area_of, placeholder_of};
use crate::geometry::Layout;

/// Of the slide's height: where fixed words are a header, and where a footer.
const TOP: f64 = 0.08;
const FOOT: f64 = 0.86;

/// Gives each master's id and path. Masters and layouts are counted anew, from one range.
pub fn add_masters(
    package: &mut Package,
    template: &Template,
    design: &Design,
    document: &Document,
    warnings: &mut Warnings,
) -> Vec<(usize, String)> {
    let first_line = |shape: &Element| {
        shape
            .child("p:txBody/a:p")
            .map(Element::text)
            .filter(|it| !it.is_empty())
    };
    let shapes = template
        .parts
        .iter()
        .filter_map(Part::root)
        .flat_map(|it| it.all("p:sp"));
    let prompts = HashSet::<_>::from_iter(
        shapes
            .filter(|it| {
                placeholder_of(it).is_some_and(|it| matches!(it.kind, None | Some("body")))
            })
            .filter_map(first_line),
    );
    let mut cleared = |part: &Part, is_shown: bool| {
        let mut root = part.root().cloned().unwrap_or_default();
        let unheard = &mut Warnings::default();
        let warnings = if is_shown { &mut *warnings } else { unheard };
        let mut kept = |mut shape: Element| {
            let (Some(line), Some(area), None) =
                (first_line(&shape), area_of(&shape), placeholder_of(&shape))
            else {
                return Some(shape);
            };
            let (place, given) = match area.y / design.slide.height {
                // A placeholder that has lost its mark would print its prompt on every slide.
                _ if prompts.contains(&line) => return None,
                _ if area.height > 2.0 * TOP * design.slide.height => return Some(shape),
                ..TOP => ("header", &document.header),
                FOOT.. => ("footer", &document.footer),
                _ => return Some(shape),
            };
            if given.is_none() {
                shape.change_all("a:p", &mut |it| {
                    retype(it, |text| renewed(text, None, place, warnings))
                });
            }
            (given.is_none() || !shape.all("a:fld").is_empty()).then_some(shape)
        };
        root.change_all("p:spTree", &mut |tree| tree.replace_children(&mut kept));
        // Or a slide that someone adds would have the old words.
        root.change_all("p:sp", &mut |shape| {
            let is_footer = placeholder_of(shape).is_some_and(|it| it.kind == Some("ftr"));
            if is_footer && (document.footer.is_some() || is_about_sample(&shape.text())) {
                retype(shape, |text| footer_text(document, text, warnings));
            }
        });
        root
    };
    let (mut masters, mut id) = (Vec::<(usize, String)>::new(), MASTER_ID);
    for master in template.masters() {
        if masters.iter().any(|it| it.1 == master.path) {
            continue;
        }
        let is_used = |part: &Part| {
            Layout::ALL
                .iter()
                .any(|it| design.layout(*it).path == part.path)
        };
        for layout in template.related(master, "slideLayout") {
            let mut related = Relationships::default();
            related.add_as("rIdMaster", "slideMaster", &format!("../{}", master.path));
            package.copy_as(template, layout, &cleared(layout, is_used(layout)), related);
        }
        let mut root = cleared(master, template.layouts(master).any(is_used));
        masters.push((id, master.path.clone()));
        root.change_all("p:sldLayoutId", &mut |it| {
            id += 1;
            it.set("id", id);
        });
        id += 1;
        package.copy_as(template, master, &root, Relationships::default());
    }
    masters
}

/// Words that change get the look of their first run. Fields stay.
fn retype(holder: &mut Element, change: impl FnOnce(&str) -> String) {
    let old = String::from_iter(holder.all("a:r").into_iter().map(Element::text));
    let mut new = change(&old);
    if new != old {
        holder.change_all("a:r", &mut |run| {
            run.change_all("a:t", &mut |it| it.set_text(&std::mem::take(&mut new)))
        });
    }
}
