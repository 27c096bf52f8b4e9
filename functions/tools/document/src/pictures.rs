//! Loads the owner's images that a document names. One that is left out becomes a warning.

use std::collections::BTreeSet;

use imagesize::ImageType;
use moratus_markdown::{Picture, PictureFormat};
use moratus_worker::ToolContext;

const MAX_PICTURES: usize = 100;
const MAX_BYTES_IN_ALL: u64 = 50 << 20;
/// The PDF writer decodes a picture, at four bytes a pixel.
const MAX_PIXELS: usize = 40_000_000;

pub async fn load(
    context: &ToolContext<'_>,
    ids: &BTreeSet<String>,
) -> anyhow::Result<Vec<Picture>> {
    let (mut pictures, mut room) = (Vec::new(), MAX_BYTES_IN_ALL);
    for id in ids.iter().take(MAX_PICTURES) {
        if let Some(picture) = context
            .file(id, room)
            .await?
            .and_then(|bytes| picture(id, &bytes))
        {
            room = room.saturating_sub(picture.bytes.len() as u64);
            pictures.push(picture);
        }
    }
    Ok(pictures)
}

fn picture(id: &str, bytes: &[u8]) -> Option<Picture> {
    let format = match imagesize::image_type(bytes).ok()? {
        ImageType::Png => PictureFormat::Png,
        ImageType::Jpeg => PictureFormat::Jpeg,
        _ => return None,
    };
    let size = imagesize::blob_size(bytes).ok()?;
    (1..=MAX_PIXELS)
        .contains(&size.width.saturating_mul(size.height))
        .then(|| Picture {
            id: id.to_owned(),
            format,
            width: size.width as u32,
            height: size.height as u32,
            bytes: bytes.into(),
        })
}
