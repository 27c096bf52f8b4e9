//! A request with `{Column}` in it, or `{Column?}` for one that may be empty.

use serde::{Deserialize, Serialize};

const MAX_NAME_BYTES: usize = 200;

/// The default names no column, and serves only to learn what the columns are.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Template(pub(crate) Vec<Part>);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Part {
    Text(String),
    Column { name: String, is_optional: bool },
}

impl Template {
    /// Braces that hold no name, as in an example of JSON, are text.
    pub fn parse(template: &str) -> Result<Template, String> {
        let mut pieces = template.split('{');
        let mut parts = vec![Part::Text(pieces.next().unwrap_or_default().to_owned())];
        let is_name = |name: &str| {
            let name = name.trim();
            (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(['"', '\n'])
        };
        for piece in pieces {
            let Some((name, rest)) = piece.split_once('}').filter(|(name, _)| is_name(name)) else {
                parts.push(Part::Text(format!("{{{piece}")));
                continue;
            };
            // `{{Column}}`, as other tools spell it.
            let rest = match (parts.last(), rest.strip_prefix('}')) {
                (Some(Part::Text(before)), Some(rest)) if before == "{" => {
                    parts.pop();
                    rest
                }
                _ => rest,
            };
            let name = name.trim();
            parts.push(Part::Column {
                name: name.strip_suffix('?').unwrap_or(name).to_owned(),
                is_optional: name.ends_with('?'),
            });
            parts.push(Part::Text(rest.to_owned()));
        }
        let template = Template(parts);
        match template.columns().len() {
            0 => Err("must name a column, as in `Research {Company}`".to_owned()),
            1..=crate::MAX_COLUMNS => Ok(template),
            _ => Err(format!(
                "may name a column at most {} times",
                crate::MAX_COLUMNS
            )),
        }
    }

    pub(crate) fn of_column(name: &str) -> Template {
        let (name, is_optional) = (name.to_owned(), false);
        Template(vec![Part::Column { name, is_optional }])
    }

    pub(crate) fn columns(&self) -> Vec<&str> {
        let names = self.0.iter().filter_map(|part| match part {
            Part::Column { name, .. } => Some(name.as_str()),
            Part::Text(_) => None,
        });
        names.collect()
    }
}
