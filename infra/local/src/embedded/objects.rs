//! s3s-fs's folder of files. By itself it lists by walking the whole bucket, and a deletion leaves
//! the object's name in the files that describe it and in empty folders.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use async_trait::async_trait;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use moratus_store::random;
use s3s::dto::*;
use s3s::{S3, S3Error, S3Request, S3Response, S3Result, s3_error};
use s3s_fs::FileSystem;
use tokio::task::spawn_blocking;
use walkdir::WalkDir;

use super::BUCKET;

const MAX_LISTED: i32 = 1000;
/// The data folder links to it, so it stays when it is empty.
const OUTBOX: &str = "outbox";
/// s3s-fs names a file after the whole key, in Base64, and a disk takes names of 255 bytes.
const MAX_PLAIN_KEY_BYTES: usize = 120;
/// Where an object with a longer key is written before it is moved.
const PASSING: &str = "passing";

type Reply<T> = S3Result<S3Response<T>>;

pub struct Objects {
    files: FileSystem,
    root: PathBuf,
}

impl Objects {
    pub fn open(root: &Path) -> Result<Objects> {
        fs::create_dir_all(root.join(BUCKET))?;
        remove_leftovers(root)?;
        Ok(Objects {
            files: FileSystem::new(root).map_err(|error| anyhow!("{error:?}"))?,
            root: root.to_owned(),
        })
    }

    async fn rename(&self, keys: Option<(String, String)>) -> S3Result<()> {
        let Some((short, long)) = keys else {
            return Ok(());
        };
        self.on_disk(move |root| {
            let (from, to) = (root.join(BUCKET).join(&short), root.join(BUCKET).join(long));
            let moved = fs::create_dir_all(to.parent().unwrap_or(root))
                .and_then(|()| fs::rename(&from, to));
            fs::remove_file(from).ok();
            remove_traces(root, &short).and(moved)
        })
        .await
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> S3Result<T> {
        let root = self.root.clone();
        let done = spawn_blocking(move || work(&root)).await;
        done.map_err(S3Error::internal_error)?
            .map_err(S3Error::internal_error)
    }
}

#[async_trait]
impl S3 for Objects {
    async fn list_objects_v2(
        &self,
        request: S3Request<ListObjectsV2Input>,
    ) -> Reply<ListObjectsV2Output> {
        let input = request.input;
        let prefix = input.prefix.unwrap_or_default();
        let mut objects = self.on_disk(move |root| list(root, &prefix)).await?;
        objects.retain(|object| object.key > input.continuation_token);
        objects.sort_by(|one, other| one.key.cmp(&other.key));
        let most = input.max_keys.unwrap_or(MAX_LISTED).unsigned_abs() as usize;
        let is_truncated = objects.len() > most;
        objects.truncate(most);
        let last = objects.last().filter(|_| is_truncated);
        Ok(S3Response::new(ListObjectsV2Output {
            is_truncated: Some(is_truncated),
            next_continuation_token: last.and_then(|last| last.key.clone()),
            contents: Some(objects),
            ..ListObjectsV2Output::default()
        }))
    }

    async fn delete_objects(
        &self,
        request: S3Request<DeleteObjectsInput>,
    ) -> Reply<DeleteObjectsOutput> {
        let keys = Vec::from_iter(request.input.delete.objects.iter().map(|it| it.key.clone()));
        let reply = self.files.delete_objects(request).await?;
        self.on_disk(move |root| keys.iter().try_for_each(|key| remove_traces(root, key)))
            .await?;
        Ok(reply)
    }

    async fn get_object(&self, request: S3Request<GetObjectInput>) -> Reply<GetObjectOutput> {
        self.files.get_object(request).await
    }

    async fn head_object(&self, request: S3Request<HeadObjectInput>) -> Reply<HeadObjectOutput> {
        self.files.head_object(request).await
    }

    async fn put_object(&self, mut request: S3Request<PutObjectInput>) -> Reply<PutObjectOutput> {
        let renaming = shorten(&mut request.input.key)?;
        let reply = self.files.put_object(request).await?;
        self.rename(renaming).await.map(|()| reply)
    }

    async fn copy_object(
        &self,
        mut request: S3Request<CopyObjectInput>,
    ) -> Reply<CopyObjectOutput> {
        let renaming = shorten(&mut request.input.key)?;
        let reply = self.files.copy_object(request).await?;
        self.rename(renaming).await.map(|()| reply)
    }

    async fn create_multipart_upload(
        &self,
        request: S3Request<CreateMultipartUploadInput>,
    ) -> Reply<CreateMultipartUploadOutput> {
        self.files.create_multipart_upload(request).await
    }

    async fn upload_part(&self, request: S3Request<UploadPartInput>) -> Reply<UploadPartOutput> {
        self.files.upload_part(request).await
    }

    async fn complete_multipart_upload(
        &self,
        request: S3Request<CompleteMultipartUploadInput>,
    ) -> Reply<CompleteMultipartUploadOutput> {
        self.files.complete_multipart_upload(request).await
    }

    async fn abort_multipart_upload(
        &self,
        request: S3Request<AbortMultipartUploadInput>,
    ) -> Reply<AbortMultipartUploadOutput> {
        self.files.abort_multipart_upload(request).await
    }
}

/// Swaps a key that is too long for one to write under first, and gives both.
fn shorten(key: &mut String) -> S3Result<Option<(String, String)>> {
    if key.len() <= MAX_PLAIN_KEY_BYTES {
        return Ok(None);
    } else if key.split('/').any(|part| matches!(part, "" | "..")) {
        return Err(s3_error!(InvalidArgument));
    }
    let short = format!("{PASSING}/{}", random::token());
    Ok(Some((short.clone(), std::mem::replace(key, short))))
}

/// Looks only in the folder that the prefix names.
fn list(root: &Path, prefix: &str) -> io::Result<Vec<Object>> {
    let bucket = root.join(BUCKET);
    let folder = prefix.rsplit_once('/').map_or("", |(folder, _)| folder);
    if folder.starts_with('/') || folder.split('/').any(|part| part == "..") {
        return Ok(Vec::new());
    }
    let key_of = |path: &Path| {
        let parts = path.strip_prefix(&bucket).unwrap_or(path).iter();
        Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/")
    };
    let entries = WalkDir::new(bucket.join(folder)).min_depth(1).into_iter();
    let mut objects = Vec::new();
    for entry in entries.filter_entry(|entry| key_of(entry.path()).starts_with(prefix)) {
        match entry
            .and_then(|entry| Ok((entry.metadata()?, entry)))
            .map_err(io::Error::from)
        {
            Ok((about, entry)) if about.is_file() => objects.push(Object {
                key: Some(key_of(entry.path())),
                size: Some(about.len().cast_signed()),
                ..Object::default()
            }),
            Err(error) if !is_absent(&error) => return Err(error),
            _ => {}
        }
    }
    Ok(objects)
}

fn is_absent(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(
        error.kind(),
        NotFound | NotADirectory | InvalidFilename | InvalidInput
    )
}

fn remove_traces(root: &Path, key: &str) -> io::Result<()> {
    let [bucket, object] = [BUCKET, key].map(|name| BASE64_URL_SAFE_NO_PAD.encode(name));
    for kind in ["internal", "metadata"] {
        match fs::remove_file(root.join(format!(".bucket-{bucket}.object-{object}.{kind}.json"))) {
            Err(error) if !is_absent(&error) => return Err(error),
            _ => {}
        }
    }
    let folders = Path::new(key).ancestors().skip(1);
    for folder in folders.filter(|folder| !["", OUTBOX, PASSING].map(Path::new).contains(folder)) {
        // Only an empty one goes. A write that loses its folder just now is repeated.
        fs::remove_dir(root.join(BUCKET).join(folder)).ok();
    }
    Ok(())
}

/// Of uploads and deletions that were cut off.
fn remove_leftovers(root: &Path) -> io::Result<()> {
    let bucket = root.join(BUCKET);
    fs::remove_dir_all(bucket.join(PASSING)).ok();
    for entry in fs::read_dir(root)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_orphan = key_described_by(&name).is_some_and(|key| !bucket.join(key).is_file());
        if is_orphan || name.contains(".upload") {
            fs::remove_file(entry.path())?;
        }
    }
    let entries = WalkDir::new(&bucket).min_depth(1).contents_first(true);
    for entry in entries.into_iter().flatten() {
        if entry.file_type().is_dir() && entry.path() != bucket.join(OUTBOX) {
            fs::remove_dir(entry.path()).ok();
        }
    }
    Ok(())
}

fn key_described_by(name: &str) -> Option<String> {
    let (key, _) = name.split_once(".object-")?.1.split_once('.')?;
    String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(key).ok()?).ok()
}
