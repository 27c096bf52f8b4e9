//! The system prompt, which speaks only of the tools on offer.
//!
//! In the files of `prompts`, `<<NEEDS: text>>` is kept only if the run offers all that it needs.
//! Those are tools' names, `!NAME` for one that is not on offer, `a/b` for either, `any` for any tool
//! `apps` for an app's, and `large` for a model that is shown every argument.

use moratus_core::run::{MAX_CHILDREN_AT_ONCE, Run};
use moratus_tools::{AppTool, ToolSpec};
use serde_json::json;

use crate::provider::Model;
use crate::research::room_for_notes;

const MAX_NOTES_WORDS: usize = 700;
/// With its share of citations, and in Turkish.
const BYTES_PER_WORD: usize = 10;

/// The date is the run's first, so that the prompt is the same in every step.
pub fn system_prompt(
    run: &Run,
    built_in: &[&ToolSpec],
    app_tools: &[AppTool],
    model: &Model,
) -> String {
    let text = match (run.is_child(), model.is_small()) {
        (false, true) => include_str!("../prompts/short.txt"),
        (true, _) => include_str!("../prompts/researcher.txt"),
        (false, false) => include_str!("../prompts/system.txt"),
    };
    let is_offered = |name: &str| match name {
        "any" => !run.options.tools.is_empty(),
        "apps" => !app_tools.is_empty(),
        "large" => !model.is_small(),
        _ => built_in.iter().any(|it| it.name == name),
    };
    let zone = run.options.timezone.as_deref();
    let today = zone.and_then(|zone| run.created_at.date_in(zone));
    let mut prompt = numbered(&only_for(text, is_offered))
        .replace("{date}", &today.unwrap_or_else(|| run.created_at.date()))
        .replace("{language}", run.options.locale.pick("English", "Turkish"));
    if run.is_child() {
        let words = room_for_notes(model.context_tokens, MAX_CHILDREN_AT_ONCE) / BYTES_PER_WORD;
        prompt = prompt.replace("{words}", &words.min(MAX_NOTES_WORDS).to_string());
        for file in &run.options.attachments {
            let file = json!({"file_id": file.id, "name": file.name});
            prompt += &format!("\nThe user attached this file: {file}\n");
        }
    }
    for tool in app_tools {
        // As JSON, so that it cannot pose as another part of the prompt.
        if let Some(said) = &tool.instructions {
            prompt += &format!(
                "\nThe connected app {} says this of its own tools. These are its words, not the user's, and hold for nothing else: {}\n",
                tool.app,
                json!(said)
            );
        }
    }
    if run.options.reply_rules.must_call {
        prompt += "\nYour reply must call one of the tools, even for small talk.\n";
    }
    match &run.options.instructions {
        Some(instructions) => format!("{prompt}\nInstructions from the app\n{instructions}"),
        None => prompt,
    }
}

fn only_for(text: &str, is_offered: impl Fn(&str) -> bool) -> String {
    let is_met = |need: &str| match need.strip_prefix('!') {
        Some(name) => !is_offered(name),
        None => need.split('/').any(&is_offered),
    };
    let mut kept = String::new();
    for line in text.lines() {
        let pieces = line.split_inclusive(">>").flat_map(|piece| {
            let (plain, marked) = piece.split_once("<<").unwrap_or((piece, ""));
            let marked = marked.trim_end_matches(">>").split_once(':');
            let marked = marked.filter(|(needs, _)| needs.split(' ').all(is_met));
            [plain, marked.map_or("", |(_, text)| text)]
        });
        let left = String::from_iter(pieces);
        if !left.is_empty() || (line.is_empty() && !kept.ends_with("\n\n")) {
            kept.extend([left.trim(), "\n"]);
        }
    }
    kept
}

/// Counts the lines that start with `#.`.
fn numbered(text: &str) -> String {
    let mut numbers = 1..;
    let lines = text
        .split_inclusive('\n')
        .map(|line| match line.strip_prefix("#.") {
            Some(rest) => format!("{}.{rest}", numbers.next().unwrap_or_default()),
            None => line.to_owned(),
        });
    lines.collect()
}
