//! A picture as every model and every document takes it: upright, scaled, as JPEG or PNG, and with
//! none of its metadata, which may say where it was taken.

mod decode;
mod encode;

use std::time::Duration;

use bytes::Bytes;
use moratus_child::{Death, Limits, ask_once};
use moratus_core::problem::{Code, Problem};
use serde::{Deserialize, Serialize};

pub use decode::{is_image, upright};
pub use encode::of_rgba;

const ARGUMENT: &str = "--convert-image";
const LIMITS: Limits = Limits {
    time: Duration::from_secs(60),
    memory_bytes: 900 << 20,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image {
    /// Or else JPEG.
    pub is_png: bool,
    pub width: u32,
    pub height: u32,
    #[serde(skip)]
    pub bytes: Bytes,
}

impl Image {
    pub fn media_type(&self) -> &'static str {
        if self.is_png {
            "image/png"
        } else {
            "image/jpeg"
        }
    }
}

/// [`upright`], in a child process. The outer error is a process that could not be started.
pub async fn convert(bytes: &[u8]) -> anyhow::Result<Result<Image, Problem>> {
    let answer = ask_once::<Result<Image, Problem>>(ARGUMENT, LIMITS, &(), bytes).await?;
    Ok(match answer {
        Ok((image, mut bodies)) => image.map(|image| Image {
            bytes: bodies.pop().unwrap_or_default(),
            ..image
        }),
        Err(Death::OutOfTime) => Err(Problem::new(
            Code::Timeout,
            "The image took too long to read.",
        )),
        Err(Death::OutOfMemory) => Err(decode::too_large()),
        Err(Death::Panicked) => Err(decode::damaged()),
    })
}

/// A program that converts images calls this first. In a child, it does not return.
pub fn serve_if_asked() {
    if moratus_child::is_started_for(ARGUMENT) {
        moratus_child::serve(|(), bytes| {
            let image = upright(&bytes);
            let bodies = image.iter().map(|it| it.bytes.clone()).collect();
            (image, bodies)
        });
    }
}
