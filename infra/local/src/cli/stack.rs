//! A stack on AWS.

use anyhow::{Context, Result};
use clap::Args;
use moratus_store::{Services, Settings};

use crate::account::{Account, Pairs};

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
    pub parameters: Pairs,
    pub services: Services,
}

impl StackArg {
    pub async fn open(&self) -> Result<Stack> {
        Stack::open(&Account::open().await?, &self.name).await
    }
}

impl Stack {
    pub async fn open(account: &Account, name: &str) -> Result<Stack> {
        let mut described = account.stack(name).await?.with_context(|| {
            format!(
                "there is no stack {name} in {}: check --stack and AWS_REGION",
                account.region
            )
        })?;
        let mut output = |output: &str| {
            let value = described.outputs.remove(output);
            value.with_context(|| format!("the stack {name} is not one of Moratus"))
        };
        let mut settings = Settings::default();
        settings.set("MORATUS_TABLE", output("Table")?);
        settings.set("MORATUS_BUCKET", output("Bucket")?);
        Ok(Stack {
            address: output("Address")?,
            parameters: described.parameters,
            services: Services::new(&account.aws, &settings)?,
        })
    }
}

/// `MaxSteps` becomes `MORATUS_MAX_STEPS`.
fn setting_of(parameter: &str) -> String {
    let letters = parameter.chars().map(|letter| match letter.is_uppercase() {
        true => format!("_{letter}"),
        false => letter.to_ascii_uppercase().to_string(),
    });
    format!("MORATUS{}", String::from_iter(letters))
}

/// What the functions would be given.
pub fn settings_of(parameters: &Pairs) -> Settings {
    let mut settings = Settings::default();
    for (name, value) in parameters {
        settings.set(setting_of(name), value);
    }
    settings
}

/// A function's complaint, with the names that its operator knows the settings by.
pub fn in_parameters(message: &str, parameters: &Pairs) -> String {
    let is_part = |letter: char| letter.is_ascii_uppercase() || letter == '_';
    let words = message.split_inclusive(|letter| !is_part(letter));
    let renamed = words.map(|word| {
        let name = word.trim_end_matches(|letter| !is_part(letter));
        let is_it =
            |known: &&String| [name, &format!("{name}_SECRET")].contains(&&*setting_of(known));
        let known = parameters.keys().find(is_it);
        known.map_or(word.to_owned(), |known| word.replacen(name, known, 1))
    });
    renamed.collect()
}
