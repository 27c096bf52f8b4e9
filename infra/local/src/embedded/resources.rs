//! The table and queues that CloudFormation would create.

use std::time::Duration;

use anyhow::{Context, Result};
use aws_config::SdkConfig;
use aws_sdk_dynamodb::types::{
    AttributeDefinition, BillingMode, GlobalSecondaryIndex, KeySchemaElement, KeyType, Projection,
    ProjectionType, ScalarAttributeType, TimeToLiveSpecification, TimeToLiveStatus,
};
use aws_sdk_sqs::types::QueueAttributeName;
use moratus_store::{INDEXES, TTL_ATTRIBUTE};
use serde_json::json;

use super::REGION;
use crate::wiring::MAX_RECEIVES;

pub const TABLE: &str = "moratus";
pub const BUCKET: &str = "moratus";
const DEAD_LETTERS: &str = "dead-letters";

/// Harmless to repeat, also after a crash half-way.
pub async fn create_table(aws: &SdkConfig) -> Result<()> {
    let client = aws_sdk_dynamodb::Client::new(aws);
    let attribute = |name: &str, kind: ScalarAttributeType| {
        AttributeDefinition::builder()
            .attribute_name(name)
            .attribute_type(kind)
            .build()
    };
    let mut create = client
        .create_table()
        .table_name(TABLE)
        .billing_mode(BillingMode::PayPerRequest)
        .set_key_schema(Some(key_schema("pk", "sk")?))
        .attribute_definitions(attribute("pk", ScalarAttributeType::S)?)
        .attribute_definitions(attribute("sk", ScalarAttributeType::S)?);
    for index in INDEXES {
        let definition = GlobalSecondaryIndex::builder()
            .index_name(index.name)
            .set_key_schema(Some(key_schema(index.partition, index.sort)?))
            .projection(
                Projection::builder()
                    .projection_type(ProjectionType::All)
                    .build(),
            );
        create = create
            .global_secondary_indexes(definition.build()?)
            .attribute_definitions(attribute(index.partition, ScalarAttributeType::S)?)
            .attribute_definitions(attribute(index.sort, ScalarAttributeType::N)?);
    }
    match create
        .send()
        .await
        .map_err(|error| error.into_service_error())
    {
        Err(error) if !error.is_resource_in_use_exception() => {
            Err(error).context("creating the table")
        }
        _ => enable_expiry(&client, TABLE).await,
    }
}

fn key_schema(partition: &str, sort: &str) -> Result<Vec<KeySchemaElement>> {
    let element = |name: &str, kind: KeyType| {
        KeySchemaElement::builder()
            .attribute_name(name)
            .key_type(kind)
            .build()
    };
    Ok(vec![
        element(partition, KeyType::Hash)?,
        element(sort, KeyType::Range)?,
    ])
}

pub async fn enable_expiry(client: &aws_sdk_dynamodb::Client, table: &str) -> Result<()> {
    let current = client
        .describe_time_to_live()
        .table_name(table)
        .send()
        .await?;
    let status = current
        .time_to_live_description
        .and_then(|ttl| ttl.time_to_live_status);
    if status != Some(TimeToLiveStatus::Enabled) {
        let ttl = TimeToLiveSpecification::builder()
            .enabled(true)
            .attribute_name(TTL_ATTRIBUTE);
        let request = client.update_time_to_live().table_name(table);
        request
            .time_to_live_specification(ttl.build()?)
            .send()
            .await?;
    }
    Ok(())
}

/// Gives its URL.
pub async fn create_dead_letter_queue(sqs: &aws_sdk_sqs::Client) -> Result<String> {
    let made = sqs.create_queue().queue_name(DEAD_LETTERS).send().await?;
    made.queue_url.context("a queue has no URL")
}

/// Gives its URL.
pub async fn create_queue(
    sqs: &aws_sdk_sqs::Client,
    name: &str,
    visibility: Duration,
) -> Result<String> {
    let redrive = json!({
        "deadLetterTargetArn": format!("arn:aws:sqs:{REGION}:000000000000:{DEAD_LETTERS}"),
        "maxReceiveCount": MAX_RECEIVES,
    });
    let made = sqs
        .create_queue()
        .queue_name(name)
        .attributes(
            QueueAttributeName::VisibilityTimeout,
            visibility.as_secs().to_string(),
        )
        .attributes(QueueAttributeName::RedrivePolicy, redrive.to_string())
        .send()
        .await?;
    made.queue_url.context("a queue has no URL")
}
