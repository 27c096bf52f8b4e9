//! Pictures, decoded beforehand so that a corrupt one does not fail the document.

use moratus_markdown::{Picture, PictureFormat, Warnings};
use typst::foundations::Bytes;
use typst::visualize::{ExchangeFormat, RasterImage};

/// 96 pixels to the inch.
const POINTS_PER_PIXEL: f64 = 0.75;

pub struct Pictures(Vec<Decoded>);

struct Decoded {
    id: String,
    bytes: Bytes,
    /// In points, after any turn that the file asks for.
    size: [f64; 2],
}

impl Pictures {
    pub fn decode(pictures: &[&Picture], warnings: &mut Warnings) -> Pictures {
        let mut decoded = Vec::new();
        for picture in pictures {
            let format = match picture.format {
                PictureFormat::Png => ExchangeFormat::Png,
                PictureFormat::Jpeg => ExchangeFormat::Jpg,
            };
            let (id, bytes) = (picture.id.clone(), Bytes::new(picture.bytes.clone()));
            match RasterImage::plain(bytes.clone(), format) {
                Ok(image) => {
                    let size = [image.width(), image.height()].map(|pixels| f64::from(pixels) * POINTS_PER_PIXEL);
                    decoded.push(Decoded { id, bytes, size });
                }
                Err(_) => warnings.add(
                    "image_omitted",
                    format!("The image file:{id} is damaged, so its description is printed in its place."),
                ),
            }
        }
        Pictures(decoded)
    }

    /// Its index in [`Self::files`], and its natural size.
    pub fn find(&self, picture: &Picture) -> Option<(usize, [f64; 2])> {
        let index = self.0.iter().position(|decoded| decoded.id == picture.id)?;
        Some((index, self.0[index].size))
    }

    pub fn files(&self) -> Vec<Bytes> {
        self.0.iter().map(|decoded| decoded.bytes.clone()).collect()
    }
}
