//! The figures in a document's tables and charts, each with its row and its column.

use std::rc::Rc;

use moratus_markdown::model::{Chart, Row, Table, plain_text};

use super::document::{Cited, Flat, Lead, Walk};
use super::{Position, Sentence};
use crate::meaning::{self, Label, Mention};

impl<'a> Walk<'a, '_> {
    pub fn table(&mut self, table: &'a Table, lead: &Lead) {
        let flatten = |row: &'a Row| Vec::from_iter(row.iter().map(|it| self.flatten(it)));
        let header = table.header.as_ref().map(flatten).unwrap_or_default();
        let rows = Vec::from_iter(table.rows.iter().map(flatten));
        let (columns, blank) = (
            Vec::from_iter(header.iter().map(|it| Label::read(&it.text))),
            Label::default(),
        );
        let of_columns = Vec::from_iter(header.iter().map(Flat::sources));
        let mut lead = lead.clone();
        lead.sources
            .extend(of_columns.first().into_iter().flatten());
        lead.scale = columns.first().and_then(|it| it.scale).or(lead.scale);
        let first = usize::from(is_numbered(table));
        for (index, cells) in [header].iter().chain(&rows).enumerate() {
            let read = |it: &Flat| meaning::read(&it.text, Some(self.point), None).mentions;
            let mentions = Vec::from_iter(cells.iter().map(read));
            let is_name =
                |at: &usize| *at == first || !mentions[*at].iter().any(Mention::is_amount);
            let names = Vec::from_iter(
                (first..cells.len())
                    .filter(is_name)
                    .map(|at| cells[at].text.as_str())
                    .take(3),
            );
            let row = if index > 0 {
                Label::read(&names.join(" "))
            } else {
                blank.clone()
            };
            let of_row =
                Cited::from_iter(cells.iter().filter(|_| index > 0).flat_map(Flat::sources));
            let has_amounts = index == 0 || mentions.iter().flatten().any(Mention::is_amount);
            for (at, (cell, mentions)) in cells
                .iter()
                .zip(mentions)
                .enumerate()
                .skip(first)
                .filter(|it| !it.1.1.is_empty())
            {
                let column = columns.get(at).filter(|_| index > 0).unwrap_or(&blank);
                let own = &of_row | of_columns.get(at).unwrap_or(&Cited::new());
                let (sources, position) = (
                    Rc::new(&own | &lead.sources),
                    Position {
                        block: self.block,
                        cell: Some((index, at)),
                        formula: index
                            .checked_sub(1)
                            .and_then(|row| table.formulas.get(&(row, at)))
                            .filter(|it| it.result.as_ref().is_some_and(|it| it.is_derived))
                            .map(|it| it.text.as_str()),
                        is_total: row.is_total,
                    },
                );
                for mut figure in mentions {
                    let sentence =
                        self.describe(&mut figure, &cell.text, (&row, column), &lead, has_amounts);
                    self.add(
                        figure,
                        &sentence,
                        &sources,
                        own.is_empty(),
                        position,
                        (cell.content, &cell.text, 0),
                    );
                }
            }
        }
    }

    fn describe(
        &self,
        figure: &mut Mention,
        cell: &str,
        (row, column): (&Label, &Label),
        lead: &Lead,
        has_amounts: bool,
    ) -> Rc<Sentence> {
        Label::describe(figure, cell, row, column);
        figure.period.follow(&lead.period, false);
        // A header is capitalised whatever it is, so only a row's name counts as a name.
        let mut subject = figure.subject.with(&row.subject).with(&column.subject);
        if !row.subject.names.is_empty() {
            subject.names = row.subject.names.clone();
        }
        subject.codes = row.subject.codes.with(&column.subject.codes);
        figure.scale_by(column.scale.or(row.scale), true);
        figure.scale_by(lead.scale, false);
        let labels = [
            row.text.as_str(),
            &column.text,
            &cell[..cell.floor_char_boundary(200)],
        ];
        let text = Vec::from_iter(labels.into_iter().filter(|it| !it.is_empty())).join(" | ");
        let sentence = Sentence::new(
            &text,
            &text,
            subject.terms.clone(),
            has_amounts,
            Some(self.point),
        );
        figure.subject = Rc::new(subject);
        Rc::new(sentence)
    }

    pub fn chart(&mut self, chart: &Chart, lead: &Lead) {
        let (title, sources) = (Label::read(&chart.title), Rc::new(lead.sources.clone()));
        let mut lead = Lead {
            scale: title.scale.or(lead.scale),
            ..lead.clone()
        };
        if title.period.years.len() == 1 {
            lead.period = title.period;
        }
        let columns = Vec::from_iter(chart.series.iter().map(|it| Label::read(&it.name)));
        for (index, row) in chart.labels.iter().map(|it| Label::read(it)).enumerate() {
            for (at, (series, column)) in chart.series.iter().zip(&columns).enumerate() {
                let Some(text) = series.values[index].map(|it| it.to_string()) else {
                    continue;
                };
                if let Some(mut figure) = Mention::of_plain(&text) {
                    let sentence = self.describe(&mut figure, &text, (&row, column), &lead, true);
                    let position = Position {
                        block: self.block,
                        cell: Some((index + 1, at + 1)),
                        formula: None,
                        is_total: row.is_total,
                    };
                    self.add(figure, &sentence, &sources, true, position, (&[], &text, 0));
                }
            }
        }
    }
}

/// A first column that counts 1, 2, 3 is the author's own numbering.
fn is_numbered(table: &Table) -> bool {
    let counts = |(row, count): (&Row, usize)| {
        row.first()
            .is_some_and(|cell| plain_text(cell).trim_end_matches('.').parse() == Ok(count))
    };
    table.rows.len() > 1 && table.rows.iter().zip(1..).all(counts)
}
