//! Office files, told apart by their content.

mod chart;
mod doc;
mod docx;
mod drawing;
mod fields;
mod flow;
mod legacy;
mod line;
mod numbering;
mod odf;
mod package;
mod pptx;
mod rtf;
pub(crate) mod sheet;
mod slide_layout;
mod story;
mod symbol;
mod writer;
mod xml;

use std::io::Cursor;

use bytes::Bytes;
use moratus_core::locale::Locale;
use moratus_core::problem::{Code, Problem, Reason};
use moratus_sheet::Grid;
use office_oxide::DocumentFormat;
use office_oxide::cfb::{CfbReader, parse_summary_information};

use crate::Document;
use package::Package;
use sheet::Budget;
pub(crate) use writer::Writer;

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
const RTF: &[u8] = b"{\\rtf";
/// No honest file of this size holds more text than a document may.
const SMALL_FILE_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub(crate) enum Error {
    TooLarge,
    Damaged,
    Encrypted,
    NotOffice,
}

type Result<T> = std::result::Result<T, Error>;

pub fn has_signature(start: &[u8]) -> bool {
    let start = start.trim_ascii_start();
    [ZIP, COMPOUND_FILE, RTF]
        .iter()
        .any(|signature| start.starts_with(signature))
}

pub fn read(bytes: &Bytes, budget: Budget) -> std::result::Result<Document, Problem> {
    let mut out = Writer::within(budget);
    if bytes.starts_with(ZIP) {
        read_package(bytes, &mut out)?;
    } else if bytes.starts_with(COMPOUND_FILE) {
        read_compound_file(bytes, &mut out)?;
    } else {
        rtf::read(bytes, &mut out)?;
    }
    if (out.is_full() || out.is_abridged) && bytes.len() < SMALL_FILE_BYTES {
        return Err(Error::TooLarge.into());
    }
    Ok(out.finish())
}

/// Empty for a file that is no workbook. Each sheet has the budget to itself.
pub fn grids(bytes: &Bytes, locale: Locale) -> std::result::Result<Vec<Grid>, Problem> {
    let mut out = Writer::within(Budget::for_list());
    out.grids = Some((Vec::new(), locale));
    if bytes.starts_with(ZIP) {
        read_package(bytes, &mut out)?;
    } else if bytes.starts_with(COMPOUND_FILE) {
        read_compound_file(bytes, &mut out)?;
    }
    Ok(out.grids.unwrap_or_default().0)
}

pub fn is_xml_workbook(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start);
    start.contains("<Workbook") && start.contains("urn:schemas-microsoft-com:office:")
}

pub fn read_xml_workbook(text: &str, budget: Budget) -> std::result::Result<Document, Problem> {
    let mut out = Writer::within(budget);
    sheet::xml2003::read(text, &mut out)?;
    Ok(out.finish())
}

fn read_package(bytes: &[u8], out: &mut Writer) -> Result<()> {
    let package = Package::open(bytes)?;
    if package.has("content.xml") {
        return odf::read(&package, out);
    }
    let relations = package.relations("")?;
    let main = relations.of_kind("officeDocument").next();
    let main = main.ok_or(Error::NotOffice)?;
    if let Some(core) = package.related(&relations, "core-properties")? {
        out.title = core.root().text_of("title");
        out.author = core.root().text_of("creator");
    }
    if main.ends_with(".bin") {
        package.check_all()?;
        return sheet::xlsb::read(bytes, out);
    }
    let kinds = ["document", "workbook", "presentation"];
    let root = package.clone().stream(main)?.next(&[], &kinds)?;
    match root.ok_or(Error::NotOffice)?.root().name() {
        "document" => docx::read(&package, main, out),
        "workbook" => sheet::xlsx::read(&package, main, out),
        _ => pptx::read(&package, main, out),
    }
}

fn read_compound_file(bytes: &Bytes, out: &mut Writer) -> Result<()> {
    let mut file = CfbReader::new(Cursor::new(bytes)).map_err(|_| Error::Damaged)?;
    let summary = file
        .open_stream("\u{5}SummaryInformation")
        .unwrap_or_default();
    if let Some(summary) = parse_summary_information(&summary) {
        out.title = summary.title.unwrap_or_default();
        out.author = summary.author.unwrap_or_default();
    }
    if file.has_root_entry("EncryptedPackage") {
        Err(Error::Encrypted)
    } else if file.has_root_entry("WordDocument") {
        let main = file
            .open_stream("WordDocument")
            .map_err(|_| Error::Damaged)?;
        let Some(tables) = doc::table_stream(&main)? else {
            return legacy::read(bytes, DocumentFormat::Doc, out);
        };
        let tables = file.open_stream(tables).map_err(|_| Error::Damaged)?;
        doc::read(
            &main,
            &tables,
            &file.open_stream("Data").unwrap_or_default(),
            out,
        )
    } else if file.has_root_entry("PowerPoint Document") {
        legacy::read(bytes, DocumentFormat::Ppt, out)
    } else if let Some(name) = ["Workbook", "Book"]
        .into_iter()
        .find(|name| file.has_root_entry(name))
    {
        let records = file.open_stream(name).map_err(|_| Error::Damaged)?;
        sheet::xls::read(bytes, records, out)
    } else {
        Err(Error::NotOffice)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Problem {
        let (code, message) = match error {
            Error::TooLarge => (
                Code::TooLarge,
                "The file unpacks to too much, or is nested too deeply, to read.",
            ),
            Error::Damaged => (
                Code::UnsupportedContent,
                "The file is damaged or incomplete, and cannot be read.",
            ),
            Error::Encrypted => (
                Code::UnsupportedContent,
                "The file is protected by a password, and cannot be read.",
            ),
            Error::NotOffice => (
                Code::UnsupportedContent,
                "This is a plain archive, or a damaged file: it holds no document, workbook or slides.",
            ),
        };
        let reason = match error {
            Error::Damaged => Some(Reason::Damaged),
            Error::Encrypted => Some(Reason::Encrypted),
            Error::TooLarge | Error::NotOffice => None,
        };
        Problem {
            reason,
            ..Problem::new(code, message)
        }
    }
}
