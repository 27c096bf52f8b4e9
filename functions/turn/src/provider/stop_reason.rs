//! Reads any provider's reason for stopping. Only a reason that is known to mean so makes a reply whole.

use moratus_core::decide::Failure;
use moratus_core::text::one_line;

use super::errors;

const WHOLE: [&str; 10] = [
    "stop",
    "end_turn",
    "stop_sequence",
    "tool_calls",
    "tool_call",
    "tool_use",
    "function_call",
    "eos",
    "eos_token",
    "complete",
];
const CUT_OFF: [&str; 4] = ["length", "max_tokens", "max_output_tokens", "model_length"];
/// Gemini's reasons come inside longer ones, such as `content_filter: RECITATION`.
const FILTERED: [&str; 9] = [
    "content_filter",
    "guardrail",
    "refusal",
    "safety",
    "recitation",
    "blocklist",
    "prohibited",
    "spii",
    "sensitive",
];
const MAX_REASON_CHARS: usize = 60;

/// Calls count whatever it says, since some servers say `stop` with them.
pub fn is_cut_off(stop_reason: Option<&str>) -> Result<bool, Failure> {
    let reason = stop_reason.ok_or_else(errors::broke_off)?.to_lowercase();
    match reason.as_str() {
        reason if WHOLE.contains(&reason) => Ok(false),
        reason if CUT_OFF.contains(&reason) => Ok(true),
        "model_context_window_exceeded" => Err(errors::overflow()),
        "insufficient_system_resource" => {
            Err(errors::outage("The model server ran short of resources."))
        }
        reason => {
            let said = one_line(reason, MAX_REASON_CHARS);
            Err(match is_filter(reason) {
                true => errors::filtered(&said),
                false => errors::malformed(&format!("it stopped for the reason `{said}`")),
            })
        }
    }
}

/// For a reason that a router passes on beside its own, and may have turned into `stop`.
pub fn is_failure(native_reason: &str) -> bool {
    let reason = native_reason.to_lowercase();
    is_filter(&reason) || reason.contains("malformed")
}

fn is_filter(reason: &str) -> bool {
    FILTERED.iter().any(|sign| reason.contains(sign))
}
