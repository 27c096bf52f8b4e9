//! Uploads, attachments, and the tools that work on them.

mod attachments;
mod calculations;
mod crashes;
mod images;
mod uploads;

use moratus_tests::world::World;
use walkdir::WalkDir;

/// Whether any object or row holds these bytes.
async fn is_stored(world: &World, secret: &str) -> bool {
    let files = WalkDir::new(world.data.path()).into_iter().flatten();
    let is_object = |path: &std::path::Path| {
        path.components().any(|it| it.as_os_str() == "moratus")
            || path.to_string_lossy().contains(".part")
    };
    let mut objects = files
        .filter(|it| is_object(it.path().strip_prefix(world.data.path()).unwrap()))
        .filter_map(|it| std::fs::read(it.path()).ok());
    objects.any(|bytes| {
        bytes
            .windows(secret.len())
            .any(|it| it == secret.as_bytes())
    }) || world.table().await.concat().contains(secret)
}
