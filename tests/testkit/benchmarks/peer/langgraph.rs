//! The peer's side: `tests/checks/langgraph_agent.py`, in the Python that `tests/checks/bench` prepares.

use std::process::Stdio;
use std::time::Instant;

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_sdk_dynamodb::types::{
    AttributeDefinition, BillingMode, KeySchemaElement, KeyType, ScalarAttributeType,
};
use moratus_tests::template::root;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};

use super::Agent;
use super::lambda::reaching;
use super::mocks::{Mocks, QUESTION};

const TABLE: &str = "checkpoints";

pub async fn create_table(aws: &SdkConfig) {
    let create = aws_sdk_dynamodb::Client::new(aws).create_table();
    let mut create = create
        .table_name(TABLE)
        .billing_mode(BillingMode::PayPerRequest);
    for (name, kind) in [("PK", KeyType::Hash), ("SK", KeyType::Range)] {
        let key = KeySchemaElement::builder().attribute_name(name);
        let attribute = AttributeDefinition::builder()
            .attribute_name(name)
            .attribute_type(ScalarAttributeType::S);
        create = create
            .key_schema(key.key_type(kind).build().unwrap())
            .attribute_definitions(attribute.build().unwrap());
    }
    create.send().await.unwrap();
}

pub struct LangGraph {
    command: Command,
    process: Option<(Instant, Child)>,
}

impl LangGraph {
    pub async fn new(aws: &SdkConfig, mocks: &Mocks, checkpoints: &str) -> LangGraph {
        let python =
            std::env::var_os("LANGGRAPH_PYTHON").expect("run this through tests/checks/bench");
        let mut command = reaching(aws, python).await;
        command
            .arg(root().join("tests/checks/langgraph_agent.py"))
            .args([&mocks.server.url(""), TABLE, checkpoints])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        LangGraph {
            command,
            process: None,
        }
    }
}

#[async_trait(?Send)]
impl Agent for LangGraph {
    async fn run(&mut self, _: &Mocks) {
        let start = || (Instant::now(), self.command.spawn().unwrap());
        let (_, process) = self.process.get_or_insert_with(start);
        let (question, stdin) = (format!("{QUESTION}\n"), process.stdin.as_mut().unwrap());
        stdin.write_all(question.as_bytes()).await.unwrap();
        let ended = process.stdout.as_mut().unwrap().read_u8().await;
        assert_eq!(ended.expect("the peer failed"), b'\n');
    }

    async fn stop(&mut self) {
        if let Some((_, mut process)) = self.process.take() {
            process.kill().await.unwrap();
        }
    }

    async fn process(&self) -> (Instant, u32) {
        let (started, process) = self.process.as_ref().unwrap();
        (*started, process.id().unwrap())
    }
}
