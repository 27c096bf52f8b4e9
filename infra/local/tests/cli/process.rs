use std::process::Stdio;

use moratus_tests::model::{Asked, MockModel, Say};
use moratus_tests::web::MockWeb;
use moratus_tests::world::mock_settings;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

pub struct Machine {
    pub model: MockModel,
    pub web: MockWeb,
    pub home: TempDir,
}

pub struct Serving {
    pub child: Child,
    pub base: String,
    pub lines: Lines<BufReader<ChildStdout>>,
}

impl Machine {
    pub async fn new(script: impl Fn(&Asked) -> Say + Send + Sync + 'static) -> Machine {
        moratus_tests::world::clear_of_midnight().await;
        Machine {
            model: MockModel::start(script).await,
            web: MockWeb::start(axum::Router::new()).await,
            home: TempDir::new().unwrap(),
        }
    }

    pub fn moratus(&self, subcommand: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_moratus"));
        command
            .env_clear()
            .envs(mock_settings(&self.model, &self.web));
        command.current_dir(self.home.path()).kill_on_drop(true);
        command.env("MORATUS_LOG", "off");
        command.args([subcommand, "--data", "data"]);
        command
    }
}

pub async fn serve(command: &mut Command) -> Serving {
    let mut child = command
        .args(["--port", "0"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let first = lines.next_line().await.unwrap().expect("it starts");
    let base = first.strip_prefix("listening on ").unwrap().to_owned();
    Serving { child, base, lines }
}
