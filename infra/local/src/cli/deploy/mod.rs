//! `moratus deploy`. All that can be found out is found out before the long build.

mod adoption;
mod build;
mod concurrency;
mod cost;
mod model;
mod sam;
mod template;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use moratus::wiring;
use moratus_core::ids::Owner;
use moratus_store::{Settings, random};
use moratus_turn::NamedModel;
use moratus_worker::secrets;

use crate::account::{Account, Described, Pairs};
use crate::doctor::probes::without_secrets;
use crate::stack::{Stack, StackArg, in_parameters, settings_of};
use crate::trial::Trial;
use template::Template;

const FIRST_OWNER: &str = "first";

#[derive(Args)]
pub struct Deploy {
    #[command(flatten)]
    stack: StackArg,
    /// The functions' processor [default: the stack's own, or x86_64]
    #[arg(long, value_parser = ["arm64", "x86_64"])]
    architecture: Option<String>,
    /// Deploy the functions that are in target/lambda already
    #[arg(long)]
    no_build: bool,
    /// Read no secret and no limit, ask no model, and make no trial run
    #[arg(long)]
    skip_checks: bool,
    /// A tag for the stack and its resources; may be repeated. An empty value removes it
    #[arg(long = "tag", value_name = "KEY=VALUE", value_parser = pair)]
    tags: Vec<(String, String)>,
    #[command(flatten)]
    trial: Trial,
    /// Parameters of template.yaml. One that is left out keeps its value
    #[arg(value_name = "NAME=VALUE", value_parser = pair)]
    parameters: Vec<(String, String)>,
}

/// The parameters of a deployment.
struct Plan {
    /// What the operator gave, and what was chosen for them.
    given: Pairs,
    /// What the stack has now.
    kept: Pairs,
    defaults: Pairs,
}

impl Plan {
    fn all(&self) -> Pairs {
        let layers = [&self.defaults, &self.kept, &self.given];
        layers.into_iter().flat_map(Pairs::clone).collect()
    }

    fn value(&self, name: &str) -> String {
        self.all().remove(name).unwrap_or_default()
    }

    fn is_chosen(&self, name: &str) -> bool {
        self.given.contains_key(name) || self.kept.contains_key(name)
    }
}

impl Deploy {
    pub async fn run(self) -> Result<()> {
        let (template, name) = (Template::read()?, &self.stack.name);
        let given = self.given(&template)?;
        let account = Account::open().await?;
        let existing = existing(&account, name).await?;
        let mut plan = Plan {
            given,
            kept: existing.parameters,
            defaults: template.defaults(),
        };
        template.check_environments(&plan.all(), name)?;
        let settings = self.check(&account, &mut plan).await?;

        sam::ensure_present()?;
        let architecture = plan.value("Architecture");
        match self.no_build {
            true => build::ensure_built_for(&architecture)?,
            false => build::run(&architecture)?,
        }
        adoption::prepare(&account, &plan).await?;
        let mut tags = existing.tags;
        tags.extend(self.tags.iter().cloned());
        tags.retain(|_, value| !value.is_empty());
        sam::deploy(name, &account.region, &plan.given, &tags)?;

        let stack = Stack::open(&account, name).await?;
        let (address, store) = (&stack.address, &stack.services.store);
        println!("Address: {address}");
        if store.keys().await?.is_empty() {
            let key = random::secret();
            store.add_key(Owner::of_key(FIRST_OWNER), &key).await?;
            println!("API key: {key}\nChat page: {address}/#key={key}");
        }
        eprintln!("{}", cost::of_a_day(&settings, &plan)?);
        if !self.skip_checks {
            let outcome = self.trial.run(&stack).await;
            eprintln!(
                "Trial: {}.",
                outcome.context("the stack is deployed, but its trial failed")?
            );
        }
        Ok(())
    }

    fn given(&self, template: &Template) -> Result<Pairs> {
        let mut given = Pairs::from_iter(self.parameters.iter().cloned());
        ensure!(
            !given.contains_key("Architecture"),
            "use --architecture, which also sets what is built"
        );
        given.extend(
            self.architecture
                .clone()
                .map(|it| ("Architecture".to_owned(), it)),
        );
        given
            .iter()
            .try_for_each(|(name, value)| template.check(name, value))?;
        Ok(given)
    }

    /// Gives the functions' settings, and adds to the plan what depends on the account.
    async fn check(&self, account: &Account, plan: &mut Plan) -> Result<Settings> {
        let mut settings = settings_of(&plan.all());
        let checks = async {
            settings = match self.skip_checks {
                true => with_any_keys(&settings),
                false => secrets::read(&account.aws, &settings).await?,
            };
            wiring::check(&settings)?;
            adoption::check(account, plan).await?;
            if self.skip_checks {
                model::choose_unasked(&account.region, plan);
                return Ok(());
            }
            concurrency::fit(account.unreserved_concurrency().await?, plan)?;
            model::choose(&account.region, plan, &settings).await
        };
        checks.await.map_err(|error| {
            let message = in_parameters(&format!("{error:#}"), &plan.all());
            anyhow!(without_secrets(&message, &settings))
        })?;
        Ok(settings)
    }
}

/// Empty for a new stack.
async fn existing(account: &Account, name: &str) -> Result<Described> {
    let stack = account.stack(name).await?;
    // SAM leaves a stack in review if it is stopped before its first deployment.
    let stack = stack
        .filter(|it| it.status != "REVIEW_IN_PROGRESS")
        .unwrap_or_default();
    let status = &stack.status;
    ensure!(
        !status.starts_with("ROLLBACK_"),
        "the stack {name} was never created whole: remove it with `sam delete --stack-name {name}`"
    );
    ensure!(
        !status.ends_with("_IN_PROGRESS"),
        "the stack {name} is {status}: wait for that to end"
    );
    Ok(stack)
}

/// So that a provider which needs a key finds one.
fn with_any_keys(settings: &Settings) -> Settings {
    let mut whole = settings.clone();
    for (key, _) in secrets::references(settings).filter(|(key, _)| *key != "MORATUS_APPS_KEY") {
        whole.set(key, random::secret());
    }
    if whole.text("MORATUS_MODELS_KEY").is_some() {
        let models = NamedModel::all(settings).into_iter().flatten();
        let pairs = Vec::from_iter(models.map(|it| format!("{}={}", it.name, random::secret())));
        whole.set("MORATUS_MODELS_KEY", pairs.join(","));
    }
    whole
}

fn pair(argument: &str) -> Result<(String, String)> {
    let (name, value) = argument.split_once('=').context("it must be NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}
