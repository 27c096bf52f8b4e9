//! Sizes the ceilings to the account's limit on invocations at once.

use anyhow::{Result, ensure};

use super::Plan;
use crate::account::Pairs;

const RESERVED: [&str; 3] = ["ApiConcurrency", "OpenaiConcurrency", "StreamConcurrency"];
const WORKERS: [&str; 3] = ["TurnConcurrency", "ToolConcurrency", "MediaConcurrency"];
/// What the template's defaults are made for.
const USUAL_LIMIT: u64 = 1000;
/// Lambda lets nobody reserve these.
const NEVER_RESERVED: u64 = 100;
/// The least that an SQS event source takes.
const MIN_WORKERS: u64 = 2;
const QUOTA: &str = "Lambda's \"Concurrent executions\" in Service Quotas";

pub fn fit(unreserved: u64, plan: &mut Plan) -> Result<()> {
    let available = unreserved + reserved(&plan.kept);
    let room = available.saturating_sub(NEVER_RESERVED);
    let share = |default: u64| default * available / USUAL_LIMIT;
    let mut sized = Pairs::new();
    for name in RESERVED.into_iter().chain(WORKERS) {
        if available < USUAL_LIMIT && !plan.is_chosen(name) {
            let share = share(number(&plan.defaults, name));
            sized.insert(name.to_owned(), share.max(MIN_WORKERS).to_string());
        }
    }
    let mut whole = plan.all();
    whole.extend(sized.clone());
    if reserved(&whole) > room {
        // With no reservation they share the account's limit.
        for name in RESERVED.into_iter().filter(|name| !plan.is_chosen(name)) {
            sized.insert(name.to_owned(), "0".to_owned());
        }
    }
    plan.given.extend(sized.clone());
    let wanted = reserved(&plan.all());
    ensure!(
        wanted <= room,
        "ApiConcurrency, OpenaiConcurrency and StreamConcurrency reserve {wanted} invocations, and the account can spare {room}: lower them, or raise {QUOTA}"
    );
    if !sized.is_empty() {
        let pairs = Vec::from_iter(sized.iter().map(|(name, value)| format!("{name}={value}")));
        eprintln!(
            "The account has room for {available} invocations at once, so this uses {}. For more, raise {QUOTA}, and then these.",
            pairs.join(" ")
        );
    }
    Ok(())
}

fn reserved(parameters: &Pairs) -> u64 {
    RESERVED.iter().map(|name| number(parameters, name)).sum()
}

fn number(parameters: &Pairs, name: &str) -> u64 {
    parameters
        .get(name)
        .and_then(|value| value.parse().ok())
        .unwrap_or(0)
}
