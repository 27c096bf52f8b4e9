//! Prints a file as the model would read it: `read FILE [MEDIA_TYPE]`.

use anyhow::{Context, anyhow};
use moratus_extract::Input;
use url::Url;

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().context("usage: read FILE [MEDIA_TYPE]")?;
    let input = Input {
        url: Url::parse("https://example.org/")?.join(&path)?,
        content_type: arguments.next().unwrap_or_default(),
        body: std::fs::read(path)?.into(),
    };
    let document = input.parse().map_err(|problem| anyhow!("{problem:?}"))?;
    println!("{}", document.text);
    Ok(())
}
