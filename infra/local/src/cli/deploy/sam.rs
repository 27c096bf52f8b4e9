//! Runs the SAM CLI.

use std::fs;
use std::io::stderr;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::template::FILE;
use crate::account::Pairs;

const NO_SAM: &str = "the SAM CLI cannot be run (install it with `pip install aws-sam-cli`)";

pub fn ensure_present() -> Result<()> {
    let version = Command::new("sam").arg("--version").output();
    ensure!(version.is_ok_and(|it| it.status.success()), NO_SAM);
    Ok(())
}

pub fn deploy(stack: &str, region: &str, parameters: &Pairs, tags: &Pairs) -> Result<()> {
    let mut sam = Command::new("sam");
    // SAM would otherwise find its Region in other places than the SDK does.
    sam.args([
        "deploy",
        "--region",
        region,
        &format!("--stack-name={stack}"),
    ])
    .args(["--template-file", FILE, "--resolve-s3"])
    .args(["--no-confirm-changeset", "--no-fail-on-empty-changeset"])
    .args(["--capabilities", "CAPABILITY_IAM"]);
    let folder = tempfile::tempdir()?;
    sam.args((!parameters.is_empty()).then_some("--parameter-overrides"));
    for (name, value) in parameters {
        let argument = if value.contains(['\\', '\n']) {
            // On the command line SAM cuts such a value short. From a file it unescapes it twice.
            let file = folder.path().join(format!("{name}.yaml"));
            fs::write(
                &file,
                serde_json::json!({name: escaped(&escaped(value))}).to_string(),
            )?;
            format!("file://{}", file.display())
        } else {
            format!("{name}={}", quoted(value))
        };
        sam.arg(argument);
    }
    sam.args((!tags.is_empty()).then_some("--tags"));
    for (key, value) in tags {
        sam.arg(format!("{}={}", quoted(key), quoted(value)));
    }
    // Standard output is kept for the address and the key.
    let status = sam.stdout(stderr()).status().context(NO_SAM)?;
    ensure!(status.success(), "SAM did not deploy the stack: see above");
    Ok(())
}

/// SAM would split a value at its spaces.
fn quoted(value: &str) -> String {
    format!("\"{}\"", value.replace('"', "\\\""))
}

fn escaped(value: &str) -> String {
    value
        .replace('"', "\\\"")
        .replace('\'', "\\'")
        .replace(' ', "\\ ")
}
