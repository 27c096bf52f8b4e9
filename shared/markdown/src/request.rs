//! What a document is made from.

use std::sync::Arc;

use imagesize::ImageType;

/// What the Markdown may cite as `[^number]`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Source {
    pub number: u32,
    pub title: String,
    /// Empty for a file or a calculation.
    pub url: String,
    pub publisher: Option<String>,
    /// `YYYY-MM-DD`.
    pub published: Option<String>,
    /// If it is a calculation: the sources of its inputs.
    pub inputs: Option<Vec<Source>>,
}

/// Everything that goes into a document.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub title: &'a str,
    pub markdown: &'a str,
    /// A BCP 47 tag. It sets the proofing language and the paper size.
    pub language: &'a str,
    /// Only those that are cited are printed.
    pub sources: &'a [Source],
    /// What `![alt](file:ID)` may name.
    pub pictures: &'a [Picture],
    /// An RFC 3339 time in UTC, for the file's properties.
    pub created: &'a str,
}

/// An image file of the document's owner.
#[derive(Debug, Clone)]
pub struct Picture {
    pub id: String,
    pub format: PictureFormat,
    /// In pixels, and never zero.
    pub width: u32,
    pub height: u32,
    pub bytes: Arc<[u8]>,
}

impl Picture {
    /// `None` unless it is a PNG or a JPEG of at most `max_pixels`.
    pub fn read(id: &str, bytes: Arc<[u8]>, max_pixels: usize) -> Option<Picture> {
        let format = match imagesize::image_type(&bytes).ok()? {
            ImageType::Png => PictureFormat::Png,
            ImageType::Jpeg => PictureFormat::Jpeg,
            _ => return None,
        };
        let size = imagesize::blob_size(&bytes).ok()?;
        (1..=max_pixels)
            .contains(&size.width.saturating_mul(size.height))
            .then(|| Picture {
                id: id.to_owned(),
                format,
                width: size.width as u32,
                height: size.height as u32,
                bytes,
            })
    }
}

/// The formats that every reader of every kind of document shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PictureFormat {
    Png,
    Jpeg,
}

impl PictureFormat {
    /// Also the subtype of its media type.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpeg",
        }
    }
}
