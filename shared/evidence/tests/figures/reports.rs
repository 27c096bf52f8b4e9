//! A long report of right figures and right arithmetic, and the same with one mistake.

use moratus_evidence::Status;

use crate::checking::{evidence, figures};

const CITIES: [&str; 24] = [
    "Adana",
    "Ankara",
    "Antalya",
    "Aydın",
    "Balıkesir",
    "Bursa",
    "Denizli",
    "Edirne",
    "Erzurum",
    "Eskişehir",
    "Gaziantep",
    "Hatay",
    "İzmir",
    "Kayseri",
    "Kocaeli",
    "Konya",
    "Malatya",
    "Manisa",
    "Mersin",
    "Muğla",
    "Sakarya",
    "Samsun",
    "Trabzon",
    "Van",
];
const BRANDS: [&str; 4] = ["Togg", "Tesla", "BYD", "Opel"];

/// The report and its nine sources, which speak of "this year" and "last year".
fn report(turkish: bool) -> (String, Vec<String>) {
    let (mut random, mut report, mut sources) = (
        fastrand::Rng::with_seed(3),
        String::new(),
        vec![String::new(); 9],
    );
    let pick = |english: String, other: String| if turkish { other } else { english };
    let count = |it: i32| {
        format!(
            "{}{}{:03}",
            it / 1000,
            if turkish { '.' } else { ',' },
            it % 1000
        )
    };
    let percent = |it: f64| pick(format!("{it:.1}%"), format!("%{it:.1}").replace('.', ","));
    for (index, city) in CITIES.iter().enumerate() {
        let (source, cite) = (&mut sources[index % 9], format!("[^{}]", index % 9 + 1));
        let rows = BRANDS.map(|brand| {
            (
                brand,
                random.i32(10_000..40_000),
                random.i32(10_000..60_000),
            )
        });
        let [before, now] = [
            rows.iter().map(|it| it.1).sum::<i32>(),
            rows.iter().map(|it| it.2).sum(),
        ];
        report += &pick(
            format!(
                "## {city}\n\nSales by brand were as follows.{cite}\n\n|Brand|2024|2025|Change|Share|\n|-|-|-|-|-|\n"
            ),
            format!(
                "## {city}\n\nMarkalara göre satışlar şöyledir.{cite}\n\n|Marka|2024|2025|Değişim|Pay|\n|-|-|-|-|-|\n"
            ),
        );
        let growth = |a: i32, b: i32| 100.0 * f64::from(b - a) / f64::from(a);
        for (brand, a, b) in rows {
            *source += &pick(
                format!(
                    "In {city}, {brand} sold {} cars this year, against {} last year. ",
                    count(b),
                    count(a)
                ),
                format!(
                    "{brand}, {city} ilinde bu yıl {} araç sattı; geçen yıl bu sayı {} idi. ",
                    count(b),
                    count(a)
                ),
            );
            report += &format!(
                "|{brand}|{}|{}|{}|{}|\n",
                count(a),
                count(b),
                percent(growth(a, b)),
                percent(100.0 * f64::from(b) / f64::from(now))
            );
        }
        *source += "\n\n";
        report += &format!(
            "|{}|{}|{}|{}|{}|\n\n",
            pick("Total".into(), "Toplam".into()),
            count(before),
            count(now),
            percent(growth(before, now)),
            percent(100.0)
        );
        let (brand, a, b) = rows[0];
        let (change, share) = (
            percent(growth(a, b).abs()),
            percent(100.0 * f64::from(b) / f64::from(now)),
        );
        let (moved, verb) = if b > a {
            ("rose", "arttı")
        } else {
            ("fell", "azaldı")
        };
        report += &pick(
            format!(
                "{brand}'s sales {moved} by {change}, from {} in 2024 to {} in 2025.{cite} That gives {brand} a share of {share}.\n\n",
                count(a),
                count(b)
            ),
            format!(
                "{brand} 2024'te {} ve 2025'te {} araç sattı; satışları {change} {verb}.{cite} Böylece {brand} {share} pay aldı.\n\n",
                count(a),
                count(b)
            ),
        );
    }
    (report, sources)
}

#[test]
fn right_figures_and_right_arithmetic_draw_no_warning() {
    for (turkish, language) in [(true, "tr"), (false, "en")] {
        let (markdown, sources) = report(turkish);
        let evidence = evidence(&Vec::from_iter(sources.iter().map(String::as_str)), "");
        let all = figures(&markdown, language, &evidence);
        let unsound = Vec::from_iter(
            all.iter()
                .filter(|it| it.status.is_doubtful() || it.status == Status::Uncited),
        );
        assert!(
            all.len() == 24 * 24 && unsound.is_empty(),
            "{} {unsound:#?}",
            all.len()
        );

        // Each calculated figure in turn, a little off.
        let calculated = Vec::from_iter(
            all.iter()
                .filter(|it| {
                    it.status == Status::Calculated && markdown.matches(&it.text).count() == 1
                })
                .step_by(3)
                .take(20),
        );
        let passed = calculated.iter().filter(|figure| {
            let at = figure.text.find(char::is_numeric).unwrap();
            let digit = figure.text[at..=at].parse::<u8>().unwrap() % 9 + 1;
            let wrong = format!("{}{digit}{}", &figure.text[..at], &figure.text[at + 1..]);
            !figures(&markdown.replace(&figure.text, &wrong), language, &evidence)
                .iter()
                .any(|it| it.text == wrong && it.status.is_doubtful())
        });
        let passed = Vec::from_iter(passed);
        assert!(calculated.len() == 20 && passed.len() <= 1, "{passed:#?}");
    }
}
