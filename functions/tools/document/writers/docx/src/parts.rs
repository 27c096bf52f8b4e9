//! The parts beside the text: our own, a template's, or the two merged.

use moratus_writer_common::WriteError;
use moratus_writer_ooxml::{Relationships, theme_part};
use moratus_writer_template::{Element, Part};

use crate::plan::Plan;
use crate::story::Story;
use crate::{settings, styles, template};

impl Story<'_> {
    pub fn add_companions(
        &mut self,
        Plan {
            flow,
            page,
            contents,
            ..
        }: &Plan,
    ) -> Result<(), WriteError> {
        self.add_merged(
            "styles",
            styles::part(*page, &flow.numbering),
            |theirs, own| template::styles(theirs, own, *page),
        )?;
        self.add_merged("numbering", flow.numbering.part(), |theirs, own| {
            template::numbering(theirs, own, *page)
        })?;
        self.add_merged("fontTable", settings::fonts(), |theirs, _| theirs.clone())?;
        self.add_merged("theme", theme_part(), |theirs, _| theirs.clone())?;
        self.add_own(
            "settings",
            "settings.xml",
            settings::settings(page.edges.has_own_even_pages, contents.is_some()),
        );
        self.related.add("footnotes", "footnotes.xml");
        for edge in &page.edges.all {
            let id = match (edge.part, edge.pages) {
                (Some(part), _) => self.add_theirs(part, &edge.root),
                (None, "default") => {
                    self.add_own(edge.kind, &format!("{}.xml", edge.kind), edge.root.to_xml())
                }
                (None, pages) => self.add_own(
                    edge.kind,
                    &format!("{}-{pages}.xml", edge.kind),
                    edge.root.to_xml(),
                ),
            };
            self.edge_ids.push(id);
        }
        Ok(())
    }

    fn add_merged(
        &mut self,
        kind: &'static str,
        own: String,
        merge: impl FnOnce(&Element, Element) -> Element,
    ) -> Result<(), WriteError> {
        match self
            .page
            .design
            .part(kind)
            .and_then(|part| Some((part, part.root()?)))
        {
            Some((part, theirs)) => self.add_theirs(
                part,
                &merge(theirs, Element::parse(&own).map_err(WriteError::failed)?),
            ),
            None => self.add_own(kind, &format!("{kind}.xml"), own),
        };
        Ok(())
    }

    /// Both return the id of the relationship to it.
    fn add_own(&mut self, kind: &str, path: &str, xml: String) -> String {
        let family = if kind == "theme" {
            ""
        } else {
            "wordprocessingml."
        };
        self.file.package.add(path, &format!("{family}{kind}"), xml);
        self.related.add(kind, path)
    }

    fn add_theirs(&mut self, part: &Part, root: &Element) -> String {
        if let Some(template) = self.page.design.template() {
            self.file
                .package
                .copy_as(template, part, root, Relationships::default());
        }
        self.related.add(part.kind, &part.path)
    }
}
