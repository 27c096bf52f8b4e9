//! A sum by group over a long table, beside pandas reading the same file.

use std::process::Command;
use std::time::{Duration, Instant};

use moratus_tests::client::list;
use moratus_tests::measure::children_peak;
use moratus_tests::world::setup;
use rust_xlsxwriter::Workbook;
use serde_json::json;

use super::percentile;

const HEADER: [&str; 8] = [
    "Order", "Date", "Region", "Customer", "Product", "Units", "Price", "Amount",
];

fn rows(count: u32) -> impl Iterator<Item = ([String; 5], [f64; 3])> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(move |order| {
        let (units, cents) = (random.u32(1..50), random.u32(100..90_000));
        let texts = [
            format!("A-{order}"),
            format!("2024-{:02}-{:02}", random.u8(1..13), random.u8(1..29)),
            format!("Region {}", random.u8(..12)),
            format!("Customer {}", random.u32(..5000)),
            format!("Product {}", random.u32(..300)),
        ];
        (
            texts,
            [
                units.into(),
                f64::from(cents) / 100.0,
                f64::from(units * cents) / 100.0,
            ],
        )
    })
}

fn csv(count: u32) -> Vec<u8> {
    let lines = rows(count).map(|(texts, [units, price, amount])| {
        format!("{},{units},{price},{amount}\n", texts.join(","))
    });
    (HEADER.join(",") + "\n" + &String::from_iter(lines)).into()
}

fn xlsx(count: u32) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().write_row(0, 0, HEADER).unwrap();
    for (row, (texts, numbers)) in (1..).zip(rows(count)) {
        sheet
            .write_row(row, 0, texts)
            .unwrap()
            .write_row(row, 5, numbers)
            .unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

/// With the peak memory of the child process that did the work.
async fn measured<T>(work: impl Future<Output = T>) -> (T, Duration, f64) {
    let (started, mut peak) = (Instant::now(), 0.0_f64);
    let watching = async {
        loop {
            peak = peak.max(children_peak());
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    let result = tokio::select! { result = work => result, () = watching => unreachable!() };
    (result, started.elapsed(), peak)
}

fn pandas(name: &str, bytes: &[u8]) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/checks/time_pandas.py");
    let printed = Command::new("python3")
        .arg(script)
        .arg(folder.path().join(name))
        .output()
        .unwrap();
    String::from_utf8_lossy(&printed.stdout)
        .trim()
        .parse()
        .expect("pandas failed")
}

#[tokio::main]
pub async fn run() {
    let mut setup = setup();
    setup.untapped = true;
    let world = setup.start_without_script().await;
    let files = [
        ("a.csv", 100_000),
        ("a.csv", 200_000),
        ("a.csv", 400_000),
        ("a.csv", 700_000),
        ("a.xlsx", 100_000),
        ("a.xlsx", 200_000),
    ];
    for (name, count) in files {
        let bytes = if name == "a.csv" {
            csv(count)
        } else {
            xlsx(count)
        };
        let file = world.large_file(name, &bytes).await;
        let (run, reading, to_read) =
            measured(world.call("read_file", json!({"file_id": file["id"]}))).await;
        let (mut times, mut to_sum) = (Vec::new(), 0.0);
        for _ in 0..5 {
            let sql = json!({"source": 1, "sql": "SELECT Region, sum(Amount) FROM t1 GROUP BY 1"});
            let call = json!({"conversation_id": run["conversation_id"], "tool_call": {"name": "query_table", "arguments": sql}});
            let querying = async {
                world
                    .until(&world.start(call).await, |run| {
                        run["finished_at"].is_string()
                    })
                    .await
            };
            let (query, time, peak) = measured(querying).await;
            let result = world.last_result(&query).await;
            let total: f64 = list(&result["rows"])
                .iter()
                .flat_map(|row| row[1].as_f64())
                .sum();
            assert!(
                (total - rows(count).map(|it| it.1[2]).sum::<f64>()).abs() < 0.5,
                "{result}"
            );
            times.push(time);
            to_sum = peak.max(to_sum);
        }
        let (summing, theirs) = (percentile(&mut times, 50), pandas(name, &bytes));
        println!(
            "{name}, {count} rows, {:.0} MB: pandas reads it in {theirs:.2} s; the sum takes {summing:.0?} ({:.2} of that) and {to_sum:.0} MB; attaching takes {reading:.1?} ({:.2}) and {to_read:.0} MB",
            bytes.len() as f64 / 1e6,
            summing.as_secs_f64() / theirs,
            reading.as_secs_f64() / theirs,
        );
    }
}
