//! `moratus doctor`.

pub mod probes;

use anyhow::{Result, ensure};
use clap::Args;
use futures::join;
use moratus::wiring;
use moratus_store::Settings;
use moratus_worker::secrets;

use crate::account::{Account, Pairs};
use crate::stack::{Stack, in_parameters, settings_of};
use crate::terminal::printable;
use crate::trial::Trial;
use probes::{Finding, without_secrets};

#[derive(Args)]
pub struct Doctor {
    /// Try this stack's settings on AWS, and make one run there [default: the MORATUS_* variables]
    #[arg(long, value_name = "NAME")]
    stack: Option<String>,
    #[command(flatten)]
    trial: Trial,
}

impl Doctor {
    pub async fn run(self, mut settings: Settings) -> Result<()> {
        let mut stack = None;
        if let Some(name) = &self.stack {
            let account = Account::open().await?;
            let stack = stack.insert(Stack::open(&account, name).await?);
            settings = secrets::read(&account.aws, &settings_of(&stack.parameters)).await?;
        }
        let trial = async {
            let outcome = self.trial.run(stack.as_ref()?).await;
            Some(Finding::new("stack", outcome.map(str::to_owned)))
        };
        let (models, search, issuers, apps, trial) = join!(
            probes::models(&settings),
            probes::search(&settings),
            probes::issuers(&settings),
            probes::apps(&settings),
            trial,
        );
        let services = models
            .into_iter()
            .chain([search])
            .chain(issuers)
            .chain(apps);
        let mut findings = Vec::from_iter(services);
        let accepted = accepted(&settings);
        findings.extend(
            accepted
                .is_ok()
                .then(|| probes::engines(&settings))
                .into_iter()
                .flatten(),
        );
        findings.insert(0, Finding::new("settings", accepted));
        findings.extend(trial);

        let parameters = stack.map_or_else(Pairs::new, |stack| stack.parameters);
        for Finding { service, outcome } in &findings {
            let line = match outcome {
                Ok(said) => format!("✓ {service}: {said}"),
                Err(error) => format!("✗ {service}: {error:#}"),
            };
            let line = without_secrets(&in_parameters(&line, &parameters), &settings);
            println!("{}", printable(&line).replace('\n', " "));
        }
        let failed = findings.iter().filter(|it| it.outcome.is_err()).count();
        ensure!(failed == 0, "{failed} of {} checks failed", findings.len());
        Ok(())
    }
}

fn accepted(settings: &Settings) -> Result<String> {
    let mut settings = settings.clone();
    if probes::is_built_in(&settings) {
        settings.set("MORATUS_MODEL", "");
    }
    wiring::check(&settings)?;
    Ok("every function accepts them".to_owned())
}
