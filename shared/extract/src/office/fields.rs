//! Word's fields: an instruction, and then the result that is shown.

use super::line::{Line, Style};

/// Those that have begun and not ended.
#[derive(Default)]
pub struct Fields(Vec<Field>);

#[derive(Default)]
struct Field {
    instruction: String,
    has_result: bool,
    /// It is a page number, or stands within another's instruction.
    is_silent: bool,
    /// Holds the link of its result.
    style: Style,
}

/// The address in an instruction such as `HYPERLINK "https://example.org"`.
pub fn link(instruction: &str) -> Option<&str> {
    let rest = instruction.trim_start().strip_prefix("HYPERLINK")?;
    rest.split('"').nth(1).or(rest.split_whitespace().next())
}

/// Such a field's stored result is that of one page only.
pub fn is_page_number(instruction: &str) -> bool {
    matches!(
        instruction.split_whitespace().next(),
        Some("PAGE" | "NUMPAGES")
    )
}

impl Fields {
    pub fn begin(&mut self) {
        let outer = self.0.last();
        self.0.push(Field {
            is_silent: outer.is_some_and(|it| it.is_silent || !it.has_result),
            style: outer.map(|it| it.style.clone()).unwrap_or_default(),
            ..Field::default()
        });
    }

    pub fn separate(&mut self) {
        if let Some(field) = self.0.last_mut() {
            let instruction = std::mem::take(&mut field.instruction);
            field.has_result = true;
            field.is_silent |= is_page_number(&instruction);
            field.style = field.style.linked(link(&instruction));
        }
    }

    pub fn end(&mut self) {
        self.0.pop();
    }

    pub fn is_in_instruction(&self) -> bool {
        self.0.last().is_some_and(|it| !it.has_result)
    }

    pub fn is_object(&self) -> bool {
        self.0
            .last()
            .is_some_and(|it| it.instruction.trim_start().starts_with("EMBED"))
    }

    /// To the instruction that is open, or else to `line`.
    pub fn write(&mut self, text: &str, style: &Style, line: &mut Line) {
        match self.0.last_mut() {
            Some(field) if !field.has_result => field.instruction.push_str(text),
            Some(field) if field.is_silent => {}
            Some(field) if field.style.link.is_some() => {
                let link = field.style.link.clone();
                line.push(text, &Style { link, ..*style });
            }
            _ => line.push(text, style),
        }
    }
}
