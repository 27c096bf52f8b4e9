//! The definitions of a `.doc`'s lists.

use std::collections::HashMap;
use std::rc::Rc;

use super::file::{self, File, number, slice, utf16};
use crate::office::numbering::{Level, List, Lists};

const DEFINITION_BYTES: usize = 28;
const USE_BYTES: usize = 16;

pub fn read(file: File) -> Lists {
    let table = file.table(file::LISTS);
    // The levels follow the table, and are not counted in its length.
    let count = number(table, 0, 2);
    let mut rest = slice(
        file.table_and_rest(file::LISTS),
        2 + count * DEFINITION_BYTES,
        usize::MAX,
    );
    let mut definitions = HashMap::new();
    for stored in slice(table, 2, count * DEFINITION_BYTES).chunks(DEFINITION_BYTES) {
        let mut list = List {
            definition: number(stored, 0, 4) as u32,
            ..List::default()
        };
        let levels = if number(stored, 26, 1) & 1 == 1 { 1 } else { 9 };
        list.levels[..levels].fill_with(|| Some(level(&mut rest)));
        definitions.insert(list.definition, list);
    }
    let table = file.table(file::LIST_USES);
    let count = number(table, 0, 2);
    let (mut lists, mut rest) = (
        Lists::default(),
        slice(table, 4 + count * USE_BYTES, usize::MAX),
    );
    for (id, stored) in (1..).zip(slice(table, 4, count * USE_BYTES).chunks(USE_BYTES)) {
        let mut list = definitions
            .get(&(number(stored, 0, 4) as u32))
            .cloned()
            .unwrap_or_default();
        take(&mut rest, 4);
        for _ in 0..number(stored, 12, 1) {
            let change = take(&mut rest, 8);
            let flags = number(change, 4, 1);
            let (at, mut start) = ((flags & 0xf).min(8), number(change, 0, 4) as u32);
            if flags & 0x20 != 0 {
                start = list.levels[at].insert(level(&mut rest)).start;
            }
            list.restarts[at] = (flags & 0x10 != 0).then_some(start);
        }
        lists.insert(id, list);
    }
    lists
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> &'a [u8] {
    let taken = slice(rest, 0, count);
    *rest = &rest[taken.len()..];
    taken
}

fn level(rest: &mut &[u8]) -> Rc<Level> {
    let fixed = take(rest, 28);
    take(rest, number(fixed, 24, 1) + number(fixed, 25, 1));
    let length = number(take(rest, 2), 0, 2);
    let pattern = utf16(take(rest, 2 * length));
    let pattern = pattern.chars().map(|c| match c {
        '\0'..='\u{8}' => format!("%{}", c as u8 + 1),
        _ => c.to_string(),
    });
    Rc::new(Level {
        start: number(fixed, 0, 4) as u32,
        first: match number(fixed, 4, 1) {
            1 => "I",
            2 => "i",
            3 => "A",
            4 => "a",
            22 => "01",
            23 => "-",
            255 => "",
            _ => "1",
        },
        pattern: pattern.collect(),
        is_all_digits: number(fixed, 5, 1) & 4 != 0,
    })
}
