//! What AWS would charge, from counted requests, timed invocations and `template.yaml`.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use moratus::wiring;
use moratus_store::clock;
use moratus_tests::charges::{Charges, Meter};
use moratus_tests::client::{list, path, rows};
use moratus_tests::demo;
use moratus_tests::model::{Asked, Say};
use moratus_tests::template::{TEMPLATE, all_of, events, function};
use moratus_tests::world::{World, setup};

// List prices in dollars: us-east-1, arm64, on demand, with no free tier.
const API_REQUEST: f64 = 3.50e-6;
const INVOCATION: f64 = 0.20e-6;
const GB_SECOND: f64 = 0.000_013_333_4;
const QUEUE_REQUEST: f64 = 0.40e-6;
const FAIR_QUEUE_REQUEST: f64 = 0.50e-6;
const READ_UNIT: f64 = 0.125e-6;
const WRITE_UNIT: f64 = 0.625e-6;
const BUCKET_READ: f64 = 0.40e-6;
const BUCKET_WRITE: f64 = 5.00e-6;
const LOG_KB: f64 = 0.50e-6;
/// With point-in-time recovery.
const TABLE_KB_MONTH: f64 = 0.45e-6;
const ALARM_MONTH: f64 = 0.10;
const DASHBOARD_MONTH: f64 = 3.00;
const SECRET_MONTH: f64 = 0.40;

const LOG_KB_AN_INVOCATION: f64 = 2.0;
const MINUTES_A_MONTH: f64 = 30.0 * 24.0 * 60.0;
/// Lambda keeps five long polls of 20 seconds open on an idle queue.
const POLLS_A_MINUTE: f64 = 5.0 * 3.0;
const STEP_MILLIS: u64 = 5000;
/// As `docs/api.md` advises.
const PHONE_PAUSE: Duration = Duration::from_secs(1);
const ANSWER_WORDS: u64 = 100;

/// What is paid for, how much of it, and the price of one.
type Line = (&'static str, f64, f64);

#[tokio::main]
pub async fn run() {
    let (meter, invocations) = (Meter::start().await, Arc::<Mutex<Vec<f64>>>::default());
    let (mut setup, noted) = (setup(), invocations.clone());
    (setup.untapped, setup.meter) = (true, Some(meter.clone()));
    setup.functions.time_with(Arc::new(move |name, time| {
        noted.lock().unwrap().push(gb_seconds(name, time));
    }));
    let world = setup.start(paced).await;
    // A deployment sweeps as it starts, which must not be counted as well.
    tokio::time::sleep(Duration::from_secs(3)).await;

    let started = Instant::now();
    meter.take();
    world.sweep().sweep(clock::now()).await.unwrap();
    let idle = idle_month(meter.take(), started.elapsed());

    for pause in [Duration::ZERO, PHONE_PAUSE] {
        invocations.lock().unwrap().clear();
        let polls = followed_demo(&world, pause).await;
        let demo = demo_lines(polls, meter.take(), &invocations.lock().unwrap());
        let dollars = print(&format!("One demo, with {pause:?} between polls"), &demo, 6);
        println!("A million: ${:.0}, of at most $400\n", dollars * 1e6);
    }
    print("An idle month, of at most $7", &idle, 2);
}

fn demo_lines(
    (requests, waited): (f64, Duration),
    charges: Charges,
    invocations: &[f64],
) -> Vec<Line> {
    let count = requests + invocations.len() as f64;
    let mut demo = vec![
        ("API Gateway requests", requests, API_REQUEST),
        ("Invocations", count, INVOCATION),
        (
            "GB-seconds of `api`, in long polls",
            gb_seconds("api", waited),
            GB_SECOND,
        ),
        (
            "GB-seconds of the workers",
            invocations.iter().sum(),
            GB_SECOND,
        ),
        ("KB of logs, assumed", count * LOG_KB_AN_INVOCATION, LOG_KB),
        // A write unit is at most 1 KB.
        (
            "KB in the table for a month, at most",
            charges.write_units,
            TABLE_KB_MONTH,
        ),
    ];
    demo.extend(of_services(charges, 1.0));
    demo
}

/// Each step takes as long as a hosted model's might, and the last streams a real answer's length.
fn paced(asked: &Asked) -> Say {
    let said = demo::script(asked);
    match asked.step() {
        ..3 => said.pause(STEP_MILLIS),
        _ => (0..ANSWER_WORDS).fold(said, |said, _| {
            said.text("söz ").pause(STEP_MILLIS / ANSWER_WORDS)
        }),
    }
}

/// Starts it, long-polls its events and downloads the file. Gives the number of API requests, and their time.
async fn followed_demo(world: &World, pause: Duration) -> (f64, Duration) {
    let (started, mut polls, mut cursor) = (Instant::now(), 0, 0);
    let run = world.start(demo::request()).await;
    loop {
        let poll = path(&run, &format!("/events?after={cursor}&wait=25&join=true"));
        let news = world.get(&poll).await.expect(200);
        (polls, cursor) = (polls + 1, news["cursor"].as_u64().unwrap());
        if news["done"] == true {
            break;
        }
        tokio::time::sleep(pause).await;
    }
    let run = world.get(&path(&run, "")).await.expect(200);
    assert_eq!(rows(&run), demo::ROWS);
    let download = world.download(&list(&run["files"])[0]).await;
    assert_eq!(download.status(), 200);
    (
        f64::from(polls + 3),
        started.elapsed() - pause * (polls - 1),
    )
}

fn idle_month(sweep: Charges, sweep_time: Duration) -> Vec<Line> {
    let mappings = wiring::functions()
        .into_iter()
        .map(|one| events(one.name, "SQS").len());
    let polls = mappings.sum::<usize>() as f64 * POLLS_A_MINUTE * MINUTES_A_MONTH;
    let has_dashboard = TEMPLATE["Parameters"]["WithDashboard"]["Default"] == "true";
    let count = |kind| all_of(kind).count() as f64;
    let mut lines = vec![
        ("Lambda's polls of empty queues", polls, QUEUE_REQUEST),
        ("Invocations of `sweep`", MINUTES_A_MONTH, INVOCATION),
        (
            "GB-seconds of `sweep`",
            MINUTES_A_MONTH * gb_seconds("sweep", sweep_time),
            GB_SECOND,
        ),
        (
            "KB of logs, assumed",
            MINUTES_A_MONTH * LOG_KB_AN_INVOCATION,
            LOG_KB,
        ),
        ("Alarms", count("AWS::CloudWatch::Alarm"), ALARM_MONTH),
        ("Dashboards", f64::from(has_dashboard), DASHBOARD_MONTH),
        (
            "Secrets",
            count("AWS::SecretsManager::Secret"),
            SECRET_MONTH,
        ),
    ];
    lines.extend(of_services(sweep, MINUTES_A_MONTH));
    lines
}

fn of_services(charges: Charges, times: f64) -> [Line; 5] {
    [
        ("Read units", charges.read_units, READ_UNIT),
        ("Write units", charges.write_units, WRITE_UNIT),
        ("Queue requests", charges.queue_requests, FAIR_QUEUE_REQUEST),
        ("Bucket reads", charges.bucket_reads, BUCKET_READ),
        ("Bucket writes", charges.bucket_writes, BUCKET_WRITE),
    ]
    .map(|(what, count, price)| (what, count * times, price))
}

fn gb_seconds(name: &str, time: Duration) -> f64 {
    function(name)["MemorySize"].as_f64().unwrap() / 1024.0 * time.as_secs_f64()
}

fn print(title: &str, lines: &[Line], decimals: usize) -> f64 {
    println!("| {title} | Count | Dollars |\n|---|---|---|");
    for (what, count, price) in lines.iter().filter(|(_, count, _)| *count > 0.0) {
        println!("| {what} | {count:.1} | {:.decimals$} |", count * price);
    }
    let sum = lines.iter().map(|(_, count, price)| count * price).sum();
    println!("| In all | | {sum:.decimals$} |\n");
    sum
}
