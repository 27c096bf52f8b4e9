//! What `moratus deploy` finds out before it builds, against a mock account. The deployment itself
//! is in `tests/checks/deployed`.

use std::fs;

use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use moratus_tests::model::{Asked, MockModel, Say, call, refuse};
use moratus_tests::server::Server;
use moratus_tests::template::root;
use serde_json::json;
use tempfile::TempDir;
use tokio::process::Command;

const NO_STACK: &str = "<ErrorResponse><Error><Code>ValidationError</Code><Message>Stack with id moratus does not exist</Message></Error></ErrorResponse>";

#[derive(Clone)]
struct Account {
    unreserved: u64,
    /// Its status and its parameters.
    stack: Option<(&'static str, &'static [(&'static str, &'static str)])>,
    region: &'static str,
    has_credentials: bool,
    model: fn(&Asked) -> Say,
}

const USUAL: Account = Account {
    unreserved: 1000,
    stack: None,
    region: "eu-central-1",
    has_credentials: true,
    model: |_| call("web_search", json!({"query": "Ankara"})),
};

impl Account {
    /// Gives the calls of cargo-lambda and SAM, and what was said.
    async fn deploy(self, arguments: &[&str]) -> (String, String) {
        let limits = json!({"AccountLimit": {"UnreservedConcurrentExecutions": self.unreserved}});
        let describe = async move |headers: HeaderMap| {
            let scope = format!("/{}/cloudformation/aws4_request", self.region);
            assert!(headers["authorization"].to_str().unwrap().contains(&scope));
            let Some((status, parameters)) = self.stack else {
                return (StatusCode::BAD_REQUEST, NO_STACK.to_owned());
            };
            let members = String::from_iter(parameters.iter().map(|(name, value)| {
                format!("<member><ParameterKey>{name}</ParameterKey><ParameterValue>{value}</ParameterValue></member>")
            }));
            (
                StatusCode::OK,
                format!(
                    "<Stacks><member><StackStatus>{status}</StackStatus><Parameters>{members}</Parameters></member></Stacks>"
                ),
            )
        };
        let routes = Router::new()
            .route("/", post(describe))
            .route("/2016-08-19/account-settings", get(Json(limits)));
        let (aws, model) = (
            Server::start(routes).await,
            MockModel::start(self.model).await,
        );

        let folder = TempDir::new().unwrap();
        fs::copy(
            root().join("template.yaml"),
            folder.path().join("template.yaml"),
        )
        .unwrap();
        for name in ["cargo", "sam"] {
            std::os::unix::fs::symlink(
                root().join("infra/local/tests/cli/builder"),
                folder.path().join(name),
            )
            .unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_moratus"));
        command.current_dir(&folder).env_clear().envs([
            ("PATH", folder.path().to_str().unwrap()),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_REGION", self.region),
            ("AWS_ENDPOINT_URL", &aws.url("")),
            ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", &model.server.url("")),
        ]);
        if self.has_credentials {
            command.envs([
                ("AWS_ACCESS_KEY_ID", "test"),
                ("AWS_SECRET_ACCESS_KEY", "test"),
            ]);
        }
        let done = command
            .arg("deploy")
            .args(arguments)
            .output()
            .await
            .unwrap();
        let calls = fs::read_to_string(folder.path().join("calls")).unwrap_or_default();
        (
            calls.replace('"', ""),
            String::from_utf8(done.stderr).unwrap(),
        )
    }

    async fn parameters(self, arguments: &[&str]) -> String {
        let (calls, said) = self.deploy(arguments).await;
        assert!(calls.contains("lambda build"), "{said}");
        let (_, given) = calls.split_once("CAPABILITY_IAM").expect(&said);
        given.replace("--parameter-overrides", "").trim().to_owned()
    }

    async fn refuses(self, arguments: &[&str], remedy: &str) {
        let (calls, said) = self.deploy(arguments).await;
        assert_eq!((&*calls, said.lines().count()), ("", 1), "{said}");
        assert!(said.contains(remedy), "{said}");
    }
}

const DEPLOYED: &[(&str, &str)] = &[
    ("ApiConcurrency", "220"),
    ("OpenaiConcurrency", "80"),
    ("StreamConcurrency", "170"),
    ("TurnConcurrency", "250"),
    ("ToolConcurrency", "40"),
    ("MediaConcurrency", "10"),
    ("Architecture", "arm64"),
    ("Model", "bedrock/global.anthropic.claude-old"),
];

#[tokio::test]
async fn the_ceilings_are_sized_to_the_account() {
    let model = "Model=bedrock/eu.anthropic.claude-sonnet-5-5";
    assert_eq!(USUAL.parameters(&[]).await, model);
    for (unreserved, [api, media, openai, stream, tool, turn]) in [
        (10, [0, 2, 0, 0, 2, 2]),
        (50, [0, 2, 0, 0, 2, 12]),
        // Of 1,000, beside another stack.
        (530, [116, 5, 42, 90, 17, 132]),
    ] {
        assert_eq!(
            Account {
                unreserved,
                ..USUAL
            }
            .parameters(&[])
            .await,
            format!(
                "ApiConcurrency={api} MediaConcurrency={media} {model} OpenaiConcurrency={openai} StreamConcurrency={stream} ToolConcurrency={tool} TurnConcurrency={turn}"
            )
        );
    }
    let small = Account {
        unreserved: 10,
        ..USUAL
    };
    small.refuses(&["ApiConcurrency=5"], "Service Quotas").await;
}

#[tokio::test]
async fn a_stack_that_is_there_keeps_its_size_its_model_and_its_processor() {
    let account = Account {
        unreserved: 530,
        stack: Some(("UPDATE_COMPLETE", DEPLOYED)),
        ..USUAL
    };
    assert_eq!(account.clone().parameters(&[]).await, "");
    assert!(account.clone().deploy(&[]).await.0.contains("--arm64"));
    assert!(USUAL.deploy(&[]).await.0.contains("--x86-64"));
    assert_eq!(
        account.clone().parameters(&["ApiConcurrency=650"]).await,
        "ApiConcurrency=650"
    );
    account
        .refuses(&["ApiConcurrency=651"], "can spare 900")
        .await;
    let broken = Account {
        stack: Some(("ROLLBACK_COMPLETE", DEPLOYED)),
        ..USUAL
    };
    broken.refuses(&[], "sam delete --stack-name moratus").await;
}

#[tokio::test]
async fn a_refused_model_is_reported_in_bedrock_s_own_words() {
    let model = |_: &Asked| {
        refuse(
            403,
            json!({"message": "Model use case details have not been submitted"}),
        )
    };
    let account = Account { model, ..USUAL };
    account
        .clone()
        .refuses(&[], "have not been submitted). Open the model once")
        .await;
    assert!(
        account
            .parameters(&["--skip-checks"])
            .await
            .contains("Model=bedrock/eu.")
    );
}

#[tokio::test]
async fn the_default_model_leaves_its_geography_only_where_it_has_no_profile() {
    let model = |asked: &Asked| match asked.sent.path.contains("/global.") {
        true => (USUAL.model)(asked),
        false => refuse(
            400,
            json!({"message": "The provided model identifier is invalid."}),
        ),
    };
    for region in ["ap-northeast-1", "sa-east-1"] {
        let (calls, said) = Account {
            region,
            model,
            ..USUAL
        }
        .deploy(&[])
        .await;
        assert!(
            calls.contains("Model=bedrock/global.") && said.contains("any Region"),
            "{said}"
        );
    }
    Account { model, ..USUAL }
        .refuses(&["Model=bedrock/eu.mine"], "identifier is invalid")
        .await;
}

#[tokio::test]
async fn a_wrong_parameter_is_refused_by_the_name_that_was_typed() {
    let long = format!(
        "Apps={}",
        json!({"wiki": {"url": format!("https://example.org/{}", "x".repeat(3000))}})
    );
    for (parameter, remedy) in [
        ("MaxTokenPerDay=5", "did you mean MaxTokensPerDay?"),
        ("MORATUS_MAX_STEPS=5", "did you mean MaxSteps?"),
        ("MaxSteps=0", "MaxSteps must be a whole number from 1"),
        ("MaxSteps=1,000", "MaxSteps must be a whole number"),
        ("TurnConcurrency=1", "from 2 to 1000"),
        ("LogDays=31", "LogDays must be one of"),
        ("Search=brave", "SearchKeySecret is not set"),
        ("ModelKeySecret=sk-the-key", "never the key itself"),
        ("Model=claude", "Model must be PROVIDER/MODEL"),
        ("ModelOptions={", "ModelOptions is not valid"),
        (
            "OidcIssuer=https://example.org",
            "OidcIssuer must be set together with OidcAudience",
        ),
        ("Image=fal/studio/painter", "ImageKeySecret"),
        ("LeaseSeconds=1", "LeaseSeconds must be"),
        ("ExistingTable=old", "together"),
        (&long, "shorten Apps by"),
    ] {
        USUAL.refuses(&[parameter], remedy).await;
    }
    Account {
        has_credentials: false,
        ..USUAL
    }
    .refuses(&[], "aws login")
    .await;
}
