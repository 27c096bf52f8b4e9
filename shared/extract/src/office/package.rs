//! The ZIP archive of an Office Open XML or OpenDocument file, with a limit on what it unpacks to.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Cursor, Read};
use std::rc::Rc;

use percent_encoding::percent_decode_str;
use zip::ZipArchive;

use super::xml::{Tree, Xml};
use super::{Error, Result};

/// The parts that are read may together unpack to this, and `UNPACK_RATIO` times the file's size.
const UNPACKED_AT_FIRST: u64 = 24 << 20;
const UNPACK_RATIO: u64 = 50;
const MAX_UNPACKED_BYTES: u64 = 512 << 20;
/// What opening even an empty part counts as.
const LEAST_PART_BYTES: u64 = 1024;

/// A clone reads on its own, within the same limit.
#[derive(Clone)]
pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// By name in lower case.
    parts: Rc<HashMap<String, usize>>,
    left: Rc<Cell<u64>>,
}

/// A part's relationships by id: the kind, and a part's name or an address.
#[derive(Default)]
pub struct Relations(BTreeMap<String, (String, String)>);

fn key(name: &str) -> String {
    name.replace('\\', "/").trim_matches('/').to_lowercase()
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Package<'a>> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| Error::Damaged)?;
        let mut parts = HashMap::new();
        for index in 0..archive.len() {
            let part = archive.by_index_raw(index).map_err(|_| Error::Damaged)?;
            if part.encrypted() {
                return Err(Error::Encrypted);
            }
            parts.insert(key(&String::from_utf8_lossy(part.name_raw())), index);
        }
        if parts.contains_key("encrypted-package") {
            return Err(Error::Encrypted);
        }
        let left = UNPACKED_AT_FIRST + UNPACK_RATIO * bytes.len() as u64;
        Ok(Package {
            archive,
            parts: Rc::new(parts),
            left: Rc::new(Cell::new(left.min(MAX_UNPACKED_BYTES))),
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.parts.contains_key(&key(name))
    }

    fn unpack(&mut self, index: usize) -> Result<impl Read> {
        let part = self.archive.by_index(index).map_err(|_| Error::Damaged)?;
        // `zip` fails on reading past the size that the archive declares.
        let left = self
            .left
            .get()
            .checked_sub(part.size().max(LEAST_PART_BYTES));
        self.left.set(left.ok_or(Error::TooLarge)?);
        Ok(part)
    }

    /// For a file that another crate will unpack.
    pub fn check_all(&self) -> Result<()> {
        for &index in self.parts.values() {
            io::copy(&mut self.clone().unpack(index)?, &mut io::sink())?;
        }
        Ok(())
    }

    pub fn stream(&mut self, name: &str) -> Result<Xml<'_>> {
        let index = *self.parts.get(&key(name)).ok_or(Error::Damaged)?;
        Ok(Xml::new(self.unpack(index)?))
    }

    /// `None` if there is no such part.
    pub fn tree(&self, name: &str) -> Result<Option<Tree>> {
        if !self.has(name) {
            return Ok(None);
        }
        self.clone().stream(name)?.next(&["*"], &[])
    }

    pub fn related(&self, relations: &Relations, kind: &str) -> Result<Option<Tree>> {
        let name = relations.of_kind(kind).next();
        name.map_or(Ok(None), |name| self.tree(name))
    }

    pub fn relations(&self, part: &str) -> Result<Relations> {
        let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
        let Some(tree) = self.tree(&format!("{folder}/_rels/{name}.rels"))? else {
            return Ok(Relations::default());
        };
        let relations = tree.root().all("Relationship").filter_map(|relation| {
            let kind = relation.attr("Type")?.rsplit('/').next()?.to_owned();
            let target = match (relation.attr("TargetMode"), relation.attr("Target")?) {
                (Some("External"), address) => address.to_owned(),
                (_, path) => resolve(folder, &percent_decode_str(path).decode_utf8_lossy()),
            };
            Some((relation.attr("Id")?.to_owned(), (kind, target)))
        });
        Ok(Relations(relations.collect()))
    }
}

pub fn resolve(folder: &str, path: &str) -> String {
    let folder = if path.starts_with('/') { "" } else { folder };
    let mut steps = Vec::new();
    for step in folder.split('/').chain(path.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

impl Relations {
    pub fn target(&self, id: Option<&str>) -> Option<&str> {
        Some(&self.0.get(id?)?.1)
    }

    pub fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a str> {
        let found = self.0.values().filter(move |(it, _)| it == kind);
        found.map(|(_, target)| target.as_str())
    }
}
