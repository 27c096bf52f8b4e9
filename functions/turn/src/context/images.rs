//! Which of a chat's images the model is shown.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::future::try_join_all;
use moratus_core::output::{Output, id_in_url};
use moratus_core::run::Call;
use moratus_store::bucket::Bucket;
use serde_json::json;

use super::part::Part;
use crate::message::{Image, Message};

/// What every provider takes in one request.
const MAX_IMAGES: usize = 20;
const OUT_OF_ROOM: &str = "is not shown, since only so many fit. Call read_file to see it.";
pub const NOT_SEEN: &str = "could not be shown to you, so you do not know what is in it. Tell the user so, and do not guess.";

/// `result` is the call's, as it stands now.
pub fn of_call(call: &Call, result: &Output) -> Vec<Image> {
    let Some(page) = result.read_pages().next() else {
        return Vec::new();
    };
    let images = call.stored.images.iter().map(|stored| {
        let part = stored
            .page
            .map_or("The image".to_owned(), |number| format!("Page {number}"));
        Image {
            file_id: id_in_url(&page.url).unwrap_or_default().to_owned(),
            file_name: page.title.clone(),
            label: format!("{part} of source {}, {},", page.source, json!(page.title)),
            stored: stored.clone(),
            hidden: None,
            data: "".into(),
        }
    });
    images.collect()
}

/// Hides those that the model was found not to take, and the oldest of those that do not fit.
pub fn choose(parts: &mut [Part], window_bytes: usize) {
    let (mut room, mut refused) = (
        (window_bytes / 3 / Image::BYTES).clamp(1, MAX_IMAGES),
        Vec::new(),
    );
    for part in parts.iter_mut().rev() {
        refused.extend(part.refused_files().map(str::to_owned));
        let mut images = Vec::from_iter(part.images_mut());
        // Each file of a step gets its first page in before any gets its second.
        let mut places = Vec::new();
        for file in images.chunk_by(|one, other| one.file_id == other.file_id) {
            places.extend(0..file.len());
        }
        let mut order = Vec::from_iter(0..images.len());
        order.sort_by_key(|at| places[*at]);
        for at in order {
            images[at].hidden = match room {
                _ if refused.contains(&images[at].file_id) => Some(NOT_SEEN),
                0 => Some(OUT_OF_ROOM),
                _ => None,
            };
            room -= usize::from(images[at].hidden.is_none());
        }
    }
}

/// The id and name of each file that a refusal may be for: those that the model has not been sent
/// before, or else all that are shown.
pub fn suspects(parts: &mut [Part]) -> Vec<(String, String)> {
    let latest_step = parts.iter().rposition(Part::is_by_model).unwrap_or(0);
    let shown = |parts: &mut [Part]| {
        let shown = parts
            .iter_mut()
            .flat_map(Part::images_mut)
            .filter(|it| it.hidden.is_none());
        Vec::from_iter(shown.map(|it| (it.file_id.clone(), it.file_name.clone())))
    };
    let mut files = Some(shown(&mut parts[latest_step..]))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| shown(parts));
    files.dedup();
    files
}

pub async fn load(messages: &mut [Message], bucket: &Bucket) -> Result<()> {
    let shown = messages
        .iter_mut()
        .flat_map(Message::images_mut)
        .filter(|it| it.hidden.is_none());
    let loads = Vec::from_iter(shown)
        .into_iter()
        .map(|image| load_one(image, bucket));
    try_join_all(Vec::from_iter(loads)).await.map(drop)
}

async fn load_one(image: &mut Image, bucket: &Bucket) -> Result<()> {
    image.data = BASE64_STANDARD
        .encode(bucket.get(&image.stored.key).await?)
        .into();
    Ok(())
}
