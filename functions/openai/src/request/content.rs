//! A message's `content`: its text and its files.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use data_url::DataUrl;
use moratus_http::ApiError;
use serde_json::Value;

use super::Params;

#[derive(Clone)]
pub struct InputFile {
    /// Its place among the request's files, from 1.
    pub nth: usize,
    pub is_image: bool,
    pub source: FileSource,
    /// Where the request has it.
    pub param: String,
    name: Option<String>,
}

#[derive(Clone)]
pub enum FileSource {
    Id(String),
    Url(String),
    Data { media_type: String, bytes: Bytes },
}

impl InputFile {
    /// A reader goes by the extension where the bytes do not tell.
    pub fn name(&self, media_type: &str) -> String {
        let stem = if self.is_image { "image" } else { "file" };
        let subtype = media_type.split(['/', ';']).nth(1).unwrap_or_default();
        let made_up = || format!("{stem}-{}.{}", self.nth, subtype.replace("plain", "txt"));
        self.name.clone().unwrap_or_else(made_up)
    }

    /// By which the model can tell it among the attachments, before it has been fetched.
    pub fn mention(&self) -> String {
        match &self.source {
            FileSource::Id(id) => id.clone(),
            FileSource::Data { media_type, .. } => self.name(media_type),
            FileSource::Url(_) => self.name("").trim_end_matches('.').to_owned(),
        }
    }
}

/// Counts the files of one request.
#[derive(Default)]
pub struct ContentReader {
    files: usize,
}

impl ContentReader {
    pub fn read(
        &mut self,
        message: &mut Params,
        name: &str,
    ) -> Result<(String, Vec<InputFile>), ApiError> {
        if let Some(Value::String(_)) = message.peek(name) {
            return Ok((message.need(name)?, Vec::new()));
        }
        let (mut texts, mut files) = (Vec::<String>::new(), Vec::new());
        for mut part in message.objects(name)? {
            match part.need::<String>("type")?.as_str() {
                "text" | "input_text" | "output_text" => texts.push(part.need("text")?),
                "refusal" => texts.push(part.need("refusal")?),
                "image_url" if part.peek("image_url").is_some_and(Value::is_object) => {
                    files.push(self.file(part.unnested("image_url")?, true)?);
                }
                "image_url" | "input_image" => files.push(self.file(part, true)?),
                "file" | "input_file" => files.push(self.file(part.unnested("file")?, false)?),
                _ => {
                    return Err(
                        part.refusal("type", "is not supported: give text, an image or a file")
                    );
                }
            }
        }
        Ok((texts.join("\n\n"), files))
    }

    pub fn text(&mut self, message: &mut Params, name: &str) -> Result<String, ApiError> {
        match self.read(message, name)? {
            (text, files) if files.is_empty() => Ok(text),
            _ => Err(message.refusal(name, "may have only text: files belong in a user's message")),
        }
    }

    fn file(&mut self, mut part: Params, is_image: bool) -> Result<InputFile, ApiError> {
        let fields = ["file_id", "file_data", "file_url", "image_url", "url"];
        let field = fields.into_iter().find(|it| part.peek(it).is_some());
        let field = field.ok_or_else(|| {
            part.refusal(
                "file_id",
                "is required, unless the data or an address is given",
            )
        })?;
        let (given, mut name): (String, Option<String>) =
            (part.need(field)?, part.take("filename")?);
        let data = |media_type: String, bytes: Option<Vec<u8>>| match bytes {
            Some(bytes) => Ok(FileSource::Data {
                media_type,
                bytes: bytes.into(),
            }),
            None => Err(part.refusal(field, "is not valid base64")),
        };
        let source = match (field, DataUrl::process(&given)) {
            ("file_id", _) => FileSource::Id(given.clone()),
            (_, Ok(url)) => data(
                url.mime_type().to_string(),
                url.decode_to_vec().ok().map(|it| it.0),
            )?,
            ("file_data", _) => data(String::new(), BASE64_STANDARD.decode(&given).ok())?,
            _ => {
                let url = url::Url::parse(&given)
                    .map_err(|_| part.refusal(field, "is not an address"))?;
                let last = url.path().rsplit('/').next().filter(|it| it.contains('.'));
                name = name.or(last.map(str::to_owned));
                FileSource::Url(given.clone())
            }
        };
        self.files += 1;
        Ok(InputFile {
            nth: self.files,
            is_image,
            source,
            param: part.path_of(field),
            name,
        })
    }
}
