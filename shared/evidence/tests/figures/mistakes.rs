//! Figures that look right and are not, in Turkish and in English.

use moratus_core::locale::Locale;
use moratus_evidence::{Figure, warnings};
use serde_json::json;

use crate::checking::{evidence, figures};

const TURKISH: &str = "Elektrikli otomobilde rekor\n\nTürkiye'de 2025'te 191.960 elektrikli otomobil satıldı. \
Togg 2025'i 39 bin 20 adetle kapattı. Tesla 31.509 adet sattı, BYD ise 19.679 adette kaldı.\n\n\
Toplam pazar %10,62 büyüdü. Şarj ağının kurulu gücü 2.913 MW oldu. Opel sekizinci sırada yer aldı. \
Sektörün cirosu 25,4 milyar TL oldu.";
const ENGLISH: &str = "A record for electric cars\n\nIn 2025, 191,960 electric cars were sold in Türkiye. \
Togg closed the year with 39,020 cars. Tesla sold 31,509, while BYD stayed at 19,679.\n\n\
The whole market grew by 10.62%. The charging network has 2,913 MW installed. Opel came eighth. \
The industry's revenue was 25.4 billion lira.";
const TABLE: &str = "[Page 3]\n| Marka | 2024 | 2025 | Değişim |\n|-|-|-|-|\n| Togg | 30.093 | 39.020 | %29,7 |\n| Tesla | 11.534 | 31.509 | %173,2 |\n| MG | 8.200 | 7.380 | -%10 |";

fn summary(all: &[Figure]) -> String {
    Vec::from_iter(
        all.iter()
            .map(|it| format!("{} {}", it.text, it.status.name())),
    )
    .join(", ")
}

pub fn check(language: &str, sources: &[&str], cases: &[(&str, &str)]) {
    let evidence = evidence(sources, "Bütçem 750.000 TL");
    let results = cases.iter().map(|(markdown, expected)| {
        (
            markdown,
            summary(&figures(markdown, language, &evidence)),
            expected,
        )
    });
    let wrong = Vec::from_iter(results.filter(|it| it.1 != *it.2));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn chart(value: u32) -> String {
    format!(
        "```chart\n{}\n```",
        json!({"type": "bar", "labels": ["Togg"], "series": [{"values": [value]}]})
    )
}

#[test]
fn turkish_mistakes_are_caught_and_their_corrections_are_not() {
    check(
        "tr",
        &[TURKISH],
        &[
            ("2024'te 191.960 araç satıldı.[^1]", "191.960 misplaced"),
            (
                "2025'te 191.960 elektrikli araç satıldı.[^1]",
                "191.960 supported",
            ),
            (
                "Tesla 39.020 adetle lider, Togg 31.509 ile ikinci.[^1]",
                "39.020 misplaced, 31.509 misplaced",
            ),
            (
                "Togg 39.020 adetle lider, Tesla 31.509 ile ikinci.[^1]",
                "39.020 supported, 31.509 supported",
            ),
            ("Kurulu güç 2.913 GW oldu.[^1]", "2.913 misplaced"),
            ("Kurulu güç 2,9 GW oldu.[^1]", "2,9 supported"),
            ("Kurulu güç 2,9 MW oldu.[^1]", "2,9 unsupported"),
            ("Ciro 25,4 milyar dolar oldu.[^1]", "25,4 milyar misplaced"),
            ("Pazar %10,62 azaldı.[^1]", "%10,62 misplaced"),
            ("Pazar %10,6 arttı.[^1]", "%10,6 supported"),
            ("Opel'in payı %8 oldu.[^1]", "%8 misplaced"),
            ("Opel 8. sırada.[^1]", ""),
            (
                "Togg 93.020 adet sattı. Tesla 31.509 adet sattı.[^1]",
                "93.020 unsupported, 31.509 supported",
            ),
            (
                "Tesla 31.509 adet sattı.[^1] Togg 93.020 adet sattı.",
                "31.509 supported, 93.020 uncited",
            ),
            (
                "Satışlar şöyle:[^1]\n\n- Togg: 93.020\n- BYD: 19.679",
                "93.020 unsupported, 19.679 supported",
            ),
            (
                "Satışlar aşağıdadır.[^1]\n\n|Marka|Adet|\n|-|-|\n|Togg|93.020|\n|BYD|31.509|",
                "93.020 unsupported, 31.509 misplaced",
            ),
            (
                &format!("{}\n\nKaynak:[^1]", chart(93020)),
                "93020 unsupported",
            ),
            (
                &format!("{}\n\nKaynak:[^1]", chart(39020)),
                "39020 supported",
            ),
            (
                "Togg 93.020 araç ([haber](https://example.org/1#a)) sattı.",
                "93.020 unsupported",
            ),
            (
                "Togg 39.020, Tesla 31.509, BYD 19.679 adet sattı.[^1] Üçü toplam 90.802 adet sattı.",
                "39.020 supported, 31.509 supported, 19.679 supported, 90.802 unsupported",
            ),
            (
                "Togg 39.020, Tesla 31.509, BYD 19.679 adet sattı.[^1] Üçü toplam 90.208 adet sattı.",
                "39.020 supported, 31.509 supported, 19.679 supported, 90.208 calculated",
            ),
            (
                "750.000 TL bütçeniz var. Togg 39.020 adet sattı.[^1]",
                "750.000 uncited, 39.020 supported",
            ),
            ("Togg 2017'de kuruldu.[^1]", "2017 unsupported"),
        ],
    );
}

#[test]
fn english_mistakes_are_caught_in_a_source_of_either_language() {
    for source in [ENGLISH, TURKISH] {
        check(
            "en",
            &[source],
            &[
                ("In 2024, 191,960 cars were sold.[^1]", "191,960 misplaced"),
                (
                    "Tesla leads with 39,020, and Togg is second with 31,509.[^1]",
                    "39,020 misplaced, 31,509 misplaced",
                ),
                (
                    "Togg leads with 39,020, and Tesla is second with 31,509.[^1]",
                    "39,020 supported, 31,509 supported",
                ),
                ("2,913 GW are installed.[^1]", "2,913 misplaced"),
                ("Revenue was $25.4 billion.[^1]", "25.4 billion misplaced"),
                ("The market shrank by 10.62%.[^1]", "10.62% misplaced"),
                ("Opel's share was 8%.[^1]", "8% misplaced"),
                (
                    "Togg sold 93,020. Tesla sold 31,509.[^1]",
                    "93,020 unsupported, 31,509 supported",
                ),
                (
                    "Sales were as follows.[^1]\n\n- Togg: 93,020",
                    "93,020 unsupported",
                ),
                (
                    &format!("{}\n\nSource:[^1]", chart(93020)),
                    "93020 unsupported",
                ),
                (
                    "Togg sold 93,020 ([report](https://example.org/1)).",
                    "93,020 unsupported",
                ),
                (
                    "|Brand[^1]|Sold|\n|-|-|\n|Togg|39,020|\n|Tesla|31,509|\n|BYD|19,679|\n|**Total**|90,802|",
                    "39,020 supported, 31,509 supported, 19,679 supported, 90,802 unsupported",
                ),
            ],
        );
    }
    check(
        "en",
        &[TURKISH],
        &[("The installed capacity is 2,913 MW.[^1]", "2,913 found")],
    );
}

#[test]
fn a_cell_is_judged_by_its_row_and_column() {
    check(
        "tr",
        &[TABLE],
        &[
            ("Togg 2025'te 39.020 adet sattı.[^1]", "39.020 supported"),
            ("Togg 2025'te 30.093 adet sattı.[^1]", "30.093 misplaced"),
            ("Tesla 2025'te 39.020 adet sattı.[^1]", "39.020 misplaced"),
            ("Togg 39.020 adet sattı.[^1]", "39.020 found"),
            ("MG'nin satışı %10 arttı.[^1]", "%10 misplaced"),
            ("MG'nin satışı %10 azaldı.[^1]", "%10 supported"),
            (
                "|Marka[^1]|2025|2024|\n|-|-|-|\n|Togg|30.093|39.020|",
                "30.093 misplaced, 39.020 misplaced",
            ),
            (
                "|Marka[^1]|2025 (milyon)|\n|-|-|\n|Togg|39.020|",
                "39.020 found",
            ),
        ],
    );
    let figure = &figures(
        "Togg 2025'te 30.093 adet sattı.[^1]",
        "tr",
        &evidence(&[TABLE], ""),
    )[0];
    let shown = (
        figure.quote.as_deref(),
        figure.instead.as_deref(),
        figure.page,
    );
    assert_eq!(
        shown,
        (
            Some("Togg | 2024 | 30.093"),
            Some("Togg | 2025 | 39.020"),
            Some(3)
        )
    );
}

#[test]
fn a_year_on_a_group_s_first_row_holds_for_the_group_and_a_note_does_not() {
    let note = "As of May 2024, the figures of one country come from declarations that were registered before the restrictions began.";
    let table = format!(
        "Imports\n\n(Value: Thousand US $)\n\n| Year | Country | Total |\n|-|-|-|\n| 2024 | France | 12500.5 |\n| | Germany | 27000.1 |\n| {note} | | |\n| 2013 | France | 8600.2 |\n| | Germany | 25598.3 |\n| | Eswatini | 0.256 |"
    );
    check(
        "en",
        &[&table],
        &[
            (
                "In 2013, imports from Germany were $25.6 million.[^1]",
                "25.6 million supported",
            ),
            (
                "In 2024, imports from Germany were $25.6 million.[^1]",
                "25.6 million misplaced",
            ),
            (
                "In 2013, imports from Eswatini were $25.6.[^1]",
                "25.6 unsupported",
            ),
        ],
    );
}

#[test]
fn arithmetic_is_followed_as_far_as_reports_take_it_and_no_further() {
    let page = "Cars\n\nSales were 140,919 in all. The average price was $39,014, up from $38,373 a year ago. \
        The yield fell to 1.786% from 1.808%. Sales plunged 10 percent. Truck sales are down 2.6 percent, while sedan sales are down 12.3 percent.\n\n\
        Costs were as follows (amounts in thousands):\n\nA note.\n\n| | 2019 | 2018 |\n|-|-|-|\n| Rent | 200,849 | 112,852 |\n| Fuel | 8,779 | 14,843 |";
    check(
        "en",
        &[page],
        &[
            (
                "The average price rose 1.7% to $39,014.[^1]",
                "1.7% calculated, 39,014 supported",
            ),
            (
                "The average price fell 1.7% to $39,014.[^1]",
                "1.7% unsupported, 39,014 supported",
            ),
            (
                "The yield fell to 1.786%, or by 2.2 basis points.[^1]",
                "1.786% supported, 2.2 calculated",
            ),
            (
                "Rent rose 78% to $200.8 million in 2019.[^1]",
                "78% calculated, 200.8 million supported",
            ),
            (
                "|Cost[^1]|2019 ($m)|\n|-|-|\n|Rent|200.8|\n|Fuel|8.8|\n\nTogether they cost $209.6 million.[^1]",
                "200.8 supported, 8.8 supported, 209.6 million calculated",
            ),
            ("Fuel fell by $6.1 million.[^1]", "6.1 million calculated"),
            (
                "Truck sales are down 2.6%. The remaining 97.4% held.[^1]",
                "2.6% supported, 97.4% calculated",
            ),
            (
                "Sales were 10% more than a year earlier.[^1]",
                "10% misplaced",
            ),
            (
                "Sales plunged 10%. Sedan sales are down 2.6%, while truck sales are down 12.3%.[^1]",
                "10% supported, 2.6% misplaced, 12.3% misplaced",
            ),
        ],
    );
    let bulletin = "TÜFE\n\nTÜFE'deki (2003=100) değişim 2024 yılı Mart ayında bir önceki aya göre yüzde 3,16, bir önceki yılın aynı ayına göre yüzde 68,50 oldu.";
    check(
        "tr",
        &[bulletin],
        &[(
            "TÜFE Mart 2024'te yıllık yüzde 68,5 oldu.[^1]",
            "68,5 found",
        )],
    );
}

#[test]
fn calculations_pictures_and_deleted_sources_vouch_only_for_what_they_can() {
    check(
        "tr",
        &[
            TURKISH,
            "39020/191960 = 0.203271515",
            "",
            "a.png\n\n[This file is a picture.]",
        ],
        &[
            ("Pay %20,3 oldu.[^2]", "%20,3 calculated"),
            ("Tesla 39.020 adet sattı.[^1][^4]", "39.020 misplaced"),
            ("Fatura 413 TL.[^1][^4]", "413 found"),
            ("Pay %23,0 oldu.[^2]", "%23,0 unsupported"),
            ("Fiş 412 TL.[^3] Fatura 413 TL.[^4]", "412 found, 413 found"),
        ],
    );
    let uncited = &figures("Togg 39.020 adet sattı.", "tr", &evidence(&[TURKISH], ""))[0];
    assert_eq!(
        (
            uncited.status.name(),
            uncited.source,
            uncited.quote.as_deref()
        ),
        (
            "uncited",
            Some(1),
            Some("Togg 2025'i 39 bin 20 adetle kapattı.")
        )
    );
}

#[test]
fn a_formula_s_result_is_a_ratio_or_a_percentage_and_not_both() {
    for (line, right, wrong) in [
        ("(39020-30093)/30093 = 0.296647", "29.7%", "0.3%"),
        ("(18250-5200)/5200 = 2.509615", "251%", "2.5%"),
        ("(5250-5200)/5200*100 = 0.961538", "0.96%", "96%"),
        ("ROUND(100*50/5200, 2) = 0.96", "0.96%", "96%"),
        ("1250*12 = 15000", "15,000 dollars", "1,500,000 dollars"),
        ("1250*20% = 250", "250 dollars", "125,020 dollars"),
        ("(0.31+0.52)/2 = 0.415", "0.415%", "4.15%"),
        ("(310*4.1+520*2.7)/830 = 3.222892", "3.2%", "32%"),
        ("5.2/365 = 0.014247", "0.014%", "0.14%"),
        ("5.25-5 = 0.25", "25 basis points", "35 basis points"),
        ("(100*12-1000)/1000 = 0.2", "20%", "2%"),
        ("45.6/24 = 1.9", "1.9%", "19%"),
    ] {
        let sources = evidence(&["A page.", line], "");
        let status =
            |figure: &str| figures(&format!("It was {figure}.[^2]"), "en", &sources)[0].status;
        assert_eq!(status(right).name(), "calculated", "{line}");
        assert!(status(wrong).is_doubtful(), "{line}");
    }
}

#[test]
fn an_output_is_held_against_every_source() {
    let output = json!({
        "revenue_try": 254_000_000_000_u64, "revenueBillion": 25.4, "revenue_usd": 25.4e9, "growth_rate": 0.1062, "confidence": 0.9,
        "brands": [{"name": "Togg", "year": 2025, "sales": 39020}, {"name": "Tesla", "sales": 19679}],
        "a/b": "Togg 93.020 adet sattı.",
    });
    let all = evidence(&["Başka bir sayfa.", TURKISH], "").check_output(&output, "");
    let mut doubtful = Vec::from_iter(
        all.iter()
            .filter(|it| it.status.is_doubtful())
            .map(|it| it.path.as_deref().unwrap()),
    );
    doubtful.sort_unstable();
    assert_eq!(
        doubtful,
        ["/a~1b", "/brands/1/sales", "/revenue_try", "/revenue_usd"],
        "{all:#?}"
    );
}

#[test]
fn a_score_is_checked_if_a_source_names_it_and_is_otherwise_the_model_s_own() {
    let evidence = evidence(
        &["Acme has a Credit Score of 720, and a confidence score of 3."],
        "",
    );
    let output = json!({"creditScore": 750, "fit_score": 85, "score": 41, "confidence_score": 0.9});
    let all = evidence.check_output(&output, "Research Acme");
    let checked = Vec::from_iter(
        all.iter()
            .map(|it| (it.path.as_deref(), it.status.is_doubtful())),
    );
    assert_eq!(checked, [(Some("/creditScore"), true)]);
}

#[test]
fn an_items_values_are_about_what_its_request_names() {
    let evidence = evidence(&[TURKISH], "");
    let is_doubtful = |sales: u32| {
        let output = json!({"sales": sales, "rival": "Tesla"});
        evidence.check_output(&output, "Araştır: Togg, bütçe ₺1.250")[0]
            .status
            .is_doubtful()
    };
    assert_eq!([is_doubtful(39_020), is_doubtful(19_679)], [false, true]);
}

#[test]
fn warnings_are_short_say_what_the_source_does_and_are_not_repeated() {
    let evidence = evidence(&[TURKISH], "");
    let first = figures("Togg 93.020 adet sattı.[^1]", "tr", &evidence);
    let [warning] = &warnings(&first, &[], Locale::Tr)[..] else {
        panic!()
    };
    assert!(
        warning.message.contains("\"93.020\"") && warning.message.contains("39 bin 20"),
        "{warning:?}"
    );
    assert_eq!(
        warning.user_message,
        "“93.020”: Bu sayı atıf yapılan kaynaklarda yok. Karşılaştırın: “Togg 2025'i 39 bin 20 adetle kapattı.”"
    );

    let more = String::from_iter((100..300).map(|it| format!("\n\nDeğer {it} oldu.[^1]")));
    let second = figures(
        &format!("Togg 93.020 adet sattı.[^1]{more}"),
        "tr",
        &evidence,
    );
    let messages = Vec::from_iter(
        warnings(&second, &first, Locale::En)
            .into_iter()
            .map(|it| it.message),
    );
    assert!(
        messages.concat().len() < 2000 && messages[12].starts_with("Also doubtful (188): 112; 113"),
        "{messages:?}"
    );
    assert_eq!(messages[13], "Still doubtful (1): 93.020");
}
