//! The signs and scales of financial statements.

use crate::mistakes::check;

const ACCOUNTS: &str = "| Item ($ thousands) | 2023 | 2024 |\n|-|-|-|\n| Revenue | 8,400 | 9,650 |\n\
| Cost of sales | (5,100) | (6,200) |\n| Net income (loss) | 310 | (420) |\n| Free cash flow | 150 | -275 |\n\
| Other items | 17 | (64) |\n| Employees | 112 | 131 |\n| Shipments | 73 | 88 |";

fn table(scale: &str, row: &str) -> String {
    format!("| Item ($ {scale})[^1] | 2023 | 2024 |\n|-|-|-|\n| {row} |")
}

#[test]
fn a_loss_is_not_a_profit_and_a_cost_may_have_either_sign() {
    let row = |cells| table("thousands", cells);
    check(
        "en",
        &[ACCOUNTS],
        &[
            (
                &row("Net income | 310 | 420"),
                "310 supported, 420 misplaced",
            ),
            (
                &row("Net income | 310 | -420"),
                "310 supported, 420 supported",
            ),
            (
                &row("Free cash flow | -150 | 275"),
                "150 misplaced, 275 misplaced",
            ),
            (
                &row("Cost of sales | 5,100 | 6,200"),
                "5,100 supported, 6,200 supported",
            ),
            (&row("Other items | 17 | 64"), "17 supported, 64 found"),
            (
                "The net loss was $420 thousand in 2024.[^1]",
                "420 thousand supported",
            ),
            (
                "Net income was $420 thousand in 2024.[^1]",
                "420 thousand misplaced",
            ),
            (
                "Net income was ($420 thousand) in 2024.[^1]",
                "420 thousand supported",
            ),
            (
                "Net income was $420 thousand in the red in 2024.[^1]",
                "420 thousand supported",
            ),
            (
                "Free cash flow was negative at $275 thousand in 2024.[^1]",
                "275 thousand supported",
            ),
        ],
    );
    check(
        "en",
        &["Acme made a net loss of $4.2 million. Its operating margin was -3.5%."],
        &[
            (
                "Acme made a net profit of $4.2 million.[^1]",
                "4.2 million misplaced",
            ),
            (
                "Acme's net income was -$4.2 million.[^1]",
                "4.2 million supported",
            ),
            ("The operating margin was 3.5%.[^1]", "3.5% misplaced"),
            ("The operating margin was -3.5%.[^1]", "3.5% supported"),
        ],
    );
    check(
        "tr",
        &["Şirket 4,2 milyon TL net zarar açıkladı."],
        &[
            (
                "Şirket 4,2 milyon TL net kâr açıkladı.[^1]",
                "4,2 milyon misplaced",
            ),
            (
                "Şirketin net zararı 4,2 milyon TL oldu.[^1]",
                "4,2 milyon supported",
            ),
        ],
    );
}

#[test]
fn a_table_s_scale_is_part_of_its_figures() {
    check(
        "en",
        &[ACCOUNTS],
        &[
            (
                &table("millions", "Revenue | 8,400 | 9,650"),
                "8,400 misplaced, 9,650 misplaced",
            ),
            (
                &table("millions", "Revenue | 8.4 | 9.65"),
                "8.4 supported, 9.65 supported",
            ),
            (
                &table("millions", "Employees | 112 | 131"),
                "112 supported, 131 supported",
            ),
            ("Revenue was $9,650 in 2024.[^1]", "9,650 found"),
            (
                &table("millions", "Shipments | 73 | 88"),
                "73 found, 88 found",
            ),
            (
                "Revenue was $9.65 million in 2024.[^1]",
                "9.65 million supported",
            ),
            ("Revenue was $9,650,000 in 2024.[^1]", "9,650,000 supported"),
        ],
    );
}

#[test]
fn a_rate_in_a_row_s_name_is_not_its_unit() {
    let invoice = "| Item[^1] | Amount |\n|-|-|\n| Design | 6,000 |\n| Build | 4,000 |\n| VAT (20%) | 2,000 |\n| Total | 12,000 |";
    let source = "Design costs 6,000. Build costs 4,000. VAT is 20%. VAT comes to 2,000.";
    let all = crate::checking::figures(invoice, "en", &crate::checking::evidence(&[source], ""));
    assert!(all.iter().all(|it| !it.status.is_doubtful()), "{all:?}");
    assert_eq!(all.last().unwrap().status.name(), "calculated");
}
