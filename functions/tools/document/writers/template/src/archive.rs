//! The zip container, read within limits.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::{Element, Unusable};

const MAX_BYTES_IN_ALL: u64 = 60 << 20;
/// A tree takes some ten times the room of its text.
const MAX_XML_BYTES: u64 = 12 << 20;
const MAX_ENTRIES: usize = 10_000;
/// The container of Office 2003, and of any file with a password.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

pub struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// By name in lower case, since a package ignores case.
    indexes: HashMap<String, usize>,
    room: u64,
    room_for_xml: u64,
}

/// A relationship to another part of the file.
pub struct Link {
    pub id: String,
    /// The last word of its type.
    pub kind: String,
    pub path: String,
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Archive<'a>, Unusable> {
        if !bytes.starts_with(b"PK") {
            return Err(if bytes.starts_with(COMPOUND_FILE) {
                Unusable::LockedOrOld
            } else {
                Unusable::OtherKind
            });
        }
        let zip =
            ZipArchive::new(Cursor::new(bytes)).map_err(|it| Unusable::Damaged(it.to_string()))?;
        if zip.len() > MAX_ENTRIES {
            return Err(Unusable::TooLarge(format!(
                "it has more than {MAX_ENTRIES} parts"
            )));
        }
        let names = zip
            .file_names()
            .enumerate()
            .filter_map(|(index, name)| Some((name.ok()?.to_lowercase(), index)));
        Ok(Archive {
            indexes: names.collect(),
            zip,
            room: MAX_BYTES_IN_ALL,
            room_for_xml: MAX_XML_BYTES,
        })
    }

    pub fn bytes(&mut self, path: &str) -> Result<Option<Vec<u8>>, Unusable> {
        self.within(path, self.room, || {
            format!("its pictures take more than {} MB", MAX_BYTES_IN_ALL >> 20)
        })
    }

    pub fn xml(&mut self, path: &str) -> Result<Option<Element>, Unusable> {
        let too_much = || {
            format!(
                "it holds more than {} MB of XML. Delete most of its content",
                MAX_XML_BYTES >> 20
            )
        };
        let Some(bytes) = self.within(path, self.room_for_xml, too_much)? else {
            return Ok(None);
        };
        self.room_for_xml -= bytes.len() as u64;
        Element::parse(str::from_utf8(&bytes).map_err(|it| Unusable::Damaged(it.to_string()))?)
            .map(Some)
    }

    /// What is outside the file is left out. The package's own path is empty.
    pub fn links(&mut self, path: &str) -> Result<Vec<Link>, Unusable> {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |it| it + 1));
        let root = self
            .xml(&format!("{folder}_rels/{name}.rels"))?
            .unwrap_or_default();
        let link = |it: &Element| {
            let (id, kind) = (
                it.get("Id")?.to_owned(),
                it.get("Type")?.rsplit('/').next()?.to_owned(),
            );
            let is_inside = it.get("TargetMode").is_none_or(|mode| mode == "Internal");
            is_inside.then_some(Link {
                id,
                kind,
                path: resolved(folder, it.get("Target")?),
            })
        };
        Ok(root.elements().filter_map(link).collect())
    }

    fn within(
        &mut self,
        path: &str,
        room: u64,
        too_much: impl Fn() -> String,
    ) -> Result<Option<Vec<u8>>, Unusable> {
        let Some(&index) = self.indexes.get(path) else {
            return Ok(None);
        };
        let entry = self
            .zip
            .by_index(index)
            .map_err(|it| Unusable::Damaged(it.to_string()))?;
        let mut bytes = Vec::with_capacity(entry.size().min(room) as usize);
        entry
            .take(room + 1)
            .read_to_end(&mut bytes)
            .map_err(|it| Unusable::Damaged(it.to_string()))?;
        if bytes.len() as u64 > room {
            return Err(Unusable::TooLarge(too_much()));
        }
        self.room = self.room.saturating_sub(bytes.len() as u64);
        Ok(Some(bytes))
    }
}

fn resolved(folder: &str, target: &str) -> String {
    let whole = if target.starts_with('/') {
        target.to_owned()
    } else {
        format!("{folder}{target}")
    };
    let mut steps = Vec::new();
    for step in whole.split('/').filter(|it| !matches!(*it, "" | ".")) {
        if step == ".." {
            steps.pop();
        } else {
            steps.push(step);
        }
    }
    steps.join("/").to_lowercase()
}
