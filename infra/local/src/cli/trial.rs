//! One real run on a stack, which shows what no check from outside can: that its own roles work.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use moratus_core::ids::Owner;
use moratus_store::random;
use serde_json::json;
use tokio::time::timeout;
use url::Url;

use crate::client::{Client, text};
use crate::stack::{Stack, in_parameters};

const OWNER: &str = "moratus-trial";
const TIME_LIMIT: Duration = Duration::from_secs(90);

#[derive(Args)]
pub struct Trial {
    /// Where to make the trial run, such as your own domain [default: the stack's address]
    #[arg(long, value_name = "URL")]
    address: Option<Url>,
}

impl Trial {
    /// Says how it went. Its key and its chat are removed.
    pub async fn run(&self, stack: &Stack) -> Result<&'static str> {
        let address = match &self.address {
            Some(address) => address.clone(),
            // An emulator's stack has an address at AWS, which is not its own.
            None if stack.services.aws.endpoint_url().is_some() => {
                return Ok("no run was made, since AWS_ENDPOINT_URL is set and --address is not");
            }
            None => stack.address.parse()?,
        };
        let (store, secret) = (&stack.services.store, random::secret());
        let client = Client::new(address, secret.clone())?;
        let key = store.add_key(Owner::of_key(OWNER), &secret).await?;
        let answered = ask(&client, stack).await;
        store.revoke_key(&key).await?;
        answered.map(|()| "a run was answered")
    }
}

async fn ask(client: &Client, stack: &Stack) -> Result<()> {
    let request = json!({"input": "Answer with one word: ready", "tools": []});
    let mut run = client.post("runs", &request).await?;
    let id = text(&run["id"]).to_owned();
    let ending = async {
        while run["finished_at"].is_null() {
            tokio::time::sleep(Duration::from_millis(500)).await;
            run = client.get(&format!("runs/{id}")).await?;
        }
        anyhow::Ok(())
    };
    let ended = timeout(TIME_LIMIT, ending).await.ok();
    // One that has not ended stays, for its timeline.
    ended.with_context(|| format!("a run did not end in time: see `moratus timeline {id}`"))??;
    client
        .delete(&format!("conversations/{}", text(&run["conversation_id"])))
        .await?;
    let reason = in_parameters(text(&run["error"]["message"]), &stack.parameters);
    ensure!(run["status"] == "completed", "a run failed: {reason}");
    Ok(())
}
