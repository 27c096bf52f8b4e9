//! Uploads and attachments, as a client makes them.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::client::{Client, Reply, send, text};

pub fn route(file: &Value) -> String {
    format!("/v1/files/{}", text(&file["id"]))
}

/// A picture of one grey.
pub fn picture(width: u32, height: u32, grey: u8, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_pixel(width, height, Rgb([grey; 3]))
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

pub fn asking(input: &str, files: &[&Value]) -> Value {
    json!({"input": input, "attachments": Value::from_iter(files.iter().map(|it| it["id"].clone()))})
}

impl Client {
    pub fn form(&self, name: &str, bytes: impl AsRef<[u8]>) -> RequestBuilder {
        let head = format!(
            "--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n"
        );
        let request = self.request(Method::POST, "/v1/files");
        let request = request.header("content-type", "multipart/form-data; boundary=cut");
        request.body([head.as_bytes(), bytes.as_ref(), b"\r\n--cut--\r\n"].concat())
    }

    /// By form.
    pub async fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> Value {
        send(self.form(name, bytes)).await.expect(201)
    }

    pub async fn announce(&self, name: &str, size: usize) -> Reply {
        self.post("/v1/files", json!({"name": name, "size": size}))
            .await
    }

    pub async fn put(&self, file: &Value, bytes: impl AsRef<[u8]>) -> u16 {
        send(
            self.http
                .put(text(&file["upload_url"]))
                .body(bytes.as_ref().to_vec()),
        )
        .await
        .status
    }

    /// By signed link.
    pub async fn large_file(&self, name: &str, bytes: &[u8]) -> Value {
        let file = self.announce(name, bytes.len()).await.expect(201);
        assert_eq!(self.put(&file, bytes).await, 200);
        file
    }

    pub async fn delete(&self, path: &str) -> Reply {
        send(self.request(Method::DELETE, path)).await
    }

    /// A direct call in the chat of `earlier`, and its whole result.
    pub async fn result_in(&self, earlier: &Value, name: &str, arguments: Value) -> Value {
        let call = json!({"tool_call": {"name": name, "arguments": arguments}});
        self.last_result(&self.go_on(earlier, call).await).await
    }
}
