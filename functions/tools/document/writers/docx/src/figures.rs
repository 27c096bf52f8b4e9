//! Charts and pictures, each in a paragraph of its own.

use moratus_markdown::language::Language;
use moratus_markdown::model::{Chart, Image};
use moratus_markdown::text::excerpt;
use moratus_writer_common::numbers::{decimals_for, grouped};
use moratus_writer_common::{WriteError, chart};
use moratus_writer_ooxml::chart::Style;
use moratus_writer_ooxml::{self as ooxml, Attributes, DRAWING_NAMESPACE, Xml, emu};

use crate::page::Page;
use crate::paragraph::Paragraph;
use crate::story::Story;

const PLACEMENT: &str = "http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing";
const PICTURE: &str = "http://schemas.openxmlformats.org/drawingml/2006/picture";
const CHART_TEXT: usize = 180;
/// 10.6 cm, which leaves most of a page for text.
const MAX_PICTURE_HEIGHT: usize = 6000;
/// At 96 to the inch. A picture is never enlarged past that.
const PIXEL: f64 = 15.0;
const MAX_DESCRIPTION: usize = 600;

pub enum Figure<'a> {
    Chart(&'a Chart),
    Image(&'a Image),
}

impl Figure<'_> {
    /// Its width and height.
    pub fn size(&self, page: Page, indent: usize) -> (usize, usize) {
        let room = page.text_width().saturating_sub(indent);
        match self {
            Self::Chart(it) => (room, page.density.figure(chart::height(it) as usize * 20)),
            Self::Image(Image { picture, .. }) => {
                let [width, height] = [picture.width, picture.height].map(f64::from);
                let tallest = page.density.figure(MAX_PICTURE_HEIGHT) as f64;
                let scale = PIXEL.min(room as f64 / width).min(tallest / height);
                let scaled = |pixels: f64| ((pixels * scale).round() as usize).max(1);
                (scaled(width), scaled(height))
            }
        }
    }
}

impl Story<'_> {
    pub fn figure(&mut self, paragraph: Paragraph, figure: &Figure) -> Result<(), WriteError> {
        let (width, height) = figure.size(self.page, paragraph.indent);
        let [width, height] = [width, height].map(|twips| emu(twips as f64 / 20.0));
        let extent = [("cx", width.as_str()), ("cy", &height)];
        let (id, language) = (self.next_id(), self.file.language);
        let (kind, description) = match figure {
            Figure::Chart(chart) => (language.word("Chart", "Grafik"), describe(chart, language)),
            Figure::Image(image) => (language.word("Picture", "Resim"), image.alt.clone()),
        };
        let name = format!("{kind} {id}");
        let identity = [
            ("id", id.as_str()),
            ("name", &name),
            ("descr", &description),
        ];

        self.open_paragraph(paragraph);
        self.xml.markup("<w:r><w:drawing>");
        // Left unsaid, the distances from the text are not zero in LibreOffice.
        let flush = ["distT", "distB", "distL", "distR"].map(|side| (side, "0"));
        self.xml.open(
            "wp:inline",
            &[[("xmlns:wp", PLACEMENT)].as_slice(), &flush].concat(),
        );
        self.xml.empty("wp:extent", &extent);
        self.xml.empty("wp:docPr", &identity);
        match figure {
            Figure::Chart(chart) => {
                let points = self.page.density.type_size(CHART_TEXT) as f64 / 20.0;
                let path = self.file.package.add_chart(ooxml::chart::parts(
                    chart,
                    Style {
                        ink: "tx1",
                        language,
                        palette: &self.page.design.palette,
                        text_points: points,
                    },
                )?);
                ooxml::chart::graphic(&mut self.xml, &self.related.add("chart", &path));
            }
            Figure::Image(image) => {
                let path = self.file.package.add_picture(&image.picture);
                picture(
                    &mut self.xml,
                    &self.related.add("image", &path),
                    &identity,
                    &extent,
                );
            }
        }
        self.xml.markup("</wp:inline></w:drawing></w:r></w:p>");
        Ok(())
    }
}

fn picture(xml: &mut Xml, relationship: &str, identity: Attributes, extent: Attributes) {
    let drawing = [("xmlns:a", DRAWING_NAMESPACE)];
    xml.open("wp:cNvGraphicFramePr", &[]);
    xml.empty(
        "a:graphicFrameLocks",
        &[drawing[0], ("noChangeAspect", "1")],
    );
    xml.close("wp:cNvGraphicFramePr");
    xml.open("a:graphic", &drawing);
    xml.open("a:graphicData", &[("uri", PICTURE)]);
    xml.open("pic:pic", &[("xmlns:pic", PICTURE)]);
    xml.open("pic:nvPicPr", &[]);
    xml.empty("pic:cNvPr", identity);
    xml.markup("<pic:cNvPicPr/></pic:nvPicPr><pic:blipFill>");
    xml.empty("a:blip", &[("r:embed", relationship)]);
    xml.markup("<a:stretch><a:fillRect/></a:stretch></pic:blipFill>");
    xml.markup(r#"<pic:spPr><a:xfrm><a:off x="0" y="0"/>"#);
    xml.empty("a:ext", extent);
    xml.markup(r#"</a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr>"#);
    xml.markup("</pic:pic></a:graphicData></a:graphic>");
}

/// What a screen reader says: the title, then the values.
fn describe(chart: &Chart, language: &Language) -> String {
    let series = chart.series.iter().map(|series| {
        let decimals = decimals_for(series.values.iter().flatten().copied());
        let points = chart
            .labels
            .iter()
            .zip(&series.values)
            .filter_map(|(label, value)| {
                value.map(|value| format!("{label}: {}", grouped(value, decimals, language)))
            });
        [series.name.clone(), points.collect::<Vec<_>>().join("; ")]
    });
    let sentences = [chart.title.clone()].into_iter().chain(series.flatten());
    let sentences: Vec<_> = sentences.filter(|sentence| !sentence.is_empty()).collect();
    excerpt(&sentences.join(". "), MAX_DESCRIPTION).to_string()
}
