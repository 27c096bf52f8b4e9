//! Keeps a small model to the order of research. Left alone, it writes from a search's snippets,
//! which hold no figures, forgets the request once it has read a page, and starts again once it
//! has written the document.

use serde_json::{Value, json};

use crate::action::Tool;

const READ: &str = "read_webpage";
/// Each page takes the model a good part of a minute.
const PAGES: usize = 2;
const AFTER_READING: &str = "Copy figures exactly, each followed by its source number like this: [^1]. Now do what I asked, and no more, in the language that I asked in:";
/// The tools that only a chat with a file needs. Each further one makes a small model choose worse.
const FOR_FILES: [&str; 3] = ["read_file", QUERY, "calculate"];
pub const QUERY: &str = "query_table";
const SHEETS: [&str; 6] = [".csv", ".tsv", ".xlsx", ".xls", ".xlsb", ".ods"];
const AFTER_QUERY: &str = "Give me these figures exactly, each followed by the source number of this result like this: [^SOURCE]. Answer in the language that I asked in:";
const AFTER_WRITING: &str = "I have the file and need no link. Tell me its main finding in two sentences, in the language that I asked in:";
const MAX_TABLES: usize = 3;
const MAX_COLUMNS: usize = 40;
const REPEATED_CHARS: usize = 300;

/// After a search that found something, the one call allowed is to read some of it. After a
/// document, it is the reply.
pub fn only_choice<'a>(
    last_result: &str,
    mut tools: impl Iterator<Item = &'a Tool>,
) -> Option<Tool> {
    let result: Value = last_result.parse().ok()?;
    if is_document(&result) {
        return Some(Tool::reply());
    }
    tools.find(|tool| tool.name == READ)?;
    let found = result["results"]
        .as_array()
        .filter(|hits| !hits.is_empty())?;
    let urls = Value::from_iter(found.iter().map(|hit| hit["url"].clone()));
    let count = PAGES.min(found.len());
    let list =
        json!({"type": "array", "items": {"enum": urls}, "minItems": count, "maxItems": count});
    Some(Tool::taking(READ, json!({"urls": list})))
}

/// A small model would put a file's private details into a search, and add up its rows by eye.
pub fn is_of_use(tool: &Tool, results: &[&str], is_about_files: bool) -> bool {
    let has_file = results.iter().any(|it| it.contains(r#""url":"file:"#));
    match &*tool.name {
        "web_search" | READ => !is_about_files,
        name => has_file || !FOR_FILES.contains(&name),
    }
}

/// The one shape of query that is allowed, and that comes first, if the question's attachments have a sheet.
pub fn sheet_query(results: &[&str]) -> Option<Tool> {
    let pages = results
        .iter()
        .filter_map(|it| Some(it.parse::<Value>().ok()?["pages"][0].take()));
    let is_sheet = |page: &Value| {
        page["tables"][0].is_object()
            && SHEETS.iter().any(|it| {
                page["title"]
                    .as_str()
                    .is_some_and(|name| name.to_lowercase().ends_with(it))
            })
    };
    let sheets = Vec::from_iter(pages.filter(is_sheet));
    let sources = Vec::from_iter(sheets.iter().map(|page| page["source"].clone()));
    let tables = sheets
        .iter()
        .filter_map(|page| page["tables"].as_array())
        .flatten();
    let queries = Vec::from_iter(tables.take(MAX_TABLES).map(query_pattern)).join("|");
    let sql = json!({"type": "string", "pattern": format!("^({queries})$")});
    (!sources.is_empty())
        .then(|| Tool::taking(QUERY, json!({"source": {"enum": sources}, "sql": sql})))
}

/// One aggregate of a table's own columns. Left free, the model makes up names and adds conditions without end.
fn query_pattern(table: &Value) -> String {
    let names = |kinds: &[&str]| {
        let columns = table["columns"]
            .as_array()
            .into_iter()
            .flatten()
            .take(MAX_COLUMNS);
        let names = columns
            .filter(|it| kinds.iter().any(|kind| it["type"] == *kind))
            .filter_map(|it| it["name"].as_str());
        let names = names
            .filter(|it| !it.contains(['[', '`']))
            .map(|it| format!("`{}`", regex_lite::escape(it)));
        format!(
            "({})",
            Vec::from_iter(names.chain(["NULL".to_owned()])).join("|")
        )
    };
    let (any, number) = (
        names(&["text", "number", "date", "boolean"]),
        names(&["number"]),
    );
    let test = format!("{any} (=|>=|<=) ('[^'\\n]{{1,40}}'|[0-9.]{{1,15}})");
    let name = table["name"].as_str().unwrap_or("t1");
    format!(
        "SELECT ({any}, )?(COUNT\\(\\*\\)|(SUM|AVG|MIN|MAX)\\({number}\\)) FROM {name}( WHERE {test}( AND {test})?)?( GROUP BY {any}( ORDER BY 2 DESC LIMIT 10)?)?"
    )
}

/// What follows a tool's result in the prompt. The request's own words keep the model to its language.
pub fn reminder(result: &str, request: &str) -> String {
    let result: Value = result.parse().unwrap_or_default();
    let advice = match (&result["error"], &result["pages"]) {
        // An attachment's question follows by itself.
        _ if result["pages"][0]["url"]
            .as_str()
            .is_some_and(|it| it.starts_with("file:")) =>
        {
            return String::new();
        }
        (Value::Null, Value::Array(_)) => AFTER_READING,
        _ if result["rows"].is_array() => {
            &AFTER_QUERY.replace("SOURCE", &result["source"].to_string())
        }
        _ if is_document(&result) => AFTER_WRITING,
        _ => return String::new(),
    };
    let request = String::from_iter(request.chars().take(REPEATED_CHARS));
    format!("\n{advice}\n{request}")
}

fn is_document(result: &Value) -> bool {
    let media_type = result["files"][0]["media_type"].as_str();
    media_type.is_some_and(|media_type| media_type.starts_with("application/"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::action::schema;

    #[test]
    fn a_document_forces_the_reply_and_an_image_does_not() {
        let after = |media_type| {
            let result = json!({"files": [{"media_type": media_type}]}).to_string();
            only_choice(&result, [].iter()).map(|tool| tool.name)
        };
        assert_eq!(after("application/pdf"), Some(Tool::reply().name));
        assert_eq!(after("image/png"), None);
    }

    #[test]
    fn a_query_can_name_only_the_sheet_s_own_columns() {
        let columns =
            json!([{"name": "Ülke", "type": "text"}, {"name": "Tutar ($)", "type": "number"}]);
        let read = json!({"pages": [{"source": 1, "title": "a.xlsx", "tables": [{"name": "t1", "columns": columns}]}]});
        let choice = schema(sheet_query(&[&read.to_string()]).iter());
        let pattern =
            choice["anyOf"][0]["properties"]["arguments"]["properties"]["sql"]["pattern"].as_str();
        let pattern = regex_lite::Regex::new(pattern.unwrap()).unwrap();
        assert!(pattern.is_match("SELECT SUM(`Tutar ($)`) FROM t1 WHERE `Ülke` = 'Almanya'"));
        assert!(!pattern.is_match("SELECT SUM(`Toplam`) FROM t1"));
    }

    #[test]
    fn only_a_search_with_results_forces_reading_and_only_if_that_is_on_offer() {
        let offered = [Tool::taking(READ, json!({}))];
        let found = r#"{"results": [{"url": "https://a.example/"}]}"#;
        let choice = schema(only_choice(found, offered.iter()).iter());
        let urls = &choice["anyOf"][0]["properties"]["arguments"]["properties"]["urls"];
        assert_eq!(urls["items"]["enum"], json!(["https://a.example/"]));
        assert!(only_choice(found, [Tool::reply()].iter()).is_none());
        for other in [r#"{"results": []}"#, r#"{"pages": []}"#, "cut sho"] {
            assert!(only_choice(other, offered.iter()).is_none());
        }
    }
}
