//! One of the owner's files: its text, its picture, or the pictures of a scan's pages.

use bytes::Bytes;
use moratus_core::fact::StoredFile;
use moratus_core::ids::RunId;
use moratus_core::output::PICTURE;
use moratus_core::output::{File, Output, Page, ReadPage, file_url};
use moratus_core::problem::{Code, Problem, Reason};
use moratus_core::text::first_chars;
use moratus_extract::parser::{Parsers, draw_pages};
use moratus_extract::pdf::pictured_pages;
use moratus_extract::{Document, Input};
use moratus_images::Image;
use moratus_tools::ReadFile;
use moratus_worker::{NewImage, ToolContext, ToolOutput, WholeText, WorkError};

use crate::part::{Reading, Wanted};

/// Half of what a request may hold, so that the part before stays in view.
const PICTURES_A_CALL: usize = 10;

pub async fn read(
    call: &ReadFile,
    parsers: &Parsers,
    context: &ToolContext<'_>,
) -> Result<ToolOutput, WorkError> {
    let (wanted, url) = (
        Wanted::new(&call.focus, call.offset),
        file_url(&call.file_id),
    );
    let (file, stored) = context.file(&call.file_id).await??;
    let copy = wanted.stored_copy(&url, context).await?;
    let (mut reading, mut images) = match copy.filter(|it| !is_picture(&it.document.text)) {
        Some(copy) => (copy, Vec::new()),
        None => {
            let (document, image) = open(&file, &stored, parsers, context).await?;
            (
                Reading {
                    document,
                    stored: None,
                },
                Vec::from_iter(image.map(|it| new_image(it, None))),
            )
        }
    };
    reading.document.title = file.name;
    let (mut page, mut whole) = wanted.of(reading, url).await?;
    if let WholeText::New {
        is_by_model, text, ..
    } = &mut whole
    {
        *is_by_model = stored.source.is_some();
        // The part may be shortened below.
        *text = text.take().or_else(|| page.text.clone());
    }
    let numbers = take_pictured(&mut page, wanted.offset.unwrap_or(0));
    if !numbers.is_empty() {
        let pages = draw_pages(&context.object(&stored.key).await??, numbers).await??;
        images.extend(
            pages
                .into_iter()
                .map(|(number, image)| new_image(image, Some(number))),
        );
    }
    Ok(ToolOutput {
        whole_texts: vec![whole],
        images,
        made_from: Some(stored.key),
        ..Output::of_pages(vec![Page::Read(page.into())]).into()
    })
}

fn is_picture(text: &str) -> bool {
    text == PICTURE
}

async fn open(
    file: &File,
    stored: &StoredFile,
    parsers: &Parsers,
    context: &ToolContext<'_>,
) -> Result<(Document, Option<Image>), WorkError> {
    if stored.source.is_some() {
        return Ok((written(&file.id, context).await?, None));
    }
    let is_sound_or_film = ["audio/", "video/"]
        .iter()
        .any(|it| file.media_type.starts_with(it));
    // A film that a tool made may be far larger than an upload, so it is not fetched to be sure.
    if is_sound_or_film && RunId::of_file(context.owner(), &file.id).is_some() {
        return Err(unreadable().into());
    }
    let bytes = context.object(&stored.key).await??;
    if bytes.trim_ascii().is_empty() {
        return Err(Problem::new(Code::NoText, "The file is empty.")
            .because(Reason::Empty)
            .into());
    }
    if moratus_images::is_image(&bytes) {
        let image = moratus_images::convert(&bytes).await??;
        return Ok((
            Document::of_text(String::new(), PICTURE.to_owned()),
            Some(image),
        ));
    }
    Ok((parse(file, bytes, parsers).await?, None))
}

async fn parse(file: &File, bytes: Bytes, parsers: &Parsers) -> Result<Document, WorkError> {
    let input = Input::of_file(&file.name, bytes).map_err(anyhow::Error::from)?;
    let is_of_no_kind = |it: &Problem| it.code == Code::UnsupportedContent && it.reason.is_none();
    Ok(parsers
        .parse(&input)
        .await?
        .map_err(|it| if is_of_no_kind(&it) { unreadable() } else { it })?)
}

fn unreadable() -> Problem {
    let message = "The file is damaged, or of a kind that cannot be read. PDFs, Office and OpenDocument files, CSV, text, web pages, and PNG, JPEG, WebP, GIF and HEIC images can be.";
    Problem::new(Code::UnsupportedContent, message)
}

/// A document's Markdown, which is what an edit must match.
async fn written(id: &str, context: &ToolContext<'_>) -> Result<Document, WorkError> {
    let source = context.document_source(id).await??;
    let is_from_here =
        RunId::of_file(context.owner(), id).is_some_and(|it| it.chat == context.run().id.chat);
    let mut text = String::new();
    if !is_from_here && !source.sources.is_empty() {
        text += "[This was written in another chat, and its citations have that chat's numbers. They hold in an edit of it, and nowhere else.]\n\n";
    }
    Ok(Document::of_text(String::new(), text + &source.markdown))
}

/// The pages to show as pictures. The part ends where they are too many, and says where to read on.
fn take_pictured(page: &mut ReadPage, offset: usize) -> Vec<u32> {
    let text = page.text.get_or_insert_default();
    let repeated = first_chars(text, page.repeated_chars.unwrap_or(0)).len();
    let mut found = Vec::from_iter(
        pictured_pages(text)
            .filter(|(at, _)| *at >= repeated)
            .take(PICTURES_A_CALL + 1),
    );
    if let Some((end, _)) = found.get(PICTURES_A_CALL) {
        page.next_offset = Some(offset + text[repeated..*end].chars().count());
        text.truncate(*end);
    }
    found.truncate(PICTURES_A_CALL);
    found.dedup_by_key(|(_, number)| *number);
    found.into_iter().map(|(_, number)| number).collect()
}

fn new_image(image: Image, page: Option<u32>) -> NewImage {
    NewImage {
        media_type: image.media_type(),
        bytes: image.bytes,
        page,
    }
}
