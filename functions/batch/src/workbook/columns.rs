//! The values of `output`, and the cells of the list, as typed cells.

use moratus_core::json::pointer_to;
use moratus_schema::{properties_of, sole_type};
use moratus_sheet::{Item, Typed};
use serde_json::{Map, Value};

use super::table::{Cell, Kind};
use super::text::written;

const MAX_COLUMNS: usize = 500;

/// A property of `output`. One that is an object has a column for each of its own.
pub struct Column {
    pub path: String,
    pub title: String,
    is_date: bool,
}

pub struct Columns(pub Vec<Column>);

impl Columns {
    pub fn of(schema: Option<&Value>) -> Columns {
        let mut columns = Columns(Vec::new());
        columns.add(&schema.map(properties_of).unwrap_or_default(), "", "");
        columns.0.truncate(MAX_COLUMNS);
        columns
    }

    fn add(&mut self, properties: &Map<String, Value>, parent: &str, group: &str) {
        for (name, property) in properties {
            let typed = sole_type(property).map_or(property, |it| it.1);
            let title = property["title"]
                .as_str()
                .filter(|it| !it.trim().is_empty());
            let (path, title) = (
                pointer_to(parent, name),
                format!("{group}{}", title.unwrap_or(name)),
            );
            match typed["properties"].as_object().filter(|it| !it.is_empty()) {
                Some(inner) => self.add(inner, &path, &format!("{title}: ")),
                None => self.0.push(Column {
                    path,
                    title,
                    is_date: typed["format"] == "date",
                }),
            }
        }
    }

    fn holding(&self, path: &str) -> Option<&Column> {
        self.0.iter().find(|it| it.holds(path))
    }

    /// For `/owners/0/name`, "Owners 1 name".
    pub fn title(&self, path: &str) -> String {
        let (title, rest) = self
            .holding(path)
            .map_or(("", path), |it| (&it.title, &path[it.path.len()..]));
        let step = |step: &str| match step.parse::<u32>() {
            Ok(index) => format!(" {}", u64::from(index) + 1),
            Err(_) => format!(" {}", step.replace("~1", "/").replace("~0", "~")),
        };
        format!(
            "{title}{}",
            String::from_iter(rest.split('/').skip(1).map(step))
        )
        .trim_start()
        .to_owned()
    }

    pub fn cell(&self, path: &str, value: &Value) -> Cell {
        let kind = match value {
            Value::Bool(truth) => Kind::Boolean(*truth),
            Value::Number(number) => number
                .as_f64()
                .map_or(Kind::Text, |it| Kind::Number(it, None)),
            Value::String(_) if self.holding(path).is_some_and(|it| it.is_date) => Kind::Date,
            _ => Kind::Text,
        };
        Cell {
            kind,
            ..written(value).into()
        }
    }
}

impl Column {
    pub fn holds(&self, path: &str) -> bool {
        is_within(path, &self.path)
    }
}

pub fn is_within(path: &str, parent: &str) -> bool {
    path.strip_prefix(parent)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn of_list(item: &Item) -> impl Iterator<Item = Cell> {
    item.cells.iter().enumerate().map(|(column, text)| Cell {
        kind: match item.typed.get(&column) {
            // It may be a telephone number, whose digits are not grouped.
            Some(Typed::Number(number, None)) if number.fract() == 0.0 && number.abs() < 1e15 => {
                Kind::Number(*number, Some("0".into()))
            }
            Some(Typed::Number(number, format)) => Kind::Number(*number, format.clone()),
            Some(Typed::Date) => Kind::Date,
            Some(Typed::Text) => Kind::Text,
            None => plain_kind(text),
        },
        ..text.into()
    })
}

/// Only what has one reading in any language, and loses no zero or sign as a number.
fn plain_kind(text: &str) -> Kind {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    if let [year, month, day] = Vec::from_iter(text.split('-'))[..]
        && [year, month, day].map(|it| (is_digits(it), it.len()))
            == [(true, 4), (true, 2), (true, 2)]
    {
        return Kind::Date;
    }
    let digits = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = digits
        .split_once(['.', ','])
        .map_or((digits, None), |it| (it.0, Some(it.1)));
    let is_plain = is_digits(whole)
        && (whole == "0" || !whole.starts_with('0'))
        && digits.len() <= 15
        && fraction.is_none_or(|it| is_digits(it) && it.len() != 3);
    match text.replace(',', ".").parse().ok().filter(|_| is_plain) {
        Some(number) => Kind::Number(
            number,
            Some(fraction.map_or("0".into(), |it| format!("0.{}", "0".repeat(it.len())))),
        ),
        None => Kind::Text,
    }
}
