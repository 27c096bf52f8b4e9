//! Checking a long report's figures, beside writing that report as a PDF.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use moratus_core::output::Source;
use moratus_evidence::Evidence;
use moratus_markdown::{Request, parse};
use moratus_tools::Format;

const BRANDS: [&str; 5] = ["Togg", "Tesla", "BYD", "Opel", "Kia"];
const FILLER: &str = "Sektör temsilcileri, vergi düzenlemeleri ile altyapının önümüzdeki dönemde de talebi belirleyeceğini söylüyor. ";

/// A section has 30 figures, and fills three quarters of a page. A source has about 60 KB and 700 amounts.
fn report(sections: usize) -> (String, BTreeMap<u32, String>) {
    let (mut random, mut markdown, mut texts) = (
        fastrand::Rng::with_seed(1),
        String::new(),
        BTreeMap::<u32, String>::new(),
    );
    for section in 0..sections {
        let (number, city) = (
            section as u32 * 3 / 8 + 1,
            String::from_iter((0..6).map(|_| random.uppercase())),
        );
        let (text, mut rows) = (texts.entry(number).or_default(), String::new());
        markdown += &format!("## {city}\n\n");
        for index in 0..125 {
            let (brand, before, now) = (
                BRANDS[index % 5],
                random.u32(3000..50_000),
                random.u32(50_000..99_000),
            );
            *text += &format!(
                "{brand} {city} ilinde 2024'te {before}, 2025'te ise {now} araç sattı. {FILLER}\n\n"
            );
            if index < 5 {
                let growth = format!("{:.1}", 100.0 * f64::from(now - before) / f64::from(before))
                    .replace('.', ",");
                markdown += &format!(
                    "{city} ilinde {brand} 2025'te {now} araç sattı.[^{number}] 2024'teki {before} araca göre artış %{growth} oldu. {}\n\n",
                    FILLER.repeat(2)
                );
                rows += &format!("| {brand} | {before} | {now} | %{growth} |\n");
            }
        }
        markdown += &format!("| Marka[^{number}] | 2024 | 2025 | Değişim |\n|-|-|-|-|\n{rows}\n");
    }
    (markdown, texts)
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let started = Instant::now();
    (work(), started.elapsed())
}

pub fn run() {
    // The first, a short one, loads the fonts.
    for sections in [2, 67, 133, 266] {
        let (markdown, texts) = report(sections);
        let sources = Vec::from_iter(texts.keys().map(|it| Source {
            source: *it,
            ..Source::default()
        }));
        let printed = Vec::from_iter(texts.keys().map(|it| moratus_markdown::Source {
            number: *it,
            ..Default::default()
        }));
        let request = Request {
            title: "Rapor",
            markdown: &markdown,
            language: "tr",
            sources: &printed,
            pictures: &[],
            created: "2026-01-01T00:00:00Z",
        };
        let document = parse(&request).unwrap().0;
        let (figures, checking) =
            timed(|| Evidence::new(&sources, texts, "").check_document(&document, false));
        let (pdf, writing) =
            timed(|| moratus_document::write(&document, Format::Pdf, Default::default()).unwrap());
        println!(
            "{} pages, {} sources, {} figures ({} doubtful): checked in {checking:.0?}, written as a PDF in {writing:.0?}, a ratio of {:.2}",
            pdf.pages.unwrap(),
            sources.len(),
            figures.len(),
            figures
                .iter()
                .filter(|it| it.figure.status.is_doubtful())
                .count(),
            checking.as_secs_f64() / writing.as_secs_f64(),
        );
    }
}
