//! PowerPoint's `.pptx`.

use std::collections::HashMap;

use kurbo::Rect;

use super::flow::{Block, UNREAD_OBJECT, by_author, labelled};
use super::line::{Line, one_line};
use super::package::{Package, Relations};
use super::xml::Node;
use super::{Error, Result, Writer, drawing, slide_layout};

struct Slide<'a> {
    package: &'a Package<'a>,
    relations: &'a Relations,
    title: Option<String>,
    blocks: Vec<Block>,
    footer: Vec<Block>,
}

pub fn heading(number: usize, title: &str, is_hidden: bool) -> Block {
    let hidden = if is_hidden { " (hidden)" } else { "" };
    let colon = if title.is_empty() { "" } else { ": " };
    Block::Heading(
        2,
        Line::from(&*format!("Slide {number}{hidden}{colon}{title}")),
    )
}

pub fn read(package: &Package, main: &str, out: &mut Writer) -> Result<()> {
    let presentation = package.tree(main)?.ok_or(Error::Damaged)?;
    let parts = package.relations(main)?;
    let mut authors = HashMap::new();
    for kind in ["commentAuthors", "authors"] {
        for author in package
            .related(&parts, kind)?
            .iter()
            .flat_map(|it| it.root().children())
        {
            if let (Some(id), Some(name)) = (author.attr("id"), author.attr("name")) {
                authors.insert(id.to_owned(), format!("{name:.200}"));
            }
        }
    }
    let slides = presentation.root().child("sldIdLst").into_iter();
    for (number, slide) in (1..).zip(slides.flat_map(|list| list.all("sldId"))) {
        if out.is_full() {
            break;
        }
        let part = parts.target(slide.attr("r:id")).ok_or(Error::Damaged)?;
        let tree = package.tree(part)?.ok_or(Error::Damaged)?;
        let relations = package.relations(part)?;
        let area = slide_layout::slide_area(presentation.root());
        let slide = Slide::read(tree.root(), area, package, &relations)?;
        let is_hidden = matches!(tree.root().attr("show"), Some("0" | "false"));
        out.write(vec![heading(
            number,
            &slide.title.unwrap_or_default(),
            is_hidden,
        )]);
        out.write(slide.blocks);
        out.once("Footer:", slide.footer);
        if let Some(part) = relations.of_kind("notesSlide").next() {
            let (tree, relations) = (package.tree(part)?, package.relations(part)?);
            let shapes = tree.iter().flat_map(|it| it.root().descendants("sp"));
            let bodies = shapes.filter(|it| matches!(placeholder(*it), None | Some("body")));
            let bodies = bodies.filter_map(|shape| shape.child("txBody"));
            let notes = bodies.flat_map(|body| drawing::text(body, &relations, false));
            out.write(labelled("Speaker notes:", notes.collect()));
        }
        if let Some(comments) = package.related(&relations, "comments")? {
            for comment in comments.root().all("cm") {
                for said in [comment].into_iter().chain(comment.descendants("reply")) {
                    let author = said.attr("authorId").and_then(|id| authors.get(id));
                    let blocks = match said.child("txBody") {
                        Some(body) => drawing::text(body, &Relations::default(), false),
                        None => vec![Block::text(&said.text_of("text"))],
                    };
                    out.write(labelled(
                        &by_author("Comment", author.map_or("", |it| it)),
                        blocks,
                    ));
                }
            }
        }
    }
    Ok(())
}

fn placeholder(shape: Node<'_>) -> Option<&str> {
    let placeholder = shape.path(&["nvSpPr", "nvPr", "ph"])?;
    Some(placeholder.attr("type").unwrap_or("obj"))
}

impl<'a> Slide<'a> {
    fn read(
        root: Node,
        area: Option<Rect>,
        package: &'a Package,
        relations: &'a Relations,
    ) -> Result<Slide<'a>> {
        let mut slide = Slide {
            package,
            relations,
            title: None,
            blocks: Vec::new(),
            footer: Vec::new(),
        };
        slide.shapes(root.find("spTree").ok_or(Error::Damaged)?, area)?;
        Ok(slide)
    }

    fn shapes(&mut self, group: Node, area: Option<Rect>) -> Result<()> {
        let shapes = Vec::from_iter(
            group
                .children()
                .filter(|it| slide_layout::is_shown(*it, area)),
        );
        let pairs = slide_layout::pairs(&shapes);
        for (place, &shape) in shapes.iter().enumerate() {
            if let Some(pair) = pairs.iter().find(|it| it.contains(&place)) {
                if pair[0] == place {
                    self.pair(pair.map(|it| shapes[it]));
                }
                continue;
            }
            match shape.name() {
                "sp" => self.shape(shape),
                "grpSp" => self.shapes(shape, None)?,
                "AlternateContent" => {
                    drawing::alternative(shape).map_or(Ok(()), |it| self.shapes(it, area))?
                }
                "pic" => {
                    let description = shape.find("cNvPr").and_then(|it| it.attr("descr"));
                    self.blocks.extend(description.and_then(Block::picture));
                }
                "graphicFrame" => {
                    let data = shape.find("graphicData").ok_or(Error::Damaged)?;
                    let blocks = drawing::graphic(data, self.package, self.relations)?;
                    let unread = || vec![Block::text(UNREAD_OBJECT)];
                    self.blocks.extend(blocks.unwrap_or_else(unread));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn pair(&mut self, shapes: [Node; 2]) {
        let mut line = Line::default();
        for paragraph in shapes.iter().filter_map(|it| it.find("p")) {
            if !line.is_blank() {
                line.plain(if line.text().trim_end().ends_with(':') {
                    " "
                } else {
                    ": "
                });
            }
            line.append(&drawing::line(paragraph, self.relations));
        }
        self.blocks.push(Block::Paragraph(line));
    }

    fn shape(&mut self, shape: Node) {
        let Some(body) = shape.child("txBody") else {
            return;
        };
        match placeholder(shape) {
            Some("sldNum") => {}
            Some("ftr" | "dt") => self
                .footer
                .extend(drawing::text(body, self.relations, false)),
            Some("title" | "ctrTitle") if self.title.is_none() => {
                let lines = body
                    .all("p")
                    .map(|it| drawing::line(it, self.relations).markdown());
                self.title = Some(one_line(&Vec::from_iter(lines).join("\n")));
            }
            kind => {
                let has_bullets = matches!(kind, Some("obj" | "body")) && body.all("p").count() > 1;
                self.blocks
                    .extend(drawing::text(body, self.relations, has_bullets));
            }
        }
    }
}
