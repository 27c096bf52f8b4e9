//! Small PDFs, written by hand, in Helvetica and Helvetica-Bold.

mod limits;
mod tables;
mod text;

use std::fmt::Write;
use std::time::Duration;

use bytes::Bytes;

#[derive(Clone, Default)]
struct Page {
    content: String,
    entries: &'static str,
}

impl Page {
    /// `y` is measured from the top.
    fn text(self, x: f64, y: f64, text: &str) -> Page {
        self.set("R 10", x, y, text)
    }

    fn set(self, font: &str, x: f64, y: f64, text: &str) -> Page {
        self.draw(&format!(
            "BT /{font} Tf {x} {} Td ({text}) Tj ET",
            800.0 - y
        ))
    }

    fn lines(self, x: f64, y: f64, lines: &[&str]) -> Page {
        let lines = lines.iter().zip(0..);
        lines.fold(self, |page, (line, index)| {
            page.text(x, y + 12.0 * f64::from(index), line)
        })
    }

    /// Cells are parted by `|`.
    fn row(self, font: &str, columns: &[f64], y: f64, row: &str) -> Page {
        let cells = columns.iter().zip(row.split('|'));
        cells.fold(self, |page, (x, cell)| page.set(font, *x, y, cell))
    }

    fn rows(self, columns: &[f64], y: f64, rows: &[&str]) -> Page {
        let rows = rows.iter().zip(0..);
        rows.fold(self, |page, (row, index)| {
            page.row("R 10", columns, y + 14.0 * f64::from(index), row)
        })
    }

    fn rule(self, (x0, y0): (f64, f64), (x1, y1): (f64, f64)) -> Page {
        self.draw(&format!("{x0} {} m {x1} {} l S", 800.0 - y0, 800.0 - y1))
    }

    fn grid(mut self, xs: &[f64], ys: &[f64]) -> Page {
        for x in xs {
            self = self.rule((*x, ys[0]), (*x, ys[ys.len() - 1]));
        }
        ys.iter().fold(self, |page, y| {
            page.rule((xs[0], *y), (xs[xs.len() - 1], *y))
        })
    }

    fn draw(mut self, instructions: &str) -> Page {
        writeln!(self.content, "{instructions}").unwrap();
        self
    }

    /// Without its `[Page 1]`.
    fn read(self) -> String {
        read(&[self])["[Page 1]".len()..].trim().to_owned()
    }
}

fn page() -> Page {
    Page::default()
}

fn read(pages: &[Page]) -> String {
    let no_hurry = Duration::from_secs(3600);
    super::read(&file(pages), no_hurry, false).unwrap().text
}

/// `N` is narrow and not embedded. The glyphs of `U` have no known names.
fn file(pages: &[Page]) -> Bytes {
    let font = |name: &str| format!("<< /Type /Font /Subtype /Type1 /BaseFont {name} >>");
    let fonts = format!(
        "/R {} /B {} /N {} /U {}",
        font("/Helvetica"),
        font("/Helvetica-Bold"),
        font(&format!(
            "/Slim /FirstChar 32 /LastChar 126 /Widths [{}]",
            "300 ".repeat(95)
        )),
        font("/Helvetica /Encoding << /Differences [200 /odd1 /odd2] >>"),
    );
    let kids: String = (0..pages.len())
        .map(|index| format!("{} 0 R ", 3 + 2 * index))
        .collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!(
            "<< /Type /Pages /Kids [{kids}] /Count {} /MediaBox [0 0 600 800] /Resources << /Font << {fonts} >> >> >>",
            pages.len()
        ),
    ];
    for Page { content, entries } in pages {
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R {entries} /Contents {} 0 R >>",
            objects.len() + 2
        ));
        objects.push(format!(
            "<< /Length {} >>\nstream\n{content}\nendstream",
            content.len()
        ));
    }
    let (mut file, size) = ("%PDF-1.4\n".to_owned(), objects.len() + 1);
    let mut index = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (object, number) in objects.iter().zip(1..) {
        writeln!(index, "{:010} 00000 n ", file.len()).unwrap();
        writeln!(file, "{number} 0 obj\n{object}\nendobj").unwrap();
    }
    let start = file.len();
    format!("{file}{index}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n")
        .into()
}
