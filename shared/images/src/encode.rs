//! One size and two formats that all providers take.

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::imageops::{self, FilterType};
use image::{DynamicImage, ImageBuffer, ImageResult, Pixel, Rgb, RgbImage, RgbaImage};

use crate::Image;

/// Anthropic refuses a larger one in a request with many.
const MAX_SIDE: u32 = 2000;
/// So that twenty fit in a request.
const MAX_BYTES: usize = 750 << 10;
const QUALITIES: [u8; 4] = [85, 70, 50, 25];

/// A page that was drawn. `None` if it is blank.
pub fn of_rgba(width: u32, height: u32, pixels: Vec<u8>) -> Option<Image> {
    let is_blank = pixels.chunks(4).all(|pixel| pixels.starts_with(pixel));
    let page = RgbaImage::from_raw(width, height, pixels).filter(|_| !is_blank)?;
    encoded(page.into(), false).ok()
}

pub(crate) fn scaled(image: DynamicImage) -> DynamicImage {
    match image {
        _ if image.width().max(image.height()) <= MAX_SIDE => image,
        DynamicImage::ImageRgb8(image) => shrunk(&image).into(),
        other => shrunk(&on_white(other)).into(),
    }
}

fn shrunk<P: Pixel<Subpixel = u8> + 'static>(
    image: &ImageBuffer<P, Vec<u8>>,
) -> ImageBuffer<P, Vec<u8>> {
    let ratio = f64::from(image.width().max(image.height())) / f64::from(MAX_SIDE);
    let [width, height] = [image.width(), image.height()]
        .map(|side| ((f64::from(side) / ratio).round() as u32).max(1));
    // Averaging is quick and small, but blurs text that shrinks only a little.
    match ratio >= 2.0 {
        true => imageops::thumbnail(image, width, height),
        false => imageops::resize(image, width, height, FilterType::Triangle),
    }
}

/// Some models see what is transparent as black.
fn on_white(image: DynamicImage) -> RgbImage {
    if !image.color().has_alpha() {
        return image.into_rgb8();
    }
    let image = image.into_rgba8();
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image[(x, y)].0.map(u32::from);
        Rgb([red, green, blue].map(|it| ((it * alpha + 255 * (255 - alpha)) / 255) as u8))
    })
}

/// A drawing or a screenshot stays sharp as PNG, if that is small enough.
pub(crate) fn encoded(image: DynamicImage, is_drawing: bool) -> ImageResult<Image> {
    let (image, mut bytes) = (on_white(image), Vec::new());
    if is_drawing {
        image.write_with_encoder(PngEncoder::new(&mut bytes))?;
    }
    let is_png = is_drawing && bytes.len() <= MAX_BYTES;
    for quality in QUALITIES.into_iter().filter(|_| !is_png) {
        bytes.clear();
        JpegEncoder::new_with_quality(&mut bytes, quality).encode_image(&image)?;
        if bytes.len() <= MAX_BYTES {
            break;
        }
    }
    Ok(Image {
        is_png,
        width: image.width(),
        height: image.height(),
        bytes: bytes.into(),
    })
}
