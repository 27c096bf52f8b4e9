//! What stands within a paragraph.

use super::{Reader, math};
use crate::office::flow::{Block, UNREAD_OBJECT};
use crate::office::line::{Line, Style};
use crate::office::xml::Node;
use crate::office::{Result, drawing, fields, symbol};

impl Reader<'_> {
    /// Text boxes, charts and pictures go to `anchored`.
    pub(super) fn inline(
        &mut self,
        parent: Node,
        style: &Style,
        line: &mut Line,
        anchored: &mut Vec<Block>,
    ) -> Result<()> {
        for node in parent.children() {
            let id = || node.attr("id").unwrap_or_default();
            match node.name() {
                "" | "pPr" | "rPr" | "sdtPr" | "del" | "moveFrom" | "rt" => {}
                "r" => {
                    let own = node.child("rPr");
                    if let Some((style, font)) = self.styles.run(own, &self.of_paragraph, style) {
                        font.clone_into(&mut self.font);
                        self.inline(node, &style, line, anchored)?;
                    }
                }
                "t" => self
                    .fields
                    .write(&symbol::text(&self.font, &node.text()), style, line),
                "tab" | "ptab" => line.plain("\t"),
                "br" | "cr" => line.plain("\n"),
                "noBreakHyphen" => self.fields.write("-", style, line),
                "sym" => {
                    let code = u32::from_str_radix(node.attr("char").unwrap_or_default(), 16);
                    let sign = symbol::of_font(
                        node.attr("font").unwrap_or_default(),
                        code.unwrap_or(0xfffd),
                    );
                    self.fields.write(&sign.to_string(), style, line);
                }
                "oMath" => line.plain(&format!(" {} ", math(node))),
                "hyperlink" => {
                    let style = style.linked(self.relations.target(node.attr("r:id")));
                    self.inline(node, &style, line, anchored)?;
                }
                "fldSimple" => {
                    let instruction = node.attr("instr").unwrap_or_default();
                    if !fields::is_page_number(instruction) {
                        self.inline(
                            node,
                            &style.linked(fields::link(instruction)),
                            line,
                            anchored,
                        )?;
                    }
                }
                "fldChar" => self.field(node, line),
                "instrText" if self.fields.is_in_instruction() => {
                    self.fields.write(&node.text(), style, line)
                }
                "footnoteReference" => self.note("footnote", id(), line)?,
                "endnoteReference" => self.note("endnote", id(), line)?,
                "commentReference" => self.note("comment", id(), line)?,
                "AlternateContent" => {
                    if let Some(chosen) = drawing::alternative(node) {
                        self.inline(chosen, style, line, anchored)?;
                    }
                }
                "txbxContent" => anchored.extend(self.story(node)?),
                "docPr" => anchored.extend(node.attr("descr").and_then(Block::picture)),
                "textpath" => anchored.extend(node.attr("string").map(Block::text)),
                "OLEObject" => line.plain(UNREAD_OBJECT),
                "graphicData" => match drawing::graphic(node, self.package, self.relations)? {
                    Some(blocks) => anchored.extend(blocks),
                    None => self.inline(node, style, line, anchored)?,
                },
                _ => self.inline(node, style, line, anchored)?,
            }
        }
        Ok(())
    }

    fn field(&mut self, mark: Node, line: &mut Line) {
        match mark.attr("fldCharType") {
            Some("begin") => {
                self.fields.begin();
                if let Some(check_box) = mark.find("checkBox") {
                    let state = check_box.child("checked").or(check_box.child("default"));
                    line.plain(if state.is_some_and(super::styles::is_on) {
                        "☒"
                    } else {
                        "☐"
                    });
                }
                if let Some(list) = mark.find("ddList") {
                    let chosen = list.child("result").and_then(|it| it.number("val"));
                    let entry = list.all("listEntry").nth(chosen.unwrap_or(0));
                    line.plain(entry.and_then(|it| it.attr("val")).unwrap_or_default());
                }
            }
            Some("separate") => self.fields.separate(),
            Some("end") => self.fields.end(),
            _ => {}
        }
    }
}
