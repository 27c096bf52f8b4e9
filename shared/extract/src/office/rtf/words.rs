//! What each control word does.

use super::{Reader, Target};
use crate::office::Result;
use crate::office::flow::UNREAD_OBJECT;
use crate::office::line::Script;
use crate::office::story::{MAX_NESTING, Paragraph, RowShape};

impl Reader {
    /// An optional word that is not known here makes its whole group be skipped.
    pub(super) fn word(
        &mut self,
        name: &str,
        number: Option<i32>,
        is_optional: bool,
    ) -> Result<()> {
        if let ("u", Some(unit)) = (name, number) {
            self.units.push(unit as u16);
            self.to_skip = self.state.substitutes.unwrap_or(1);
            return Ok(());
        }
        self.flush();
        self.to_skip = 0;
        if let Some(target) = target(name) {
            return self.enter(target);
        }
        match name {
            "fldrslt" => self.start_field_result(),
            // These hold text, or what ends a row.
            "shpinst" | "nesttableprops" | "do" | "ud" | "shppict" | "cs" => {}
            "objdata" | "moMath" if !self.state.is_deleted => {
                self.emit(if name == "objdata" {
                    UNREAD_OBJECT
                } else {
                    " [An equation is not read.] "
                });
                self.state.target = Target::Skipped;
            }
            _ if is_optional => self.state.target = Target::Skipped,
            _ => match character(name) {
                Some(text) => self.emit(text),
                None => {
                    self.format(name, number);
                    if self.state.target == Target::Text || self.state.target.is_story() {
                        self.structure(name, number.unwrap_or(0));
                    }
                }
            },
        }
        Ok(())
    }

    fn format(&mut self, name: &str, number: Option<i32>) {
        let (state, is_on, value) = (&mut self.state, number != Some(0), number.unwrap_or(0));
        let count = usize::try_from(value).unwrap_or(0);
        match name {
            "ansicpg" => self.encoding = codepage::to_encoding(value as u16),
            "mac" => self.encoding = Some(encoding_rs::MACINTOSH),
            "deff" => self.default_font = number,
            "f" => state.font = number,
            "fcharset" => {
                self.fonts.entry(state.font).or_default().encoding =
                    code_page(value).and_then(codepage::to_encoding)
            }
            "uc" => state.substitutes = Some(count),
            "plain" => {
                (state.style.script, state.style.struck) = (Script::Baseline, false);
                (state.is_deleted, state.is_hidden, state.font) = (false, false, None);
            }
            "super" | "sub" | "nosupersub" => {
                state.style.script = Script::of_name(if is_on { name } else { "" })
            }
            "up" => state.style.script = Script::of_half_points(number.unwrap_or(6)),
            "dn" => state.style.script = Script::of_half_points(-number.unwrap_or(6)),
            "strike" | "striked" => state.style.struck = is_on,
            "deleted" | "mvf" => state.is_deleted = is_on,
            "v" => state.is_hidden = is_on,
            "pard" => state.paragraph = Paragraph::default(),
            "s" if state.target == Target::Styles => self.style_number = value,
            "s" => state.paragraph.heading = self.headings.get(&value).copied(),
            "outlinelevel" => state.paragraph.heading = (count < 9).then_some(count + 1),
            "ilvl" => state.paragraph.list_level = count,
            "intbl" => state.paragraph.nesting = state.paragraph.nesting.max(1),
            "itap" => state.paragraph.nesting = count.min(MAX_NESTING),
            _ => {}
        }
    }

    fn structure(&mut self, name: &str, value: i32) {
        let paragraph = self.state.paragraph;
        let inner = paragraph.nesting.max(2);
        let shape = &mut self.story.shapes[usize::from(paragraph.nesting > 1)];
        match name {
            "par" if self.state.is_deleted => {}
            "par" | "sect" => self.story.end_paragraph(paragraph),
            "cell" => self.story.end_cell(Paragraph {
                nesting: 1,
                ..paragraph
            }),
            "nestcell" => self.story.end_cell(Paragraph {
                nesting: inner,
                ..paragraph
            }),
            "row" => self.story.end_row(1),
            "nestrow" => self.story.end_row(inner),
            "trowd" => *shape = RowShape::default(),
            "trhdr" => shape.is_header = true,
            "clmrg" => shape.next.joins_left = true,
            "clvmrg" => shape.next.joins_above = true,
            "cellx" => {
                shape.next.right = value;
                shape.cells.push(std::mem::take(&mut shape.next));
            }
            _ => {}
        }
    }
}

fn target(name: &str) -> Option<Target> {
    Some(match name {
        "fonttbl" => Target::Fonts,
        "stylesheet" => Target::Styles,
        "info" => Target::Nothing,
        "title" => Target::Title,
        "author" => Target::Author,
        "listtext" | "pntext" => Target::Marker,
        "fldinst" => Target::Instruction,
        "atnauthor" => Target::Commenter,
        "footnote" => Target::Note,
        "annotation" => Target::Comment,
        "shptxt" | "dptxbxtext" => Target::TextBox,
        "header" | "headerl" | "headerr" | "headerf" => Target::Margin("Header:"),
        "footer" | "footerl" | "footerr" | "footerf" => Target::Margin("Footer:"),
        "colortbl" | "pict" | "sp" | "shprslt" | "nonshppict" | "nonesttables" | "xe" | "tc"
        | "pn" | "listtable" | "listoverridetable" | "revtbl" | "ftnsep" | "ftnsepc"
        | "aftnsep" | "aftnsepc" => Target::Skipped,
        _ => return None,
    })
}

fn character(name: &str) -> Option<&'static str> {
    Some(match name {
        "tab" => "\t",
        "line" | "page" | "column" => "\n",
        "~" => "\u{a0}",
        "_" => "-",
        "emspace" | "enspace" | "qmspace" => " ",
        "emdash" => "—",
        "endash" => "–",
        "bullet" => "•",
        "lquote" => "‘",
        "rquote" => "’",
        "ldblquote" => "“",
        "rdblquote" => "”",
        _ => return None,
    })
}

/// Of a font's character set.
fn code_page(charset: i32) -> Option<u16> {
    Some(match charset {
        0 => 1252,
        77 => 10000,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => return None,
    })
}
