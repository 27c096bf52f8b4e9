//! `moratus batch`, and the inbox folder.

use std::fs::{self, File};
use std::io::Write;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use moratus_tests::batches::{counts, echo, route};
use moratus_tests::client::{Client, each, eventually, list, text};
use moratus_tests::companies;
use moratus_tests::matrix::is_full;
use moratus_tests::model::{Trouble, call, fail, say};
use moratus_tests::web::MockWeb;
use moratus_tests::world::KEY;
use serde_json::{Value, json};

use crate::process::{Machine, serve};

#[tokio::test]
async fn batch_shows_a_dry_run_and_saves_the_results_and_documents() {
    let machine = Machine::new(|asked| match asked.step() {
        0 => call(
            "create_document",
            json!({"title": "Brief", "markdown": asked.question()}),
        ),
        _ => say("Done."),
    });
    let machine = machine.await;
    fs::write(
        machine.home.path().join("leads.csv"),
        "Company;City\nTogg;Bursa\n;İzmir\n",
    )
    .unwrap();
    let run = async |more: &[&str]| {
        let mut batch = machine.moratus("batch");
        let output = batch
            .args(["--out=out", "--template=On {Company}"])
            .args(more)
            .output()
            .await
            .unwrap();
        assert_eq!(
            output.status.success(),
            more[0] == "--dry-run",
            "{output:?}"
        );
        String::from_utf8(output.stdout).unwrap()
    };
    let shown = run(&["--dry-run", "leads.csv"]).await;
    assert!(
        shown.ends_with("1: On Togg\n✗ Row 3: `Company` is empty.\n"),
        "{shown}"
    );
    assert!(machine.model.requests().is_empty());
    let printed = run(&["leads.csv"]).await;
    assert!(printed.contains("1 completed, 1 failed"), "{printed}");
    run(&["--resume", printed.lines().next().unwrap()]).await;
    for saved in [
        "leads results.xlsx",
        "leads results (2).jsonl",
        "leads documents/1/Brief.docx",
    ] {
        assert!(
            machine.home.path().join("out").join(saved).is_file(),
            "{saved}"
        );
    }
    assert_eq!(machine.model.requests().len(), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn items_get_one_result_each_through_repeated_events_rate_limits_and_kills() {
    let (items, kills): (u64, u64) = if is_full() { (1000, 8) } else { (160, 2) };
    // A limit passes with time, as a provider's does, however few requests meet it.
    let limited_until = Mutex::new(Instant::now());
    let machine = Machine::new(move |asked| {
        let mut until = limited_until.lock().unwrap();
        if asked.number % 300 == 150 {
            *until = Instant::now() + Duration::from_secs(2);
        }
        match Instant::now() < *until {
            true => fail(Trouble::RateLimit),
            false => echo(asked),
        }
    });
    let (machine, key) = (machine.await, format!("--key=me={KEY}"));
    let data = machine.home.path().join("data");
    // The same file with the same time is the same upload, so each start hears its event again.
    let start = async || {
        let server = serve(
            machine
                .moratus("serve")
                .arg(&key)
                .env("MORATUS_LEASE_SECONDS", "5"),
        )
        .await;
        let staged = data.join("staged");
        fs::write(
            &staged,
            String::from_iter((1..=items).map(|n| format!("Item {n}\n"))),
        )
        .unwrap();
        File::options()
            .write(true)
            .open(&staged)
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
        fs::rename(staged, data.join("inbox/list.txt")).unwrap();
        eventually("the file is taken", async || {
            !data.join("inbox/list.txt").exists()
        })
        .await;
        (Client::new(server.base.clone(), KEY), server)
    };
    let (mut client, mut server) = start().await;
    let batch = client.get("/v1/batches").await.json["items"][0].take();
    for kill in 1..=kills {
        let mark = items * kill / (kills + 3);
        eventually("the batch advances", async || {
            tokio::time::sleep(Duration::from_millis(fastrand::u64(100..400))).await;
            counts(&client.batch_now(&batch).await)[1] >= mark
        })
        .await;
        server.child.kill().await.unwrap();
        (client, server) = start().await;
    }
    let batch = client.ended(&batch).await;
    assert_eq!(
        (text(&batch["status"]), counts(&batch)),
        ("completed", [items, items, 0, 0])
    );
    assert_eq!(
        list(&client.get("/v1/batches").await.json["items"]).len(),
        1
    );
    let lines = fs::read_to_string(data.join(format!(
        "outbox/me/list.{}/results.jsonl",
        text(&batch["id"])
    )));
    let lines = Value::from_iter(
        lines
            .unwrap()
            .lines()
            .map(|line| line.parse::<Value>().unwrap()),
    );
    assert_eq!(
        each(&lines, "text"),
        Value::from_iter((1..=items).map(|n| format!("On Item {n}")))
    );
    assert_eq!(lines, client.items(&batch).await);
    let spent = &client.get("/v1/me").await.json["usage"]["input_tokens"];
    assert!(*spent == batch["usage"]["input_tokens"] && spent.as_u64() >= Some(items * 100));
}

#[tokio::test]
async fn batch_takes_fields_a_limit_and_a_rerun() {
    let (mut machine, week) = (
        Machine::new(companies::script).await,
        Arc::new(AtomicU32::new(1)),
    );
    machine.web = MockWeb::start(companies::site(week.clone())).await;
    fs::write(
        machine.home.path().join("a.csv"),
        "Üye listesi;\nNo;Not\n11;a\n5;b\n",
    )
    .unwrap();
    let run = async |arguments: &[&str]| {
        let output = machine
            .moratus("batch")
            .args(arguments)
            .output()
            .await
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let fields = [
        "--field=Head office",
        "--field=employees:number:All: worldwide",
        "--field=listed:boolean",
    ];
    let first = run(&[
        &fields[..],
        &[
            "a.csv",
            "--template=Company {No}",
            "--limit=1",
            "--encoding=utf-8",
        ],
    ]
    .concat())
    .await;
    assert!(
        first.contains("All 2 rows would take about 720 tokens.") && first.contains("Üye listesi"),
        "{first}"
    );
    week.store(2, Ordering::SeqCst);
    let second = run(&["--rerun", first.lines().next().unwrap(), "a.csv"]).await;
    assert!(second.contains("Values that changed: 1"), "{second}");
    let anew = run(&["--rerun", first.lines().next().unwrap(), "--no-compare"]).await;
    assert!(
        anew.contains("completed") && !anew.contains("Values that changed"),
        "{anew}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_inbox_takes_only_a_whole_file_whatever_its_name() {
    let machine = Machine::new(echo).await;
    let server = serve(machine.moratus("serve").arg(format!("--key=me={KEY}"))).await;
    let (client, data, name) = (
        Client::new(server.base.clone(), KEY),
        machine.home.path().join("data"),
        "n".repeat(150),
    );
    let [closed, open] = [&name, "open"].map(|it| data.join(format!("inbox/{it}.txt")));
    let mut open = File::create(open).unwrap();
    open.write_all(b"Item 1\n").unwrap();
    fs::write(&closed, "Item 1\n").unwrap();
    tokio::time::sleep(Duration::from_secs(4)).await;
    File::options()
        .append(true)
        .open(closed)
        .unwrap()
        .write_all(b"Item 2\n")
        .unwrap();
    eventually("it is answered", async || {
        data.join(format!("outbox/me/{name}.txt.started.json"))
            .exists()
    })
    .await;
    if cfg!(target_os = "linux") {
        open.write_all(b"Item 2\n").unwrap();
        drop(open);
        eventually("the other is too", async || {
            data.join("outbox/me/open.txt.started.json").exists()
        })
        .await;
        for batch in list(&client.get("/v1/batches").await.json["items"]) {
            let batch = client.ended(batch).await;
            assert_eq!(
                (counts(&batch), &batch["warnings"]),
                ([2, 2, 0, 0], &json!([]))
            );
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn three_weeks_report_exactly_the_real_changes_through_an_outage_and_a_kill() {
    let count = if is_full() { 200 } else { 50 };
    let (mut machine, week) = (
        Machine::new(companies::script).await,
        Arc::new(AtomicU32::new(1)),
    );
    machine.web = MockWeb::start(companies::site(week.clone())).await;
    let start = async || {
        let mut command = machine.moratus("serve");
        let server = serve(
            command
                .arg(format!("--key=me={KEY}"))
                .env("MORATUS_LEASE_SECONDS", "5"),
        )
        .await;
        (Client::new(server.base.clone(), KEY), server)
    };
    let (mut client, mut server) = start().await;
    let items = Value::from_iter((1..=count).map(|n| json!({"input": format!("Company {n}")})));
    let mut batch = client
        .batch(json!({"items": items, "fields": companies::fields()}))
        .await;
    let values = |company, week| {
        let (city, employees, is_listed) = companies::facts(company, week);
        [json!(city), json!(employees), json!(is_listed)]
    };
    let mut known = Vec::from_iter((1..=count).map(|company| values(company, 1)));
    for now in [2, 3] {
        week.store(now, Ordering::SeqCst);
        batch = client
            .post(&route(&batch, "/rerun"), json!({}))
            .await
            .expect(202);
        if now == 3 {
            eventually("some have ended", async || {
                counts(&client.batch_now(&batch).await)[1] > 12
            })
            .await;
            server.child.kill().await.unwrap();
            (client, server) = start().await;
        }
        batch = client.ended(&batch).await;
        let (rows, mut total) = (client.rows(&batch).await, 0);
        for ((company, known), row) in (1..).zip(&mut known).zip(list(&rows)) {
            let (is_down, mut expected) = (companies::is_down(company, now), Vec::new());
            let paths = ["/Head office", "/employees", "/listed"];
            for ((path, before), after) in paths.into_iter().zip(known).zip(values(company, now)) {
                if !is_down && !after.is_null() && after != "İZMİR" && after != *before {
                    expected.push(json!({"path": path, "before": before, "after": after}));
                    *before = after;
                }
            }
            total += expected.len();
            assert_eq!(
                (&row["changes"], row["status"] == "failed"),
                (&json!(expected), is_down),
                "{row}"
            );
        }
        assert!(
            batch["changes"] == total && total > 10 && list(&rows).len() == count as usize,
            "{batch}"
        );
    }
}
