//! PNG, JPEG, WebP, GIF and HEIC, told apart by their content.

use std::io::Cursor;

use heifer::FileTypeResult;
use image::codecs::jpeg::JpegDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use moratus_core::problem::{Code, Problem, Reason};

use crate::Image;
use crate::encode::{encoded, scaled};

/// A phone's largest usual photo has 108 million.
const MAX_PIXELS: u64 = 120_000_000;

pub fn is_image(bytes: &[u8]) -> bool {
    format(bytes).is_some() || is_heic(bytes)
}

fn format(bytes: &[u8]) -> Option<ImageFormat> {
    use ImageFormat::{Gif, Jpeg, Png, WebP};
    image::guess_format(bytes)
        .ok()
        .filter(|it| [Gif, Jpeg, Png, WebP].contains(it))
}

fn is_heic(bytes: &[u8]) -> bool {
    bytes.len() > 32
        && !matches!(
            heifer::check_file_type(bytes),
            FileTypeResult::No | FileTypeResult::Unsupported
        )
}

/// Of an animation, the first frame.
pub fn upright(bytes: &[u8]) -> Result<Image, Problem> {
    let format = format(bytes);
    let image = match format {
        None => scaled(heic(bytes)?),
        // The decoder fills in what a photo that broke off lacks, with grey.
        Some(ImageFormat::Jpeg) if is_cut_short(bytes) => return Err(damaged()),
        // Named, so that it is compiled with this crate's optimisation.
        Some(ImageFormat::Jpeg) => {
            turned(JpegDecoder::new(Cursor::new(bytes)).or(Err(damaged()))?)?
        }
        Some(format) => {
            let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder();
            turned(decoder.or(Err(damaged()))?)?
        }
    };
    let is_drawing = matches!(format, Some(ImageFormat::Png | ImageFormat::Gif));
    encoded(image, is_drawing).or(Err(damaged()))
}

/// Whether a JPEG has no end mark after its first scan. A thumbnail's own marks are passed over.
fn is_cut_short(mut bytes: &[u8]) -> bool {
    const SCAN: u8 = 0xda;
    bytes = &bytes[2..];
    while let [0xff, mark, high, low, ..] = *bytes
        && mark != SCAN
    {
        let length = if mark == 0xff {
            1
        } else {
            2 + usize::from(u16::from_be_bytes([high, low]))
        };
        bytes = bytes.get(length..).unwrap_or_default();
    }
    !bytes.windows(2).any(|pair| pair == [0xff, 0xd9])
}

fn turned(mut decoder: impl ImageDecoder) -> Result<DynamicImage, Problem> {
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(too_large());
    }
    let orientation = decoder.orientation();
    let mut image = scaled(DynamicImage::from_decoder(decoder).or(Err(damaged()))?);
    orientation
        .into_iter()
        .for_each(|it| image.apply_orientation(it));
    Ok(image)
}

fn heic(bytes: &[u8]) -> Result<DynamicImage, Problem> {
    let options = heifer::Options {
        max_threads: 2,
        max_pixels: MAX_PIXELS,
    };
    let image = heifer::decode_rgba8(bytes, &options).or(Err(damaged()))?;
    let image = RgbaImage::from_raw(image.width, image.height, image.data);
    image.map(DynamicImage::from).ok_or_else(damaged)
}

pub(crate) fn damaged() -> Problem {
    let message = "The image is damaged or incomplete, and cannot be read.";
    Problem::new(Code::UnsupportedContent, message).because(Reason::Damaged)
}

pub(crate) fn too_large() -> Problem {
    let message = format!(
        "An image may have at most {} million pixels.",
        MAX_PIXELS / 1_000_000
    );
    Problem::new(Code::TooLarge, message)
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage, Rgba};

    use super::*;

    fn file(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        image.into().write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    fn pixels(bytes: &[u8]) -> RgbImage {
        image::load_from_memory(&upright(bytes).unwrap().bytes)
            .unwrap()
            .into_rgb8()
    }

    #[test]
    fn a_photo_is_turned_upright_and_loses_its_metadata() {
        let left_is_white =
            RgbImage::from_fn(64, 32, |x, _| Rgb([if x < 32 { 255 } else { 0 }; 3]));
        let plain = file(left_is_white, ImageFormat::Jpeg);
        let exif =
            b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0at home";
        let segment = [0xff, 0xe1, 0, exif.len() as u8 + 2];
        let photo = [&plain[..2], &segment, exif, &plain[2..]].concat();
        let shown = pixels(&photo);
        assert_eq!(shown.dimensions(), (32, 64));
        assert!(shown[(16, 8)][0] > 240 && shown[(16, 56)][0] < 15);
        let bytes = upright(&photo).unwrap().bytes;
        assert!(!bytes.windows(4).any(|it| it == b"Exif" || it == b"home"));
    }

    #[test]
    fn every_format_is_scaled_and_put_on_white() {
        let clear = RgbaImage::from_pixel(2500, 10, Rgba([0, 0, 0, 0]));
        for format in [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Gif] {
            let shown = pixels(&file(clear.clone(), format));
            assert_eq!(
                (shown.dimensions(), shown[(5, 5)]),
                ((2000, 8), Rgb([255; 3]))
            );
        }
    }

    #[test]
    fn a_file_that_broke_off_is_damaged() {
        let noise = RgbImage::from_fn(64, 64, |x, y| Rgb([(x * y) as u8; 3]));
        for format in [ImageFormat::Png, ImageFormat::Jpeg] {
            let whole = file(noise.clone(), format);
            assert_eq!(upright(&whole[..whole.len() - 200]).err(), Some(damaged()));
        }
    }
}
