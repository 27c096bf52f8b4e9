//! `moratus deploy`.

use std::io::stderr;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use moratus::wiring;
use moratus_core::ids::Owner;
use moratus_store::random;

use crate::stack::{NO_SAM, StackArg};

const NO_BUILDER: &str = "cargo-lambda cannot be run (install it with `pip install cargo-lambda`)";
/// Where `template.yaml` looks for each function's `bootstrap`.
const BUILT: &str = "target/lambda";
const FIRST_OWNER: &str = "first";

#[derive(Args)]
pub struct Deploy {
    #[command(flatten)]
    stack: StackArg,
    /// The functions' processor
    #[arg(long, value_parser = ["arm64", "x86_64"], default_value = "arm64")]
    architecture: String,
    /// Deploy the functions that are in target/lambda already
    #[arg(long)]
    no_build: bool,
    /// Parameters of template.yaml. One that is left out keeps its value
    #[arg(value_name = "NAME=VALUE", value_parser = parameter)]
    parameters: Vec<String>,
}

impl Deploy {
    pub async fn run(self) -> Result<()> {
        ensure!(
            Path::new("template.yaml").exists(),
            "template.yaml is not here: run this at the root of Moratus's source"
        );
        // Whatever is missing is reported before the long build.
        let mut deploy = self.stack.sam(&["deploy"]).await?;
        ensure_present(Command::new("sam"), NO_SAM)?;
        if !self.no_build {
            ensure_present(cargo_lambda(), NO_BUILDER)?;
            run_to_end(self.build(), "the build failed")?;
        }
        deploy
            .args(["--template-file=template.yaml", "--resolve-s3"])
            .args(["--no-confirm-changeset", "--no-fail-on-empty-changeset"])
            .args(["--capabilities", "CAPABILITY_IAM", "--parameter-overrides"])
            .arg(format!("Architecture={}", self.architecture))
            .args(&self.parameters);
        run_to_end(deploy, "SAM did not deploy the stack")?;

        let stack = self.stack.open().await?;
        let (address, store) = (stack.address, stack.services.store);
        println!("Address: {address}");
        if store.keys().await?.is_empty() {
            let key = random::secret();
            store.add_key(Owner::of_key(FIRST_OWNER), &key).await?;
            println!("API key: {key}\nChat page: {address}/#key={key}");
        }
        Ok(())
    }

    fn build(&self) -> Command {
        let mut build = cargo_lambda();
        build.args(["build", "--release", "--locked", "--workspace"]);
        build.args(["--lambda-dir", BUILT]);
        build.arg(format!("--{}", self.architecture.replace('_', "-")));
        for function in wiring::functions() {
            build.args(["--bin", function.name]);
        }
        build
    }
}

fn cargo_lambda() -> Command {
    let mut cargo = Command::new("cargo");
    cargo.arg("lambda");
    cargo
}

/// Quoted, since SAM would split a value at its spaces.
fn parameter(argument: &str) -> Result<String> {
    let pair = argument.split_once('=');
    let (name, value) = pair.context("a parameter must be NAME=VALUE")?;
    ensure!(
        name != "Architecture",
        "use --architecture, which also sets what is built"
    );
    Ok(format!("{name}=\"{}\"", value.replace('"', "\\\"")))
}

fn ensure_present(mut program: Command, complaint: &'static str) -> Result<()> {
    let version = program.arg("--version").output().context(complaint)?;
    ensure!(version.status.success(), complaint);
    Ok(())
}

/// Standard output is kept for the address and the key.
fn run_to_end(mut command: Command, failure: &'static str) -> Result<()> {
    let status = command.stdout(stderr()).status().context(failure)?;
    ensure!(status.success(), "{failure}: see above");
    Ok(())
}
