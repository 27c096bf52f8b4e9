//! Each format's writer and names.

use moratus_markdown::model::Document;
use moratus_tools::Format;
use moratus_writer_common::{Options, WriteError, Written};

pub fn write(document: &Document, format: Format, options: Options) -> Result<Written, WriteError> {
    match format {
        Format::Docx => moratus_writer_docx::write(document, options),
        Format::Pdf => moratus_writer_pdf::write(document, options),
        Format::Xlsx => moratus_writer_xlsx::write(document, options),
        Format::Pptx => moratus_writer_pptx::write(document, options),
    }
}

pub fn extension_and_media_type(format: Format) -> (&'static str, &'static str) {
    match format {
        Format::Docx => (
            "docx",
            "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        ),
        Format::Pdf => ("pdf", "application/pdf"),
        Format::Xlsx => (
            "xlsx",
            "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        ),
        Format::Pptx => (
            "pptx",
            "application/vnd.openxmlformats-officedocument.presentationml.presentation",
        ),
    }
}
