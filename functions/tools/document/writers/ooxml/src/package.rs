//! The zip container: its parts, their types and relationships, and the file's properties.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{Cursor, Write};

use moratus_markdown::Picture;
use moratus_markdown::model::Document;
use moratus_markdown::text::excerpt;
use moratus_writer_common::WriteError;
use moratus_writer_template::{Content, Element, Part, Template};
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use crate::chart::ChartParts;
use crate::{Relationships, Xml};

const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const TYPE_PREFIX: &str = "application/vnd.openxmlformats";
const PROPERTIES: &str = "docProps/core.xml";
/// Office keeps a property to 255 characters.
const MAX_TITLE: usize = 250;
/// Setting up a compressor takes longer than the rest of a small part's writing.
const MIN_DEFLATED_BYTES: usize = 1024;
const DEFLATE_LEVEL: i64 = 2;

/// Every path that it takes or returns is relative to its folder.
pub struct Package {
    folder: &'static str,
    files: Vec<(String, Vec<u8>)>,
    types_by_path: Vec<(String, String)>,
    types_by_extension: BTreeMap<&'static str, String>,
    pictures: HashMap<String, String>,
    charts: usize,
    /// The paths of the template's parts that it has.
    copied: HashSet<String>,
}

impl Package {
    /// `folder` is `word` or `ppt`.
    pub fn new(folder: &'static str) -> Self {
        Self {
            folder,
            files: Vec::new(),
            types_by_path: Vec::new(),
            types_by_extension: BTreeMap::from([
                ("rels", format!("{TYPE_PREFIX}-package.relationships+xml")),
                ("xml", "application/xml".to_owned()),
            ]),
            pictures: HashMap::new(),
            charts: 0,
            copied: HashSet::new(),
        }
    }

    /// `kind` is what sets its content type apart, such as `theme` or `wordprocessingml.styles`.
    pub fn add(&mut self, path: &str, kind: &str, xml: String) {
        let path = format!("{}/{path}", self.folder);
        self.declare(path, &format!("officedocument.{kind}"), xml);
    }

    /// Adds a part together with what it refers to.
    pub fn add_related(&mut self, path: &str, kind: &str, xml: String, related: Relationships) {
        self.add(path, kind, xml);
        if let Some(related) = related.finish() {
            let (inner, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            self.store(&format!("{inner}_rels/{name}.rels"), related.into_bytes());
        }
    }

    /// A part of the template, and all that it refers to. It is stored only once.
    pub fn copy(&mut self, template: &Template, part: &Part) {
        match &part.content {
            Content::Xml(root) => self.copy_as(template, part, root, Relationships::default()),
            Content::Picture { media_type, bytes } if self.copied.insert(part.path.clone()) => {
                self.types_by_path.push((
                    format!("/{}/{}", self.folder, part.path),
                    media_type.to_string(),
                ));
                self.store(&part.path, bytes.to_vec());
            }
            Content::Picture { .. } => {}
        }
    }

    /// The same with other content, and with more that it refers to.
    pub fn copy_as(
        &mut self,
        template: &Template,
        part: &Part,
        root: &Element,
        mut related: Relationships,
    ) {
        if !self.copied.insert(part.path.clone()) {
            return;
        }
        let up = if part.path.contains('/') { "../" } else { "" };
        for relation in &part.relations {
            let target = &template.parts[relation.part];
            related.add_as(&relation.id, relation.kind, &format!("{up}{}", target.path));
            self.copy(template, target);
        }
        let kind = match (part.kind, self.folder) {
            ("theme", _) => part.kind.to_owned(),
            (kind, "word") => format!("wordprocessingml.{kind}"),
            (kind, _) => format!("presentationml.{kind}"),
        };
        self.add_related(&part.path, &kind, root.to_xml(), related);
    }

    /// Returns the path for a relationship of kind `image`. A picture is stored only once.
    pub fn add_picture(&mut self, picture: &Picture) -> String {
        if let Some(path) = self.pictures.get(&picture.id) {
            return path.clone();
        }
        let extension = picture.format.extension();
        let path = format!("media/image{}.{extension}", self.pictures.len() + 1);
        let kind = format!("image/{extension}");
        self.types_by_extension.insert(extension, kind);
        self.store(&path, picture.bytes.to_vec());
        self.pictures.insert(picture.id.clone(), path.clone());
        path
    }

    /// Returns the path for a relationship of kind `chart`.
    pub fn add_chart(&mut self, chart: ChartParts) -> String {
        self.charts += 1;
        let path = format!("charts/chart{}.xml", self.charts);
        let workbook = format!("embeddings/chart{}.xlsx", self.charts);
        let mut related = Relationships::default();
        related.add("package", &format!("../{workbook}"));
        self.add_related(&path, "drawingml.chart", chart.xml, related);
        let kind = format!("{TYPE_PREFIX}-officedocument.spreadsheetml.sheet");
        self.types_by_extension.insert("xlsx", kind);
        self.store(&workbook, chart.workbook);
        path
    }

    /// `main` is the part that a reader opens first.
    pub fn finish(mut self, main: &str, document: &Document) -> Result<Vec<u8>, WriteError> {
        let kind = "package.core-properties";
        self.declare(PROPERTIES.to_owned(), kind, properties(document));
        let mut root = Relationships::default();
        root.add("officeDocument", &format!("{}/{main}", self.folder));
        root.add_core_properties(PROPERTIES);
        let opening = [
            ("[Content_Types].xml", self.content_types()),
            ("_rels/.rels", root.finish().unwrap_or_default()),
        ];
        let opening = opening.map(|(path, xml)| (path.to_owned(), xml.into_bytes()));
        zipped(opening.into_iter().chain(self.files)).map_err(WriteError::failed)
    }

    fn store(&mut self, path: &str, bytes: Vec<u8>) {
        self.files.push((format!("{}/{path}", self.folder), bytes));
    }

    fn declare(&mut self, path: String, kind: &str, xml: String) {
        let kind = format!("{TYPE_PREFIX}-{kind}+xml");
        self.types_by_path.push((format!("/{path}"), kind));
        self.files.push((path, xml.into_bytes()));
    }

    fn content_types(&self) -> String {
        let mut xml = Xml::part("Types", &[("xmlns", &format!("{PACKAGE}/content-types"))]);
        for (extension, kind) in &self.types_by_extension {
            xml.empty(
                "Default",
                &[("Extension", extension), ("ContentType", kind)],
            );
        }
        for (path, kind) in &self.types_by_path {
            xml.empty("Override", &[("PartName", path), ("ContentType", kind)]);
        }
        xml.finish()
    }
}

fn zipped(files: impl Iterator<Item = (String, Vec<u8>)>) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    // A fixed date and system keep the bytes the same on every run and host.
    let options = SimpleFileOptions::default()
        .last_modified_time(DateTime::DEFAULT)
        .system(System::Dos)
        .compression_method(CompressionMethod::Deflated);
    for (path, bytes) in files {
        // Pictures and workbooks are compressed already.
        let is_xml = path.ends_with(".xml") || path.ends_with(".rels");
        let options = match is_xml && bytes.len() >= MIN_DEFLATED_BYTES {
            true => options.compression_level(Some(DEFLATE_LEVEL)),
            false => options.compression_method(CompressionMethod::Stored),
        };
        zip.start_file(path.as_str(), options)?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// Names no author: the file is its sender's.
fn properties(document: &Document) -> String {
    let mut xml = Xml::part(
        "cp:coreProperties",
        &[
            ("xmlns:cp", &format!("{PACKAGE}/metadata/core-properties")),
            ("xmlns:dc", "http://purl.org/dc/elements/1.1/"),
            ("xmlns:dcterms", "http://purl.org/dc/terms/"),
            ("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance"),
        ],
    );
    xml.text("dc:title", &[], &excerpt(&document.title, MAX_TITLE));
    xml.text("dc:language", &[], document.language.tag());
    for name in ["dcterms:created", "dcterms:modified"] {
        xml.text(name, &[("xsi:type", "dcterms:W3CDTF")], &document.created);
    }
    xml.finish()
}
