//! What a table's header, or a row's name, says of the numbers under it.

use std::rc::Rc;

use super::Mention;
use super::direction::{self, Direction};
use super::period::Period;
use super::sign::{self, Sign};
use super::terms::Subject;
use super::tokens::tokens;
use super::unit::Unit;
use crate::words;

const TOTALS: &str = "total totals subtotal sum toplam toplamı toplamda";

const UNSCALED: &str = "per eps basic diluted price ratio rate average number count employees headcount staff stores days customers users \
    units margin dividend müşteri adet marj marjı temettü \
    başına fiyat fiyatı oran oranı ortalama sayısı çalışan personel";

const MONEY: &str = "revenue revenues turnover income profit loss cost costs expense expenses assets liabilities equity \
    debt cash ebitda tax hasılat ciro gelir gelirler gelirleri kâr kârı zarar gider giderler giderleri maliyet \
    maliyeti varlıklar borç borçlar nakit favök";

#[derive(Clone, Default)]
pub struct Label {
    pub text: String,
    pub subject: Rc<Subject>,
    pub period: Period,
    pub unit: Option<Unit>,
    pub scale: Option<u128>,
    pub is_change: bool,
    /// Of a positive number, if it is not a rise.
    direction: Option<Direction>,
    pub is_total: bool,
    /// Its numbers may be outside the scale of their table, as those for each share are.
    pub may_be_unscaled: bool,
    pub names_money: bool,
    sign: Sign,
}

impl Label {
    pub fn read(text: &str) -> Label {
        let text = text[..text.floor_char_boundary(400)].trim();
        let tokens = tokens(text);
        Label {
            text: text.to_owned(),
            subject: Rc::new(Subject::of(&tokens)),
            period: Period::of(&tokens, |_| false),
            unit: Unit::stated(text),
            scale: words::stated_scale(text),
            is_change: direction::names_change(&tokens),
            direction: direction::of(&tokens),
            is_total: tokens.iter().any(|it| it.is(TOTALS)),
            may_be_unscaled: tokens.iter().any(|it| it.is(UNSCALED)),
            names_money: tokens.iter().any(|it| it.is(MONEY)),
            sign: sign::of_label(text, tokens),
        }
    }

    /// Gives a cell's number what its row and column say. `text` is the cell's.
    pub fn describe(mention: &mut Mention, text: &str, row: &Label, column: &Label) {
        let text = text.trim().trim_start_matches(['$', '€', '£', '₺', ' ']);
        if text.starts_with('(') && text.trim_end_matches(['%', ' ']).ends_with(')') {
            (mention.is_negative, mention.sign) = (true, Sign::Unstated);
        }
        mention.period = mention.period.with(&row.period).with(&column.period);
        mention.unit = mention
            .unit
            .or(column
                .unit
                .filter(|it| row.unit.is_none_or(|own| own == *it)))
            .or(row.unit.filter(|_| column.unit.is_none()));
        mention.neighbours = [0; 6];
        mention.sign = match (row.sign, column.sign) {
            (Sign::Unstated, Sign::Unstated) => mention.sign,
            (sign, Sign::Unstated) | (Sign::Unstated, sign) => sign,
            (own, other) if own == other => own,
            _ => Sign::Either,
        };
        if mention.direction.is_none() && (column.is_change || row.is_change) {
            let plain = column.direction.or(row.direction).unwrap_or(Direction::Up);
            mention.direction = Some(if mention.is_negative {
                Direction::Down
            } else {
                plain
            });
        }
    }
}
