//! Reads a batch's items from a file. What is wrong with one row fails that item. What is wrong
//! with the whole, or has two readings, is a message that names the cause.

mod delimited;
mod header;
mod item;
mod items;
mod lines;
mod template;
mod workbook;

use moratus_core::locale::Locale;

pub use delimited::Rows;
pub use item::{Item, MAX_ITEMS};
pub use items::{MAX_ID_CHARS, MAX_INPUT_BYTES};
pub use template::Template;
pub use workbook::{digits, moment};

/// `çğıöşüâîû`, `ÇĞİÖŞÜÂÎÛ` and `‘’“”–`, as Excel saves them in Turkish.
const TURKISH_BYTES: &[u8] =
    b"\xe7\xf0\xfd\xf6\xfe\xfc\xe2\xee\xfb\xc7\xd0\xdd\xd6\xde\xdc\xc2\xce\xdb\x91\x92\x93\x94\x96";
const MAX_COLUMNS: usize = 256;
/// Of all cells and requests together.
const MAX_TEXT_BYTES: usize = 32 << 20;
/// Beside the items, room for titles and repeated headers.
const MAX_ROWS: usize = MAX_ITEMS + 1000;

pub struct Sheet {
    pub columns: Vec<String>,
    /// None has a slot yet.
    pub items: Vec<Item>,
}

struct Table {
    columns: Vec<String>,
    rows: Vec<Row>,
}

/// One that is not empty.
#[derive(Default)]
pub struct Row {
    /// As a spreadsheet numbers it.
    pub number: usize,
    pub cells: Vec<String>,
    flaw: Option<String>,
}

pub fn read(
    file_name: &str,
    bytes: &[u8],
    template: Option<&Template>,
    locale: Locale,
) -> Result<Sheet, String> {
    let text = |bytes| text(bytes, locale);
    let wanted = template.map_or_else(|| vec![item::INPUT], Template::columns);
    let extension = file_name
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension);
    let table = match extension.to_lowercase().as_str() {
        "xlsx" | "xlsm" => workbook::read(bytes, &wanted)?,
        "csv" => delimited::read(&text(bytes)?, b",;\t|", &wanted)?,
        "tsv" | "tab" => delimited::read(&text(bytes)?, b"\t,;|", &wanted)?,
        "jsonl" | "ndjson" | "json" => lines::of_json(&text(bytes)?, &wanted)?,
        // Excel saves its "Unicode Text" table under this name.
        "txt" | "" => match text(bytes)? {
            text if delimited::is_tabbed(&text, &wanted) => delimited::read(&text, b"\t", &wanted)?,
            text => lines::of_text(&text, &wanted)?,
        },
        _ => return Err("The file's name must end in .csv, .tsv, .xlsx, .jsonl or .txt.".into()),
    };
    items::of(table, template)
}

fn text(bytes: &[u8], locale: Locale) -> Result<String, String> {
    // A few Turkish names also fit the Romanian and Icelandic encodings.
    let is_turkish = |byte: &u8| byte.is_ascii() || TURKISH_BYTES.contains(byte);
    let hint = (locale == Locale::Tr || bytes.iter().all(is_turkish)).then_some("tr");
    let text = moratus_charset::decode_from(bytes, None, hint).text;
    if text.contains('\0') {
        return Err(
            "The file is not the text that its name says. Save it as CSV UTF-8, or as .xlsx."
                .into(),
        );
    }
    Ok(plain_lines(&text))
}

/// With `\n` alone as the end of a line, and out of any code fence.
pub fn plain_lines(text: &str) -> String {
    unfenced(&text.replace("\r\n", "\n").replace('\r', "\n")).to_owned()
}

/// A list that was copied from a chat comes in a code fence. Its first line stays, as an empty one.
fn unfenced(text: &str) -> &str {
    let inside = text
        .strip_prefix("```")
        .and_then(|rest| rest.trim_end().strip_suffix("```"));
    inside
        .and_then(|inside| Some(&inside[inside.find('\n')?..]))
        .unwrap_or(text)
}

fn too_many() -> String {
    format!("A batch may have at most {MAX_ITEMS} items. Split the file.")
}

fn too_wide() -> String {
    format!("A table may have at most {MAX_COLUMNS} columns.")
}

fn too_much_text() -> String {
    format!(
        "The items may hold at most {} MB of text in all.",
        MAX_TEXT_BYTES >> 20
    )
}

/// Takes all of `rows`, but stops reading at the first one too many.
fn bounded(rows: impl Iterator<Item = Row>) -> Result<Vec<Row>, String> {
    let rows = Vec::from_iter(rows.take(MAX_ROWS + 1));
    (rows.len() <= MAX_ROWS)
        .then_some(rows)
        .ok_or_else(too_many)
}
