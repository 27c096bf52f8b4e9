use std::time::Duration;

use moratus_core::fact::Retry;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::schema::schema_of;
use crate::spec::{Arguments, Labels, ToolSpec, file_names};

/// A tool that is paid for by the job. It is on offer only where the operator names a provider.
pub struct Engine {
    pub tool: &'static ToolSpec,
    pub setting: &'static str,
    /// What the settings of its daily caps call its jobs.
    jobs: &'static str,
    /// How many one owner may start in a day, by default.
    pub per_day: u64,
}

impl Engine {
    /// The settings of its daily caps: for an owner, for a user, and for the deployment.
    pub fn cap_settings(&self) -> [String; 3] {
        ["MAX", "USER_MAX", "TOTAL"].map(|whose| format!("MORATUS_{whose}_{}_PER_DAY", self.jobs))
    }
}

pub const IMAGE: Engine = Engine {
    tool: GenerateImage::SPEC,
    setting: "MORATUS_IMAGE",
    jobs: "IMAGES",
    per_day: 200,
};
pub const VIDEO: Engine = Engine {
    tool: GenerateVideo::SPEC,
    setting: "MORATUS_VIDEO",
    jobs: "VIDEOS",
    per_day: 30,
};
pub const MUSIC: Engine = Engine {
    tool: GenerateMusic::SPEC,
    setting: "MORATUS_MUSIC",
    jobs: "MUSIC",
    per_day: 50,
};
pub const ENGINES: [&Engine; 3] = [&IMAGE, &VIDEO, &MUSIC];

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GenerateImage {
    /// The subject, setting, style and light, in English. Quote any words to be shown.
    #[schemars(length(min = 1, max = 4000), pattern(r"\S"))]
    pub prompt: String,
    /// A few words that name the file, in the user's language.
    #[schemars(length(max = 100))]
    pub title: Option<String>,
    /// Width to height.
    pub aspect_ratio: Option<ImageShape>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GenerateVideo {
    /// The scene, its action and the camera's movement, in English.
    #[schemars(length(min = 1, max = 4000), pattern(r"\S"))]
    pub prompt: String,
    /// A few words that name the file, in the user's language.
    #[schemars(length(max = 100))]
    pub title: Option<String>,
    /// Width to height.
    pub aspect_ratio: Option<VideoShape>,
    /// Most models take 4 to 15.
    #[schemars(range(min = 1, max = 60))]
    pub seconds: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GenerateMusic {
    /// The genre, mood, instruments and tempo, in English, and any lyrics. Name no artist or song.
    #[schemars(length(min = 1, max = 4000), pattern(r"\S"))]
    pub prompt: String,
    /// A few words that name the file, in the user's language.
    #[schemars(length(max = 100))]
    pub title: Option<String>,
    #[serde(default = "half_a_minute")]
    #[schemars(range(min = 5, max = 300))]
    pub seconds: u32,
    /// No singing.
    #[serde(default)]
    pub instrumental: bool,
}

fn half_a_minute() -> u32 {
    30
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub enum ImageShape {
    #[serde(rename = "1:1")]
    Square,
    #[serde(rename = "16:9")]
    Wide,
    #[serde(rename = "9:16")]
    Tall,
    #[serde(rename = "4:3")]
    Landscape,
    #[serde(rename = "3:4")]
    Portrait,
    #[serde(rename = "3:2")]
    LandscapePhoto,
    #[serde(rename = "2:3")]
    PortraitPhoto,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub enum VideoShape {
    #[serde(rename = "16:9")]
    Wide,
    #[serde(rename = "9:16")]
    Tall,
    #[serde(rename = "1:1")]
    Square,
    #[serde(rename = "4:3")]
    Landscape,
    #[serde(rename = "3:4")]
    Portrait,
}

impl Arguments for GenerateImage {
    const SPEC: &'static ToolSpec = &ToolSpec {
        name: "generate_image",
        description: "Make an image and show it to the user. Its file id can place it in a document. Each call is paid for.",
        schema: schema_of::<Self>,
        hidden_from_small_models: &["aspect_ratio"],
        rules: |_| Vec::new(),
        queue: "image",
        retry: Retry::Follow,
        is_short: false,
        timeout: Duration::from_secs(280),
        labels: Labels {
            running: ("Making the image", "Görsel oluşturuluyor"),
            done: ("Image ready", "Görsel hazır"),
            failed: ("The image could not be made", "Görsel oluşturulamadı"),
        },
        detail: file_names,
    };
}

impl Arguments for GenerateVideo {
    const SPEC: &'static ToolSpec = &ToolSpec {
        name: "generate_video",
        description: "Make a short video and show it to the user. It takes minutes, and each call is paid for.",
        schema: schema_of::<Self>,
        hidden_from_small_models: &["aspect_ratio", "seconds"],
        rules: |_| Vec::new(),
        queue: "video",
        retry: Retry::Follow,
        is_short: false,
        timeout: Duration::from_secs(580),
        labels: Labels {
            running: ("Making the video", "Video oluşturuluyor"),
            done: ("Video ready", "Video hazır"),
            failed: ("The video could not be made", "Video oluşturulamadı"),
        },
        detail: file_names,
    };
}

impl Arguments for GenerateMusic {
    const SPEC: &'static ToolSpec = &ToolSpec {
        name: "generate_music",
        description: "Make a piece of music or a song and give it to the user. Each call is paid for.",
        schema: schema_of::<Self>,
        hidden_from_small_models: &["seconds"],
        rules: |_| Vec::new(),
        queue: "music",
        retry: Retry::Follow,
        is_short: false,
        timeout: Duration::from_secs(280),
        labels: Labels {
            running: ("Making the music", "Müzik oluşturuluyor"),
            done: ("Music ready", "Müzik hazır"),
            failed: ("The music could not be made", "Müzik oluşturulamadı"),
        },
        detail: file_names,
    };
}
