//! Loads the owner's images that a document names. One that is left out becomes a warning.

use std::collections::BTreeSet;

use moratus_core::ids::is_users_file;
use moratus_markdown::Picture;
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
        if let Some(picture) = load_one(context, id, room).await? {
            room = room.saturating_sub(picture.bytes.len() as u64);
            pictures.push(picture);
        }
    }
    Ok(pictures)
}

async fn load_one(
    context: &ToolContext<'_>,
    id: &str,
    room: u64,
) -> anyhow::Result<Option<Picture>> {
    let Some((_, stored)) = context
        .file(id)
        .await?
        .ok()
        .filter(|(file, _)| file.size <= room)
    else {
        return Ok(None);
    };
    let Ok(bytes) = context.object(&stored.key).await? else {
        return Ok(None);
    };
    let picture = |bytes: &[u8]| Picture::read(id, bytes.into(), MAX_PIXELS);
    // A photo may lie on its side, and its metadata must not reach the document's readers.
    let is_ours = !is_users_file(context.owner(), id);
    let as_it_is = is_ours.then(|| picture(&bytes)).flatten();
    if as_it_is.is_some() || !moratus_images::is_image(&bytes) {
        return Ok(as_it_is);
    }
    let converted = moratus_images::convert(&bytes).await?;
    Ok(converted.ok().and_then(|image| picture(&image.bytes)))
}
