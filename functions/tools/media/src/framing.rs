//! Follows the lengths that a file states of its own parts, to notice one that is cut short.

const HEADER_BYTES: usize = 16;

/// Takes a file piece by piece.
pub struct Framing {
    extension: &'static str,
    seen: u64,
    /// Where the next part begins. `None` once there is nothing more to follow.
    next: Option<u64>,
    /// What has arrived of that part's first bytes.
    header: Vec<u8>,
    has_index: bool,
}

impl Framing {
    pub fn new(extension: &'static str) -> Framing {
        Framing {
            extension,
            seen: 0,
            next: match extension {
                "mp4" | "mov" | "m4a" | "webp" => Some(0),
                // After its signature.
                "png" => Some(8),
                _ => None,
            },
            header: Vec::new(),
            has_index: false,
        }
    }

    pub fn take(&mut self, piece: &[u8]) {
        let start = self.seen;
        self.seen += piece.len() as u64;
        while let Some(next) = self.next.filter(|next| *next < self.seen) {
            let from = (next + self.header.len() as u64 - start) as usize;
            self.header
                .extend(piece[from..].iter().take(HEADER_BYTES - self.header.len()));
            let Some(length) = self.length() else { return };
            self.next = length.map(|length| next.saturating_add(length));
            // A short part's header may reach into the next part.
            let passed = length.map_or(HEADER_BYTES, |it| it.min(HEADER_BYTES as u64) as usize);
            self.header.drain(..passed.min(self.header.len()));
        }
    }

    /// `None` until enough has arrived, and then `Some(None)` for a part that ends the search.
    fn length(&mut self) -> Option<Option<u64>> {
        let [first, second] = [0, 4].map(|at| self.header.get(at..)?.first_chunk::<4>().copied());
        let (first, second) = (first?, second?);
        let size = u64::from(u32::from_be_bytes(first));
        self.has_index |= matches!(&second, b"moov" | b"IEND") || &first == b"RIFF";
        Some(match (self.extension, size) {
            ("png", _) => (&second != b"IEND").then_some(size + 12),
            ("webp", _) => (&first == b"RIFF").then(|| u64::from(u32::from_le_bytes(second)) + 8),
            (_, 1) => Some(u64::from_be_bytes(*self.header.get(8..)?.first_chunk()?).max(16)),
            // What is no box is padding, or one that runs to the end.
            _ => (size >= 8 && second.iter().all(|byte| (b' '..=b'~').contains(byte)))
                .then_some(size),
        })
    }

    pub fn is_whole(&self) -> bool {
        self.next
            .is_none_or(|next| next <= self.seen && self.has_index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_whole_only_to_its_end_however_it_arrives() {
        let video: &[u8] = include_bytes!("../../../../tests/src/engines/samples/video.mp4");
        let image: &[u8] = include_bytes!("../../../../tests/src/engines/samples/image.png");
        for (extension, file) in [
            ("mp4", video),
            ("png", image),
            ("webp", b"RIFF\x0c\0\0\0WEBPVP8 \0\0\0\0"),
        ] {
            for piece in [1, 7, 16, 1000] {
                for length in [file.len(), file.len() - 9, file.len() / 2] {
                    let mut framing = Framing::new(extension);
                    file[..length].chunks(piece).for_each(|it| framing.take(it));
                    assert_eq!(
                        framing.is_whole(),
                        length == file.len(),
                        "{extension} {piece} {length}"
                    );
                }
            }
        }
    }
}
