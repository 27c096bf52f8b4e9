//! Each checked figure, with what its source says.

use moratus_markdown::model::Alignment;
use moratus_writer_common::evidence::{Evidence, Standing};
use rust_xlsxwriter::{Worksheet, XlsxError};

use crate::sheet::{Book, Sheet};
use crate::style::Style;
use crate::text::Text;
use crate::{MAX_ROWS, measure};

/// Each title in English and Turkish, and its width in pixels.
const COLUMNS: [(&str, &str, f64); 6] = [
    ("Figure", "Sayı", 110.0),
    ("Where", "Geçtiği yer", 240.0),
    ("Finding", "Sonuç", 240.0),
    ("Quote", "Alıntı", 340.0),
    ("Compare", "Karşılaştırın", 240.0),
    ("Source", "Kaynak", 240.0),
];

/// The doubtful ones come first.
pub fn sheet(book: &mut Book, name: &str, evidence: &[Evidence]) -> Result<Worksheet, XlsxError> {
    let language = &book.document.language;
    let (body, header) = (Style::body(Alignment::Left), Style::header(Alignment::Left));
    let mut sheet = Sheet::new(book, name, &COLUMNS.map(|it| it.2))?;
    sheet.fix_header()?;
    sheet.set_height(0, 30.0)?;
    for (column, (english, turkish, _)) in (0..).zip(COLUMNS) {
        sheet.text(
            0,
            column,
            Text::plain(language.word(english, turkish)),
            &header,
        )?;
    }
    let mut sorted = Vec::from_iter(evidence.iter().take(MAX_ROWS - 1));
    sorted.sort_by_key(|it| it.standing != Standing::Doubtful);
    for (row, it) in (1..).zip(&sorted) {
        let verdict = if it.standing == Standing::Doubtful {
            format!("⚠ {}", it.verdict)
        } else {
            it.verdict.to_owned()
        };
        let cells = [
            Some(&it.text),
            Some(&it.context),
            Some(&verdict),
            it.quote.as_ref(),
            it.instead.as_ref(),
            it.source.as_ref(),
        ];
        let mut height = 0.0_f64;
        for ((column, cell), (.., width)) in (0..).zip(cells).zip(COLUMNS) {
            let text = Text::plain(cell.map_or("", String::as_str));
            height = height.max(measure::height(&text, &body, width));
            sheet.text(row, column, text, &body)?;
        }
        sheet.set_height(row, height + 6.0)?;
    }
    sheet.trust_text(sorted.len() as u32)?;
    Ok(sheet.grid)
}
