//! Signed links to files.

use std::time::Duration;

use anyhow::Result;
use aws_sdk_s3::Client;
use aws_sdk_s3::config::Credentials;
use aws_sdk_s3::presigning::PresigningConfig;
use moratus_core::output::File;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::Settings;
use crate::bucket::Bucket;

/// A link dies with the role session that signed it, so a longer life could not be promised.
pub const LINK_LIFE: Duration = Duration::from_secs(15 * 60);

/// `moratus` serves files itself. It sets these two to where, and to the secret that it checks.
pub const BASE_SETTING: &str = "MORATUS_LOCAL_FILES_URL";
pub const SECRET_SETTING: &str = "MORATUS_LOCAL_FILES_KEY";
/// The host and the access key that such a link is signed for, whatever proxy it passes through.
pub const SIGNED_NAME: &str = "files";

#[derive(Clone)]
pub struct Links {
    client: Client,
    bucket: String,
    /// What takes the place of the bucket's address.
    base: Option<String>,
}

impl Links {
    pub fn new(bucket: &Bucket, settings: &Settings) -> Links {
        let own = settings
            .text(BASE_SETTING)
            .zip(settings.text(SECRET_SETTING));
        let client = own.map(|(_, secret)| {
            let signer = Credentials::new(SIGNED_NAME, secret, None, None, SIGNED_NAME);
            let config = bucket.client.config().to_builder();
            let config = config.endpoint_url(format!("http://{SIGNED_NAME}"));
            Client::from_conf(config.credentials_provider(signer).build())
        });
        Links {
            client: client.unwrap_or_else(|| bucket.client.clone()),
            bucket: bucket.name.clone(),
            base: own.map(|(base, _)| base.to_owned()),
        }
    }

    /// A link that downloads the object under the file's name.
    pub async fn download(&self, key: &str, file: &File) -> Result<String> {
        self.signed(key, &file.media_type, attachment(&file.name))
            .await
    }

    pub async fn page(&self, key: &str) -> Result<String> {
        self.signed(key, "text/html; charset=utf-8", "inline".to_owned())
            .await
    }

    async fn signed(&self, key: &str, media_type: &str, disposition: String) -> Result<String> {
        let request = self.client.get_object().bucket(&self.bucket).key(key);
        let signed = request
            .response_content_type(media_type)
            .response_content_disposition(disposition)
            .presigned(PresigningConfig::expires_in(LINK_LIFE)?);
        Ok(self.public(signed.await?.uri()))
    }

    /// A link that takes exactly this many bytes.
    pub async fn upload(&self, key: &str, size: u64) -> Result<String> {
        let request = self.client.put_object().bucket(&self.bucket).key(key);
        let signed = request
            .content_length(size.try_into()?)
            .presigned(PresigningConfig::expires_in(LINK_LIFE)?);
        Ok(self.public(signed.await?.uri()))
    }

    fn public(&self, link: &str) -> String {
        match &self.base {
            Some(base) => link.replacen(&format!("http://{SIGNED_NAME}/{}", self.bucket), base, 1),
            None => link.to_owned(),
        }
    }
}

/// A header holds only ASCII, so the real name goes percent-encoded in `filename*` (RFC 6266).
pub fn attachment(name: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.');
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " .-_()".contains(c);
    let plain = deunicode::deunicode(name).replace(|c| !is_plain(c), "_");
    let exact = utf8_percent_encode(name, ESCAPED);
    format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_download_name_cannot_break_its_header() {
        assert_eq!(
            attachment("ı\"/\r\nö.docx"),
            "attachment; filename=\"i__o.docx\"; filename*=UTF-8''%C4%B1%22%2F%0D%0A%C3%B6.docx"
        );
    }
}
