//! Builds the functions with cargo-lambda.

use std::fs::File;
use std::io::{Read, stderr};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use moratus::wiring;

const NO_BUILDER: &str = "cargo-lambda cannot be run (install it with `pip install cargo-lambda`)";
/// Where `template.yaml` looks for each function's `bootstrap`.
const BUILT: &str = "target/lambda";

pub fn run(architecture: &str) -> Result<()> {
    let version = Command::new("cargo").args(["lambda", "--version"]).output();
    ensure!(version.is_ok_and(|it| it.status.success()), NO_BUILDER);
    eprintln!("Building the functions. On two cores the first build takes about half an hour.");
    let mut build = Command::new("cargo");
    build.args(["lambda", "build", "--release", "--locked", "--workspace"]);
    build.args(["--lambda-dir", BUILT]);
    build.arg(format!("--{}", architecture.replace('_', "-")));
    for function in wiring::functions() {
        build.args(["--bin", function.name]);
    }
    // Standard output is kept for the address and the key.
    let status = build.stdout(stderr()).status().context(NO_BUILDER)?;
    ensure!(status.success(), "the build failed: see above");
    Ok(())
}

/// Lambda would take the other processor's programs, and fail at each invocation.
pub fn ensure_built_for(architecture: &str) -> Result<()> {
    for function in wiring::functions() {
        let (path, mut header) = (format!("{BUILT}/{}/bootstrap", function.name), [0; 19]);
        let built = match File::open(&path)
            .and_then(|mut file| file.read_exact(&mut header))
            .map(|()| header)
        {
            Ok([0x7f, b'E', b'L', b'F', .., 0x3e]) => "x86_64",
            Ok([0x7f, b'E', b'L', b'F', .., 0xb7]) => "arm64",
            _ => continue,
        };
        ensure!(
            built == architecture,
            "{path} was built for {built}: pass --architecture {built}, or leave out --no-build"
        );
    }
    Ok(())
}
