//! Charts and pictures.

use moratus_markdown::model::{Chart, ChartKind, Image};
use moratus_writer_common::WriteError;
use moratus_writer_common::chart::title;
use moratus_writer_ooxml::{Package, chart};

use super::shapes::{RECTANGLE, Shapes};
use crate::design::Placeholder;
use crate::geometry::Area;

/// Any wider, and a pie's legend would stand far from it.
const WIDEST_PIE: f64 = 1.7;
/// In points for each pixel. A small picture would blur if it grew more.
const MAX_ENLARGEMENT: f64 = 1.5;

impl Shapes<'_> {
    /// `size` is that of the slide's text.
    pub fn chart(
        &mut self,
        package: &mut Package,
        content: &Chart,
        size: f64,
        placeholder: Option<Placeholder>,
        mut area: Area,
    ) -> Result<(), WriteError> {
        let parts = chart::parts(
            content,
            chart::Style {
                ink: self.design.ink,
                language: self.language,
                palette: &self.design.palette,
                text_points: (size * 0.7).max(10.0),
            },
        )?;
        let id = self
            .related
            .add("chart", &format!("../{}", package.add_chart(parts)));
        if content.kind == ChartKind::Pie {
            area = centred(area, area.width.min(area.height * WIDEST_PIE), area.height);
        }
        self.open_frame("Chart", title(content), placeholder, area);
        chart::graphic(&mut self.xml, &id);
        self.xml.close("p:graphicFrame");
        Ok(())
    }

    pub fn picture(
        &mut self,
        package: &mut Package,
        image: &Image,
        placeholder: Option<Placeholder>,
        area: Area,
    ) {
        let id = self.related.add(
            "image",
            &format!("../{}", package.add_picture(&image.picture)),
        );
        let (width, height) = (
            f64::from(image.picture.width),
            f64::from(image.picture.height),
        );
        let scale = (area.width / width)
            .min(area.height / height)
            .min(MAX_ENLARGEMENT);
        self.xml.markup("<p:pic><p:nvPicPr>");
        self.identify("Picture", &image.alt);
        self.xml
            .markup(r#"<p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr>"#);
        self.role(placeholder);
        self.xml.markup("</p:nvPicPr><p:blipFill>");
        self.xml.empty("a:blip", &[("r:embed", &id)]);
        self.xml
            .markup("<a:stretch><a:fillRect/></a:stretch></p:blipFill><p:spPr>");
        self.transform("a:xfrm", centred(area, width * scale, height * scale));
        self.xml.markup(RECTANGLE);
        self.xml.markup("</p:spPr></p:pic>");
    }
}

/// At the top of the area, so that it lines up with any text beside it.
fn centred(area: Area, width: f64, height: f64) -> Area {
    Area {
        x: area.x + (area.width - width) / 2.0,
        y: area.y,
        width,
        height,
    }
}
