//! What the two benchmarks of documents share.

use std::process::Command;
use std::time::{Duration, Instant};

const PARAGRAPH: &str = "Türkiye'de elektrikli otomobil satışları **yıl boyunca** arttı; şarj ağı bütün illere yayıldı ve [yeni yatırımlar](https://example.org/) açıklandı. Sektör temsilcileri, vergi düzenlemeleri ile altyapının önümüzdeki dönemde de talebi belirleyeceğini söylüyor. ";

/// One section fills about one page in Word and PDF.
pub fn report(pages: usize) -> String {
    let section = |number: usize| {
        let paragraphs: String = (0..3)
            .map(|index| format!("{number}.{index}: {}\n\n", PARAGRAPH.repeat(2)))
            .collect();
        let rows: String = (0..5)
            .map(|row| {
                format!(
                    "| Marka {number}-{row} | {}.{number:03} | %{row},5 |\n",
                    row + 10
                )
            })
            .collect();
        format!(
            "## Bölüm {number}\n\n{paragraphs}- Birinci bulgu {number}\n- İkinci bulgu\n  - Ayrıntı\n\n| Marka | Satış | Pay |\n|---|---|---|\n{rows}\n"
        )
    };
    (1..=pages).map(section).collect()
}

/// The best of a few runs, and what the last printed.
pub fn timed(command: &mut Command) -> (Duration, Vec<u8>) {
    let (mut best, mut printed, began) = (Duration::MAX, Vec::new(), Instant::now());
    for _ in 0..10 {
        let started = Instant::now();
        let output = command.output().unwrap();
        best = best.min(started.elapsed());
        assert!(output.status.success(), "{output:?}");
        printed = output.stdout;
        if began.elapsed() > Duration::from_secs(4) {
            break;
        }
    }
    (best, printed)
}
