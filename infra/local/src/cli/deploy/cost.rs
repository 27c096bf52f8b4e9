//! The most that a day can cost, in the units that the operator's prices are in.

use anyhow::Result;
use moratus_store::{DAY, DailyCaps, JobCaps, Settings};
use moratus_tools::ENGINES;

use super::Plan;

/// API Gateway's list price for a million requests, in us-east-1.
const GATEWAY_DOLLARS: f64 = 3.5;

pub fn of_a_day(settings: &Settings, plan: &Plan) -> Result<String> {
    let millions = |count: u64| count as f64 / 1e6;
    let tokens = millions(DailyCaps::from_settings(settings)?.total_tokens);
    let mut lines = vec![
        "A day can cost at most:".to_owned(),
        format!(
            "  {tokens} million tokens (TotalTokensPerDay) and the replies under way, or ${tokens:.2} for each dollar that a million cost"
        ),
    ];
    for engine in ENGINES
        .iter()
        .filter(|it| settings.text(it.setting).is_some())
    {
        let jobs = JobCaps::from_settings(settings, engine)?.total;
        lines.push(format!("  {jobs} {} jobs", engine.tool.queue));
    }
    let requests = millions(plan.value("RequestsPerSecond").parse::<u64>()? * DAY.as_secs());
    lines.push(format!(
        "  {requests:.1} million requests (RequestsPerSecond), or about ${:.0} at the gateway",
        requests * GATEWAY_DOLLARS
    ));
    lines.push("Searches, and the time of Lambda and DynamoDB, come on top.".to_owned());
    Ok(lines.join("\n"))
}
