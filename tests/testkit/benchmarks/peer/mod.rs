//! Our loop beside LangGraph's, on the same embedded services, model and search service.

mod lambda;
mod langgraph;
mod mocks;
mod ours;

use std::time::{Duration, Instant};

use async_trait::async_trait;
use moratus_tests::charges::{Charges, Meter};

use crate::benchmarks::percentile;
use langgraph::LangGraph;
use mocks::Mocks;
use ours::Ours;

const SHORT: usize = 10;
const LONG: usize = 100;
const ROUNDS: usize = 7;

#[async_trait(?Send)]
trait Agent {
    /// Returns when the run has ended. The mocks decide how many steps it has.
    async fn run(&mut self, mocks: &Mocks);

    /// Ends its processes, so that the next run starts new ones.
    async fn stop(&mut self);

    /// When the process that asks the model was started, and its id.
    async fn process(&self) -> (Instant, u32);
}

#[derive(Default)]
struct Samples {
    start: Vec<Duration>,
    /// Each of the rest is for the short run and then the long one.
    step: [Vec<Duration>; 2],
    megabytes: [f64; 2],
    charges: [Charges; 2],
}

#[tokio::main]
pub async fn run() {
    let mocks = Mocks::start().await;
    let mut samples: [Samples; 3] = Default::default();
    let mut agents = contenders(&mocks, None).await;
    // In turns, so that a slow moment of the machine falls on all alike.
    for _ in 0..ROUNDS {
        for (agent, samples) in agents.iter_mut().zip(&mut samples) {
            time(&mut **agent, &mocks, samples).await;
        }
    }
    drop(agents);

    let meter = Meter::start().await;
    let mut agents = contenders(&mocks, Some(&meter)).await;
    for (agent, samples) in agents.iter_mut().zip(&mut samples) {
        // Not counted, since the first sweep runs beside it.
        requests_of(&mut **agent, &mocks, SHORT).await;
        for (steps, charges) in [SHORT, LONG].into_iter().zip(&mut samples.charges) {
            meter.take();
            requests_of(&mut **agent, &mocks, steps).await;
            *charges = meter.take();
        }
    }
    let ours = samples[0].charges;
    print(samples);
    print_step(ours);
}

async fn contenders(mocks: &Mocks, meter: Option<&Meter>) -> [Box<dyn Agent>; 3] {
    let ours = Ours::start(mocks, meter.cloned()).await;
    let aws = ours.aws();
    langgraph::create_table(&aws).await;
    [
        Box::new(ours),
        Box::new(LangGraph::new(&aws, mocks, "whole").await),
        Box::new(LangGraph::new(&aws, mocks, "delta").await),
    ]
}

/// A cold run, then a short and a long one in the same processes.
async fn time(agent: &mut dyn Agent, mocks: &Mocks, samples: &mut Samples) {
    let first_request = requests_of(agent, mocks, SHORT).await[0];
    let (started, process) = agent.process().await;
    samples.start.push(first_request - started);
    for (index, steps) in [SHORT, LONG].into_iter().enumerate() {
        let requests = requests_of(agent, mocks, steps).await;
        samples.step[index].push((requests[steps] - requests[0]) / steps as u32);
        let peak = moratus_tests::measure::peak_megabytes(&process.to_string());
        samples.megabytes[index] = samples.megabytes[index].max(peak);
    }
    agent.stop().await;
}

/// When the model was asked, in a run of this many tool steps.
async fn requests_of(agent: &mut dyn Agent, mocks: &Mocks, steps: usize) -> Vec<Instant> {
    mocks.plan(steps);
    agent.run(mocks).await;
    mocks.checked_requests()
}

fn print(samples: [Samples; 3]) {
    let millis = |times: &mut Vec<Duration>| percentile(times, 50).as_secs_f64() * 1000.0;
    let [ours, whole, delta] = samples.map(|mut samples| {
        [
            millis(&mut samples.start),
            samples.megabytes[0],
            samples.megabytes[1],
            millis(&mut samples.step[0]),
            millis(&mut samples.step[1]),
            samples.charges[0].write_units / SHORT as f64,
            samples.charges[1].write_units / LONG as f64,
        ]
    });
    let rows = [
        ("Process start to first model request, ms", Some(100.0)),
        ("Peak memory after 10 steps, MB", Some(5.0)),
        ("Peak memory after 100 steps, MB", Some(5.0)),
        ("Time a tool step, 10 steps, ms", Some(2.5)),
        ("Time a tool step, 100 steps, ms", None),
        ("Write units a tool step, 10 steps", None),
        ("Write units a tool step, 100 steps", None),
    ];
    println!("| | Ours | LangGraph | Times ours | With delta checkpoints | Times ours | Target |");
    println!("|---|---|---|---|---|---|---|");
    for (row, (what, target)) in rows.into_iter().enumerate() {
        let beside = |theirs: f64| {
            let ratio = theirs / ours[row];
            let is_met = target.is_none_or(|target| ratio >= target);
            format!("{theirs:.1} | {ratio:.1}{}", verdict(is_met))
        };
        println!(
            "| {what} | {:.1} | {} | {} | {} |",
            ours[row],
            beside(whole[row]),
            beside(delta[row]),
            target.map(|target| target.to_string()).unwrap_or_default()
        );
    }
    for (what, ratio, most) in [
        ("time", ours[4] / ours[3], 2.0),
        ("write units", ours[6] / ours[5], 1.0),
    ] {
        println!(
            "Our {what} a step at 100 steps, to that at 10: {ratio:.2}, of at most {most}{}",
            verdict(ratio <= most)
        );
    }
}

/// What one more tool step adds, so that a run's start and end are left out.
fn print_step([short, long]: [Charges; 2]) {
    let each = |count: fn(&Charges) -> f64| (count(&long) - count(&short)) / (LONG - SHORT) as f64;
    let requests =
        each(|it| it.table_requests + it.queue_requests + it.bucket_reads + it.bucket_writes);
    println!(
        "\n| A tool step | Without the spending counters | The counters | Target |\n|---|---|---|---|"
    );
    for (what, all, counters, most) in [
        (
            "AWS requests",
            requests,
            each(|it| it.counter_requests),
            17.0,
        ),
        (
            "Write units",
            each(|it| it.write_units),
            each(|it| it.counter_write_units),
            7.0,
        ),
    ] {
        let own = all - counters;
        println!(
            "| {what} | {own:.1}{} | {counters:.1} | {most} |",
            verdict(own <= most)
        );
    }
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "" } else { ": **missed**" }
}
