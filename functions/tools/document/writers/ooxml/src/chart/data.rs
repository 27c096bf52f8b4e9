//! A chart's numbers, twice: in its workbook, and cached beside the references to that.
//!
//! Labels go down column A, and each series has a column with its name on top.

use moratus_markdown::model::{Chart, Series};
use rust_xlsxwriter::utility::column_number_to_name;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Workbook, XlsxError};

use crate::Xml;

const SHEET: &str = "Sheet1";

pub fn workbook(chart: &Chart) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    // The default is the clock, which would change the bytes on every run.
    let created = ExcelDateTime::from_ymd(2000, 1, 1)?;
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
    let sheet = workbook.add_worksheet().set_name(SHEET)?;
    sheet.set_column_width(0, 24)?;
    for (row, label) in (1..).zip(&chart.labels) {
        sheet.write_string(row, 0, label)?;
    }
    for (column, series) in (1..).zip(&chart.series) {
        sheet.set_column_width(column, 16)?;
        sheet.write_string(0, column, &series.name)?;
        for (row, value) in (1..).zip(&series.values) {
            if let Some(value) = value {
                sheet.write_number(row, column, *value)?;
            }
        }
    }
    workbook.save_to_buffer()
}

pub fn name(xml: &mut Xml, index: usize, series: &Series) {
    let cell = format!("{SHEET}!${}$1", column(index));
    strings(xml, "c:tx", &cell, std::slice::from_ref(&series.name));
}

pub fn labels(xml: &mut Xml, chart: &Chart) {
    strings(xml, "c:cat", &range("A", chart.labels.len()), &chart.labels);
}

pub fn values(xml: &mut Xml, index: usize, series: &Series) {
    xml.markup("<c:val><c:numRef>");
    xml.text("c:f", &[], &range(&column(index), series.values.len()));
    xml.markup("<c:numCache><c:formatCode>General</c:formatCode>");
    xml.val("c:ptCount", series.values.len());
    for (at, value) in series.values.iter().enumerate() {
        if let Some(value) = value {
            point(xml, at, &value.to_string());
        }
    }
    xml.markup("</c:numCache></c:numRef></c:val>");
}

fn column(series: usize) -> String {
    column_number_to_name(series as u16 + 1)
}

fn range(column: &str, rows: usize) -> String {
    format!("{SHEET}!${column}$2:${column}${}", rows + 1)
}

fn strings(xml: &mut Xml, name: &'static str, cells: &str, texts: &[String]) {
    xml.open(name, &[]);
    xml.open("c:strRef", &[]);
    xml.text("c:f", &[], cells);
    xml.open("c:strCache", &[]);
    xml.val("c:ptCount", texts.len());
    for (at, text) in texts.iter().enumerate() {
        point(xml, at, text);
    }
    xml.markup("</c:strCache></c:strRef>");
    xml.close(name);
}

fn point(xml: &mut Xml, index: usize, value: &str) {
    xml.open("c:pt", &[("idx", &index.to_string())]);
    xml.text("c:v", &[], value);
    xml.close("c:pt");
}
