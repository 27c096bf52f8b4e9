//! Where a batch's list comes from.

use bytes::Bytes;
use moratus_batches::{Item, Lineage};
use moratus_core::ids::BatchId;
use moratus_core::locale::Locale;
use moratus_http::{ApiError, take_fields};
use moratus_sheet::{Reading, Sheet, Template};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::listed::{self, Listed};

/// Of a file in the bucket.
pub const MAX_LIST_BYTES: u64 = 16 << 20;

pub enum Source {
    /// The `items` of its JSON.
    Listed,
    File {
        name: String,
        bytes: Bytes,
    },
    /// The whole list of this batch, and its failed items. A repeat outranks the refusal.
    Retry(BatchId, Result<(Box<List>, Vec<Item>), ApiError>),
    /// The list of this batch, or else of this file.
    Rerun(BatchId, Box<List>, Option<(String, Bytes)>),
}

pub struct List {
    pub lineage: Lineage,
    pub sheet: Sheet,
}

#[derive(Deserialize, JsonSchema)]
pub struct FileFields {
    /// For a file: the request, with `{Column}` filled in. A dry run may give an empty one, to learn the columns.
    template: Option<String>,
    /// Of a text file, such as `windows-1254`. By default it is told from the bytes.
    encoding: Option<String>,
    /// Of a workbook. By default it is the one in view, among those with the needed columns.
    sheet: Option<String>,
    #[serde(skip)]
    is_dry_run: bool,
}

impl FileFields {
    pub(crate) fn take(
        json: &mut Map<String, Value>,
        is_dry_run: bool,
    ) -> Result<FileFields, ApiError> {
        Ok(FileFields {
            is_dry_run,
            ..take_fields(json, &["template", "encoding", "sheet"])?
        })
    }

    async fn read(self, name: String, bytes: Bytes, locale: Locale) -> Result<Sheet, ApiError> {
        let parse = |text: &str| match text.is_empty() && self.is_dry_run {
            true => Ok(Template::default()),
            false => Template::parse(text),
        };
        let template = self.template.as_deref().map(parse).transpose();
        let reading = Reading {
            template: template.map_err(|rule| ApiError::invalid_field("/template", rule))?,
            encoding: self.encoding,
            sheet: self.sheet,
            locale,
        };
        Ok(moratus_extract::list::read(name, bytes, reading).await??)
    }
}

impl Source {
    pub(crate) fn identity(&self) -> Value {
        let of_file =
            |name: &String, bytes: &Bytes| json!([name, Sha256::digest(bytes).as_slice()]);
        match self {
            Source::Listed => Value::Null,
            Source::File { name, bytes } => of_file(name, bytes),
            Source::Retry(first, ..) => json!(first),
            Source::Rerun(first, list, file) => {
                json!([
                    first,
                    list.lineage.previous,
                    file.as_ref().map(|it| of_file(&it.0, &it.1))
                ])
            }
        }
    }

    /// The whole list, and for a retry the items to run.
    pub(crate) async fn read(
        self,
        items: Option<Vec<Listed>>,
        file: FileFields,
        locale: Locale,
    ) -> Result<(List, Option<Vec<Item>>), ApiError> {
        let refuse = |path, rule| Err(ApiError::invalid_field(path, rule));
        let for_files = [
            ("/template", &file.template),
            ("/encoding", &file.encoding),
            ("/sheet", &file.sheet),
        ];
        let for_files = for_files
            .into_iter()
            .find(|it| it.1.is_some())
            .map(|it| it.0);
        let (lineage, sheet) = match (self, items, for_files) {
            (Source::Retry(_, retry), ..) => {
                return retry.map(|(list, failed)| (*list, Some(failed)));
            }
            (Source::Rerun(_, list, None), ..) => (list.lineage, list.sheet),
            (Source::Rerun(_, list, Some((name, bytes))), ..) => {
                (list.lineage, file.read(name, bytes, locale).await?)
            }
            (Source::Listed, None, _) => {
                return refuse("/items", "is required, unless a file is given");
            }
            (Source::Listed, _, Some(path)) => {
                return refuse(path, "is for a file, and not for `items`");
            }
            (Source::Listed, Some(items), None) => (Lineage::default(), listed::sheet(items)?),
            (Source::File { .. }, Some(_), _) => {
                return refuse("/items", "cannot be given with a file");
            }
            (Source::File { name, bytes }, None, _) => {
                (Lineage::default(), file.read(name, bytes, locale).await?)
            }
        };
        Ok((List { lineage, sheet }, None))
    }
}
