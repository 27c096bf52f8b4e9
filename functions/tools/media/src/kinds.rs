//! What differs between images, video and music.

use moratus_tools::{
    Arguments, Engine, GenerateImage, GenerateMusic, GenerateVideo, IMAGE, MUSIC, VIDEO,
};
use serde::Serialize;

pub trait Medium: Arguments + Serialize + 'static {
    const KIND: &'static Kind;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Image,
    Video,
    Music,
}

pub struct Kind {
    pub sort: Sort,
    pub engine: &'static Engine,
    pub noun: &'static str,
    /// Where models put the file in their result.
    pub fields: &'static [&'static str],
    pub max_bytes: usize,
    /// As `infer` names it, as browsers do, and the extension. SVG is left out: it can hold scripts.
    pub formats: &'static [(&'static str, &'static str, &'static str)],
}

impl Kind {
    /// Such as `MORATUS_IMAGE_KEY`.
    pub fn setting(&self, suffix: &str) -> String {
        format!("{}{suffix}", self.engine.setting)
    }
}

impl Medium for GenerateImage {
    const KIND: &'static Kind = &Kind {
        sort: Sort::Image,
        engine: &IMAGE,
        noun: "image",
        fields: &["images", "image", "image_url"],
        max_bytes: 50_000_000,
        formats: &[
            ("image/png", "image/png", "png"),
            ("image/jpeg", "image/jpeg", "jpg"),
            ("image/webp", "image/webp", "webp"),
            ("image/gif", "image/gif", "gif"),
        ],
    };
}

impl Medium for GenerateVideo {
    const KIND: &'static Kind = &Kind {
        sort: Sort::Video,
        engine: &VIDEO,
        noun: "video",
        fields: &["video", "videos", "video_url"],
        max_bytes: 2_000_000_000,
        formats: &[
            ("video/mp4", "video/mp4", "mp4"),
            ("video/x-m4v", "video/mp4", "mp4"),
            ("video/webm", "video/webm", "webm"),
            ("video/quicktime", "video/quicktime", "mov"),
        ],
    };
}

impl Medium for GenerateMusic {
    const KIND: &'static Kind = &Kind {
        sort: Sort::Music,
        engine: &MUSIC,
        noun: "music",
        fields: &["audio", "audio_file", "audio_url"],
        max_bytes: 200_000_000,
        formats: &[
            ("audio/mpeg", "audio/mpeg", "mp3"),
            ("audio/x-wav", "audio/wav", "wav"),
            ("audio/x-flac", "audio/flac", "flac"),
            ("audio/ogg", "audio/ogg", "ogg"),
            ("audio/opus", "audio/ogg", "opus"),
            ("audio/m4a", "audio/mp4", "m4a"),
            ("audio/aac", "audio/aac", "aac"),
        ],
    };
}
