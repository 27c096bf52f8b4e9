//! `moratus batch`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use moratus_core::locale::Locale;
use moratus_core::text::one_line;
use moratus_store::Settings;
use serde_json::{Value, json};

use crate::client::{Client, list, text};
use crate::session::SessionArgs;
use crate::terminal::printable;

const POLL: Duration = Duration::from_secs(1);
const SHOWN_CHARS: usize = 200;

#[derive(Args)]
pub struct Batch {
    #[command(flatten)]
    session: SessionArgs,
    /// The request for each row, such as "Write a brief on {Company}"
    #[arg(long)]
    template: Option<String>,
    /// Added to the system prompt of each item
    #[arg(long, value_name = "TEXT")]
    instructions: Option<String>,
    /// A JSON Schema, whose properties become columns of the results
    #[arg(long, value_name = "FILE")]
    output_schema: Option<PathBuf>,
    /// In place of a schema: a column of the results, such as "Employees:number:Worldwide". The type is text, number, date or boolean. May be repeated
    #[arg(
        long = "field",
        value_name = "NAME[:TYPE[:DESCRIPTION]]",
        conflicts_with = "output_schema"
    )]
    fields: Vec<String>,
    /// Run only the first rows, and estimate what the whole list would take
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// The workbook's sheet [default: the one in view]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Of a text file, such as windows-1254 [default: told from its bytes]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// The tools to offer, with commas between [default: all]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    tools: Option<Vec<String>>,
    /// Send out several researchers for each item
    #[arg(long)]
    deep: bool,
    /// The language of the results' headings
    #[arg(long, value_parser = ["en", "tr"])]
    locale: Option<String>,
    /// The most items at once
    #[arg(long, value_name = "N")]
    concurrency: Option<u32>,
    /// Start no further item once this many tokens are spent
    #[arg(long, value_name = "N")]
    max_total_tokens: Option<u64>,
    /// Any option of a batch as JSON. The flags above outrank it
    #[arg(long, value_name = "FILE")]
    options: Option<PathBuf>,
    /// Show how the file is read, and start nothing
    #[arg(long, requires = "file")]
    dry_run: bool,
    /// In place of a file: follow a batch that was started before, and save its results
    #[arg(long, value_name = "ID", conflicts_with_all = ["file", "retry"])]
    resume: Option<String>,
    /// In place of a file: run the failed items of a batch again
    #[arg(long, value_name = "ID", conflicts_with = "file")]
    retry: Option<String>,
    /// Run a batch again, on its list or on a new file, and report what changed
    #[arg(long, value_name = "ID", conflicts_with_all = ["resume", "retry", "dry_run", "template", "instructions", "output_schema", "fields", "sheet", "encoding", "tools", "deep", "concurrency", "max_total_tokens", "options"])]
    rerun: Option<String>,
    /// With --rerun: compare with no earlier results, as for the whole list after a trial
    #[arg(long, requires = "rerun", conflicts_with_all = ["dry_run", "resume", "retry"])]
    no_compare: bool,
    /// CSV, TSV, XLSX, XLS, ODS, JSONL, or text with one request a line
    #[arg(required_unless_present_any = ["resume", "retry", "rerun"])]
    file: Option<PathBuf>,
}

impl Batch {
    pub async fn run(self, settings: Settings) -> Result<()> {
        let options = self.options()?;
        let locale = Locale::from_tag(text(&options["locale"])).unwrap_or_default();
        let file = self
            .file
            .as_deref()
            .map(|path| anyhow::Ok((path, read(path)?)))
            .transpose()?;
        let (client, _deployment) = self.session.connect(settings, !self.dry_run).await?;
        let batch = match (file, &self.retry, &self.resume) {
            (file, ..) if let Some(id) = &self.rerun => {
                let mut body = json!({"limit": self.limit, "compare": !self.no_compare});
                if let Some((path, bytes)) = file {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    body["file_id"] = json!(client.attach(&name, bytes).await?);
                }
                client.post(&format!("batches/{id}/rerun"), &body).await?
            }
            (Some((path, bytes)), ..) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                client.upload("batches", &name, &bytes, &options).await?
            }
            (_, Some(id), _) => {
                client
                    .post(&format!("batches/{id}/retry"), &json!({}))
                    .await?
            }
            (.., id) => {
                client
                    .get(&format!("batches/{}", id.as_deref().unwrap_or_default()))
                    .await?
            }
        };
        let Some(id) = batch["id"].as_str() else {
            show_dry_run(&batch, locale);
            return Ok(());
        };
        println!("{id}");
        show_warnings(&batch);
        let path = format!("batches/{id}");
        let batch = tokio::select! {
            followed = follow(&client, &path) => followed?,
            _ = tokio::signal::ctrl_c() => {
                client.post(&format!("{path}/cancel"), &json!({})).await?;
                follow(&client, &path).await?
            }
        };
        self.conclude(&client, &batch, locale).await
    }

    async fn conclude(&self, client: &Client, batch: &Value, locale: Locale) -> Result<()> {
        let [completed, failed, cancelled] =
            ["completed", "failed", "cancelled"].map(|it| &batch["counts"][it]);
        println!(
            "{}",
            locale.pick(
                format!("{completed} completed, {failed} failed, {cancelled} cancelled"),
                format!("{completed} tamamlandı, {failed} başarısız, {cancelled} iptal edildi"),
            )
        );
        if let Some(count) = batch["changes"].as_u64() {
            println!(
                "{}",
                locale.pick(
                    format!("Values that changed: {count}"),
                    format!("{count} değer değişti")
                )
            );
        }
        show_estimate(&batch["estimate"], locale);
        for (kind, file) in batch["results"].as_object().into_iter().flatten() {
            if file.is_object() {
                let saved = self.session.save(client, file, locale).await?;
                if kind == "archive" && !saved.with_extension("").exists() {
                    zip::ZipArchive::new(File::open(&saved)?)?.extract(saved.with_extension(""))?;
                }
            }
        }
        if *failed != 0 {
            let hint = locale.pick(
                "To run the failed items again:",
                "Başarısız olanları yinelemek için:",
            );
            println!("{hint} moratus batch --retry {}", text(&batch["id"]));
        }
        match text(&batch["status"]) {
            "completed" if *failed != 0 => {
                bail!("{failed} of the items failed: the results say why")
            }
            "completed" => Ok(()),
            "failed" => bail!("{}", text(&batch["error"]["message"])),
            status => bail!("the batch was {status}"),
        }
    }

    fn options(&self) -> Result<Value> {
        let mut options = self.options.as_deref().map_or(Ok(json!({})), read_object)?;
        for (name, value) in [
            ("template", json!(self.template)),
            ("instructions", json!(self.instructions)),
            (
                "output_schema",
                json!(self.output_schema.as_deref().map(read_object).transpose()?),
            ),
            ("tools", json!(self.tools)),
            ("depth", json!(self.deep.then_some("deep"))),
            (
                "fields",
                json!(
                    (!self.fields.is_empty())
                        .then(|| Value::from_iter(self.fields.iter().map(|it| field(it))))
                ),
            ),
            ("limit", json!(self.limit)),
            ("sheet", json!(self.sheet)),
            ("encoding", json!(self.encoding)),
            ("locale", json!(self.locale)),
            ("concurrency", json!(self.concurrency)),
            ("max_total_tokens", json!(self.max_total_tokens)),
            ("dry_run", json!(self.dry_run.then_some(true))),
        ] {
            if !value.is_null() {
                options[name] = value;
            }
        }
        Ok(options)
    }
}

fn field(written: &str) -> Value {
    let mut parts = written.splitn(3, ':').map(str::trim);
    json!({"name": parts.next(), "type": parts.next().unwrap_or("text"), "description": parts.next()})
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("{} cannot be read", path.display()))
}

fn read_object(path: &Path) -> Result<Value> {
    let object = moratus_http::object(&read(path)?, &path.display().to_string());
    object
        .map(Value::from)
        .map_err(|error| anyhow::anyhow!("{}", error.problem().message))
}

async fn follow(client: &Client, path: &str) -> Result<Value> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} · {msg} tokens · {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style);
    loop {
        let batch = client.get(path).await?;
        if batch["status"] != "running" {
            bar.finish_and_clear();
            return Ok(batch);
        }
        let sum = |of: &Value, names: &[&str]| {
            names
                .iter()
                .filter_map(|name| of[name].as_u64())
                .sum::<u64>()
        };
        bar.set_length(sum(&batch["counts"], &["total"]));
        bar.set_position(sum(&batch["counts"], &["completed", "failed", "cancelled"]));
        bar.set_message(sum(&batch["usage"], &["input_tokens", "output_tokens"]).to_string());
        tokio::time::sleep(POLL).await;
    }
}

fn show_dry_run(preview: &Value, locale: Locale) {
    let (total, bad) = (&preview["total"], &preview["bad_rows"]);
    println!(
        "{}",
        locale.pick(
            format!("Items: {total}, of which bad rows: {bad}. Nothing was started."),
            format!("{total} satır; bunların {bad} tanesi hatalı. Hiçbir şey başlatılmadı."),
        )
    );
    let good = list(&preview["items"]).filter(|item| item["error"].is_null());
    let good = good.map(|item| format!("{}: {}", text(&item["id"]), text(&item["input"])));
    let bad = list(&preview["errors"]).map(|error| format!("✗ {}", text(&error["user_message"])));
    good.chain(bad)
        .for_each(|line| println!("{}", printable(&one_line(&line, SHOWN_CHARS))));
    show_warnings(preview);
}

fn show_warnings(batch: &Value) {
    for warning in list(&batch["warnings"]) {
        eprintln!("⚠ {}", printable(text(&warning["user_message"])));
    }
}

fn show_estimate(estimate: &Value, locale: Locale) {
    let (Some(items), usage @ Value::Object(_)) = (estimate["items"].as_u64(), &estimate["usage"])
    else {
        return;
    };
    let tokens: u64 = ["input_tokens", "output_tokens"]
        .iter()
        .filter_map(|it| usage[it].as_u64())
        .sum();
    let cost = usage["cost"]
        .as_f64()
        .map(|it| format!(" (${it:.2})"))
        .unwrap_or_default();
    println!(
        "{}",
        locale.pick(
            format!("All {items} rows would take about {tokens} tokens{cost}."),
            format!("{items} satırın tamamı yaklaşık {tokens} token{cost} tutar."),
        )
    );
}
