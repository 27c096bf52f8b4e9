//! A stack on AWS, reached with the operator's own credentials.

use std::collections::HashMap;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Args;
use moratus_store::{Services, Settings, with_short_timeouts};
use serde::Deserialize;

pub const NO_SAM: &str = "the SAM CLI cannot be run (install it with `pip install aws-sam-cli`)";

#[derive(Args)]
pub struct StackArg {
    /// The stack's name. AWS_PROFILE and AWS_REGION choose the account and Region
    #[arg(
        long = "stack",
        value_name = "NAME",
        default_value = "moratus",
        global = true
    )]
    pub name: String,
}

pub struct Stack {
    pub address: String,
    pub services: Services,
}

impl StackArg {
    /// SAM would otherwise find its Region in other places than the SDK does.
    pub async fn sam(&self, command: &[&str]) -> Result<Command> {
        let aws = aws_config::load_from_env().await;
        let region = aws.region().context("no Region is set: set AWS_REGION")?;
        let mut sam = Command::new("sam");
        sam.args(command).args(["--region", region.as_ref()]);
        sam.arg(format!("--stack-name={}", self.name));
        Ok(sam)
    }

    pub async fn open(&self) -> Result<Stack> {
        let mut outputs = self.outputs().await?;
        let mut output = |name: &str| {
            let value = outputs.remove(name);
            value.with_context(|| format!("the stack {} is not one of Moratus", self.name))
        };
        let mut settings = Settings::default();
        settings.set("MORATUS_TABLE", output("Table")?);
        settings.set("MORATUS_BUCKET", output("Bucket")?);
        let aws = with_short_timeouts(&aws_config::load_from_env().await);
        Ok(Stack {
            address: output("Address")?,
            services: Services::new(&aws, &settings)?,
        })
    }

    async fn outputs(&self) -> Result<HashMap<String, String>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "PascalCase")]
        struct Output {
            output_key: String,
            output_value: String,
        }
        let command = ["list", "stack-outputs", "--output=json"];
        let mut sam = self.sam(&command).await?;
        let listed = sam.stdin(Stdio::null()).output().context(NO_SAM)?;
        let complaint = String::from_utf8_lossy(&listed.stderr);
        let reason = complaint.lines().rfind(|line| line.starts_with("Error"));
        ensure!(
            listed.status.success(),
            "the stack {} cannot be read ({})",
            self.name,
            reason.unwrap_or(complaint.trim())
        );
        let outputs: Vec<Output> = serde_json::from_slice(&listed.stdout)?;
        let pair = |output: Output| (output.output_key, output.output_value);
        Ok(outputs.into_iter().map(pair).collect())
    }
}
