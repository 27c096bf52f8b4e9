//! An AWS account, reached with the operator's own credentials. Its two questions are signed here,
//! since the SDKs of CloudFormation and Lambda would add minutes to every first build.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use aws_config::SdkConfig;
use aws_sdk_s3::config::ProvideCredentials;
use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4;
use moratus_egress::operator_client;
use moratus_store::with_short_timeouts;
use reqwest::{Method, StatusCode};
use roxmltree::{Document, Node};
use serde_json::Value;
use url::{Url, form_urlencoded};

const TIME_LIMIT: Duration = Duration::from_secs(20);
const NO_CREDENTIALS: &str =
    "no AWS credentials work: run `aws login` or `aws sso login`, or set AWS_PROFILE";

pub type Pairs = BTreeMap<String, String>;

pub struct Account {
    pub aws: SdkConfig,
    pub region: String,
}

#[derive(Default)]
pub struct Described {
    pub status: String,
    pub parameters: Pairs,
    pub outputs: Pairs,
    pub tags: Pairs,
}

impl Account {
    pub async fn open() -> Result<Account> {
        let aws = with_short_timeouts(&aws_config::load_from_env().await);
        let region = aws.region().context("no Region is set: set AWS_REGION")?;
        Ok(Account {
            region: region.to_string(),
            aws,
        })
    }

    /// `None` if there is no such stack.
    pub async fn stack(&self, name: &str) -> Result<Option<Described>> {
        let form = form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("Action", "DescribeStacks"), ("Version", "2010-05-15")])
            .append_pair("StackName", name)
            .finish();
        let (status, body) = self.ask("cloudformation", Method::POST, "", form).await?;
        let reply = Document::parse(&body);
        let reply = reply.with_context(|| format!("CloudFormation answered {status}"))?;
        let root = reply.root();
        if !status.is_success() {
            let reason = text_of(root, "Message");
            if reason.ends_with("does not exist") {
                return Ok(None);
            }
            bail!("the stack {name} cannot be read ({reason}): check AWS_PROFILE and its rights");
        }
        let pairs = |list: &str, key: &str, value: &str| -> Pairs {
            let lists = root.descendants().filter(|node| node.has_tag_name(list));
            let members = lists.flat_map(|list| list.children().filter(Node::is_element));
            members
                .map(|it| (text_of(it, key), text_of(it, value)))
                .collect()
        };
        Ok(Some(Described {
            status: text_of(root, "StackStatus"),
            parameters: pairs("Parameters", "ParameterKey", "ParameterValue"),
            outputs: pairs("Outputs", "OutputKey", "OutputValue"),
            tags: pairs("Tags", "Key", "Value"),
        }))
    }

    /// How many invocations at once no function has reserved.
    pub async fn unreserved_concurrency(&self) -> Result<u64> {
        let path = "2016-08-19/account-settings";
        let (status, body) = self.ask("lambda", Method::GET, path, String::new()).await?;
        let reply: Value = serde_json::from_str(&body).unwrap_or_default();
        let unreserved = reply["AccountLimit"]["UnreservedConcurrentExecutions"].as_u64();
        unreserved.with_context(|| {
            format!("Lambda did not give the account's limit ({status}): allow lambda:GetAccountSettings, or pass --skip-checks")
        })
    }

    async fn ask(
        &self,
        service: &str,
        method: Method,
        path: &str,
        body: String,
    ) -> Result<(StatusCode, String)> {
        let provider = self.aws.credentials_provider().context(NO_CREDENTIALS)?;
        let identity = provider
            .provide_credentials()
            .await
            .ok()
            .context(NO_CREDENTIALS)?
            .into();
        let url = Url::parse(&format!(
            "{}/{path}",
            self.endpoint(service).trim_end_matches('/')
        ))?;
        let signer = v4::SigningParams::builder()
            .identity(&identity)
            .region(&self.region)
            .name(service)
            .time(SystemTime::now())
            .settings(SigningSettings::default());
        let form = ("content-type", "application/x-www-form-urlencoded");
        let bytes = SignableBody::Bytes(body.as_bytes());
        let signable =
            SignableRequest::new(method.as_str(), url.as_str(), [form].into_iter(), bytes)?;
        let (signature, _) = sign(signable, &signer.build()?.into())?.into_parts();
        let client = operator_client(&url).timeout(TIME_LIMIT).build()?;
        let mut request = client.request(method, url.clone()).body(body);
        for (name, value) in signature.headers().chain([form]) {
            request = request.header(name, value);
        }
        let response = request.send().await.ok();
        let response = response
            .with_context(|| format!("{url} does not answer: check the network and AWS_REGION"))?;
        let status = response.status();
        ensure!(
            !status.is_server_error(),
            "{url} answered {status}: try again"
        );
        Ok((status, response.text().await?))
    }

    fn endpoint(&self, service: &str) -> String {
        let own = std::env::var(format!("AWS_ENDPOINT_URL_{}", service.to_uppercase())).ok();
        let china = if self.region.starts_with("cn-") {
            ".cn"
        } else {
            ""
        };
        own.or(self.aws.endpoint_url().map(str::to_owned))
            .unwrap_or_else(|| format!("https://{service}.{}.amazonaws.com{china}", self.region))
    }
}

fn text_of(parent: Node, tag: &str) -> String {
    let found = parent.descendants().find(|node| node.has_tag_name(tag));
    found
        .and_then(|node| node.text())
        .unwrap_or_default()
        .to_owned()
}
