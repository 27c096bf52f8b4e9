//! Conditional writes, alone or as a transaction.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use aws_sdk_dynamodb::error::ProvideErrorMetadata;
use aws_sdk_dynamodb::operation::transact_write_items::TransactWriteItemsError;
use aws_sdk_dynamodb::types::{AttributeValue, Put, TransactWriteItem, Update};
use serde::Serialize;

use crate::clock;
use crate::outage::send_until;
use crate::table::{FORMAT_ATTRIBUTE, FORMAT_VERSION, Item, Key, Table, number};

/// The SDK does not retry a write that met a transaction.
const CONFLICT_RETRIES: u32 = 12;

#[derive(Clone)]
pub struct Write {
    action: Action,
    condition: Option<&'static str>,
    values: Option<Item>,
}

#[derive(Clone)]
enum Action {
    Put(Item),
    Update { key: Item, expression: String },
}

impl Write {
    pub fn put(key: &Key, row: &impl Serialize) -> Result<Write> {
        let mut item: Item = serde_dynamo::to_item(row)?;
        item.extend(key.item());
        item.insert(FORMAT_ATTRIBUTE.into(), number(FORMAT_VERSION));
        Ok(Write::of(Action::Put(item)))
    }

    /// `assignments` is a `SET` clause without the keyword, which other clauses may follow.
    pub fn update(key: &Key, assignments: &str) -> Write {
        Write::changing(key, &format!(", {assignments}"))
    }

    /// `additions` is an `ADD` clause without the keyword.
    pub fn add(key: &Key, additions: &str) -> Write {
        Write::changing(key, &format!(" ADD {additions}"))
    }

    fn changing(key: &Key, rest: &str) -> Write {
        let action = Action::Update {
            key: key.item(),
            expression: format!("SET {FORMAT_ATTRIBUTE} = :format{rest}"),
        };
        Write::of(action).value(":format", number(FORMAT_VERSION))
    }

    fn of(action: Action) -> Write {
        Write {
            action,
            condition: None,
            values: None,
        }
    }

    pub fn only_if(mut self, condition: &'static str) -> Write {
        self.condition = Some(condition);
        self
    }

    pub fn only_if_absent(self) -> Write {
        self.only_if("attribute_not_exists(pk)")
    }

    pub fn value(mut self, name: &str, value: AttributeValue) -> Write {
        self.values
            .get_or_insert_default()
            .insert(name.into(), value);
        self
    }
}

enum Attempt {
    Written,
    /// The index of the first write whose condition failed.
    Refused(usize),
    Conflicted,
}

impl Table {
    /// Whether the write's condition held.
    pub async fn write(&self, write: Write) -> Result<bool> {
        Ok(self.write_all(vec![write]).await?.is_none())
    }

    /// Makes all of the writes or none. Returns the index of the first whose condition failed.
    pub async fn write_all(&self, writes: Vec<Write>) -> Result<Option<usize>> {
        let may_try = |retry: &u32| *retry < CONFLICT_RETRIES || clock::now() < self.retries_until;
        for retry in (0..).take_while(may_try) {
            let attempt = match writes.as_slice() {
                [only] => self.try_one(only.clone()).await?,
                _ => self.try_transaction(writes.clone()).await?,
            };
            match attempt {
                Attempt::Written => return Ok(None),
                Attempt::Refused(index) => return Ok(Some(index)),
                Attempt::Conflicted => {
                    let pause = fastrand::u64(5..20 << retry.min(5));
                    tokio::time::sleep(Duration::from_millis(pause)).await;
                }
            }
        }
        bail!("a write kept conflicting with others")
    }

    pub async fn delete(&self, key: &Key) -> Result<()> {
        let request = self.client.delete_item().table_name(&self.name);
        request
            .set_key(Some(key.item()))
            .send()
            .await
            .context("deleting a row")?;
        Ok(())
    }

    async fn try_one(&self, write: Write) -> Result<Attempt> {
        let condition = write.condition.map(str::to_owned);
        let result = match write.action {
            Action::Put(item) => {
                let request = self
                    .client
                    .put_item()
                    .table_name(&self.name)
                    .set_item(Some(item));
                let request = request.set_condition_expression(condition);
                let request = request.set_expression_attribute_values(write.values);
                let reply = send_until(self.retries_until, || request.clone().send()).await;
                reply.map(drop).map_err(aws_sdk_dynamodb::Error::from)
            }
            Action::Update { key, expression } => {
                let request = self
                    .client
                    .update_item()
                    .table_name(&self.name)
                    .set_key(Some(key));
                let request = request
                    .update_expression(expression)
                    .set_condition_expression(condition);
                let request = request.set_expression_attribute_values(write.values);
                let reply = send_until(self.retries_until, || request.clone().send()).await;
                reply.map(drop).map_err(aws_sdk_dynamodb::Error::from)
            }
        };
        match result {
            Ok(()) => Ok(Attempt::Written),
            Err(error) => match error.code() {
                Some("ConditionalCheckFailedException") => Ok(Attempt::Refused(0)),
                Some("TransactionConflictException") => Ok(Attempt::Conflicted),
                _ => Err(error).context("writing to the table"),
            },
        }
    }

    async fn try_transaction(&self, writes: Vec<Write>) -> Result<Attempt> {
        let items = writes.into_iter().map(|write| self.transaction_item(write));
        let request = self.client.transact_write_items();
        let request = request.set_transact_items(Some(items.collect::<Result<_>>()?));
        let Err(error) = send_until(self.retries_until, || request.clone().send()).await else {
            return Ok(Attempt::Written);
        };
        match error.as_service_error() {
            Some(TransactWriteItemsError::TransactionCanceledException(cancelled)) => {
                let first = |codes: &[&str]| {
                    let mut reasons = cancelled.cancellation_reasons().iter();
                    reasons
                        .position(|reason| reason.code().is_some_and(|code| codes.contains(&code)))
                };
                // A conflict hides whether that write's own condition holds, so it comes first.
                let busy = [
                    "TransactionConflict",
                    "ThrottlingError",
                    "ProvisionedThroughputExceeded",
                ];
                match (first(&busy), first(&["ConditionalCheckFailed"])) {
                    (Some(_), _) => Ok(Attempt::Conflicted),
                    (None, Some(index)) => Ok(Attempt::Refused(index)),
                    (None, None) => Err(error).context("writing a transaction"),
                }
            }
            Some(TransactWriteItemsError::TransactionInProgressException(_)) => {
                Ok(Attempt::Conflicted)
            }
            _ => Err(error).context("writing a transaction"),
        }
    }

    fn transaction_item(&self, write: Write) -> Result<TransactWriteItem> {
        let condition = write.condition.map(str::to_owned);
        let item = TransactWriteItem::builder();
        let item = match write.action {
            Action::Put(row) => item.put(
                Put::builder()
                    .table_name(&self.name)
                    .set_item(Some(row))
                    .set_condition_expression(condition)
                    .set_expression_attribute_values(write.values)
                    .build()?,
            ),
            Action::Update { key, expression } => item.update(
                Update::builder()
                    .table_name(&self.name)
                    .set_key(Some(key))
                    .update_expression(expression)
                    .set_condition_expression(condition)
                    .set_expression_attribute_values(write.values)
                    .build()?,
            ),
        };
        Ok(item.build())
    }
}
