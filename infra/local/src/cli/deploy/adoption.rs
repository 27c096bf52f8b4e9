//! A table and a bucket that the stack did not make: an earlier stack's, or a restored table.

use anyhow::{Context, Result, ensure};
use aws_sdk_dynamodb::types::PointInTimeRecoverySpecification;
use aws_sdk_dynamodb::{Client, Error};
use aws_sdk_s3::types::{CorsConfiguration, CorsRule};
use moratus_store::INDEXES;

use super::Plan;
use crate::account::Account;

const TABLE: &str = "ExistingTable";
const BUCKET: &str = "ExistingBucket";
const VAULT_KEY: &str = "ExistingVaultKeySecret";

pub async fn check(account: &Account, plan: &Plan) -> Result<()> {
    let adopted = [TABLE, BUCKET, VAULT_KEY].map(|name| !plan.value(name).is_empty());
    ensure!(
        !plan.kept.is_empty() || adopted == [adopted[0]; 3],
        "a new stack needs {TABLE}, {BUCKET} and {VAULT_KEY} together, or old chats would not open whole"
    );
    if let Some(table) = newly(TABLE, plan) {
        let described = Client::new(&account.aws)
            .describe_table()
            .table_name(table)
            .send()
            .await;
        let described = described
            .map_err(Error::from)
            .context("ExistingTable cannot be read")?;
        let indexes = described
            .table
            .and_then(|it| it.global_secondary_indexes)
            .unwrap_or_default();
        let has = |name: &str| indexes.iter().any(|it| it.index_name() == Some(name));
        ensure!(
            INDEXES.iter().all(|index| has(index.name)),
            "{TABLE} lacks an index of Moratus's: restore it with all of its indexes"
        );
    }
    if let Some(bucket) = newly(BUCKET, plan) {
        let head = s3(account).head_bucket();
        let found = head.bucket(bucket).send().await.ok();
        found.with_context(|| {
            format!("{BUCKET} must name a bucket of yours in {}", account.region)
        })?;
    }
    Ok(())
}

/// A table that is restored has neither expiry nor backups, and the chat page cannot reach an old bucket.
pub async fn prepare(account: &Account, plan: &Plan) -> Result<()> {
    // Each time, since a release may need more of it.
    if let Some(bucket) = Some(plan.value(BUCKET)).filter(|it| !it.is_empty()) {
        let rule = CorsRule::builder()
            .allowed_origins("*")
            .allowed_methods("GET")
            .allowed_methods("PUT")
            .allowed_headers("Range")
            .allowed_headers("Content-Type");
        let rule = rule
            .expose_headers("Content-Disposition")
            .expose_headers("Content-Range");
        let rules = CorsConfiguration::builder()
            .cors_rules(rule.build()?)
            .build()?;
        let request = s3(account)
            .put_bucket_cors()
            .bucket(bucket)
            .cors_configuration(rules);
        request
            .send()
            .await
            .map_err(aws_sdk_s3::Error::from)
            .context("ExistingBucket's CORS cannot be set")?;
    }
    let Some(table) = newly(TABLE, plan) else {
        return Ok(());
    };
    let client = Client::new(&account.aws);
    moratus::enable_expiry(&client, table).await?;
    let recovery = PointInTimeRecoverySpecification::builder().point_in_time_recovery_enabled(true);
    let request = client.update_continuous_backups().table_name(table);
    let sent = request
        .point_in_time_recovery_specification(recovery.build()?)
        .send()
        .await;
    sent.map_err(Error::from)
        .context("ExistingTable's backups cannot be switched on")?;
    Ok(())
}

fn s3(account: &Account) -> aws_sdk_s3::Client {
    let config = aws_sdk_s3::config::Builder::from(&account.aws);
    aws_sdk_s3::Client::from_conf(
        config
            .force_path_style(account.aws.endpoint_url().is_some())
            .build(),
    )
}

fn newly<'a>(name: &str, plan: &'a Plan) -> Option<&'a String> {
    let given = plan.given.get(name);
    given.filter(|value| !value.is_empty() && plan.kept.get(name) != given)
}
