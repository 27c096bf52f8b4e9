//! Prints each code as the API would give it to a Turkish user, as an error and as a warning.

use moratus_core::locale::Locale;
use moratus_core::output::Warning;
use moratus_core::problem::{Detail, Problem};
use serde_json::json;

const MESSAGE: &str = "This is for the model. Check MORATUS_MODEL.";

pub fn print(codes: impl Iterator<Item = String>) {
    let (mut errors, mut warnings) = (Vec::new(), Vec::new());
    for name in codes {
        if let Ok(code) = serde_json::from_value(json!(name)) {
            let problem =
                Problem::new(code, MESSAGE).with_details(vec![Detail::new("/the", MESSAGE)]);
            errors.push(problem.for_user(Locale::Tr));
        }
        let warning = Warning::new(&name, MESSAGE).for_user(Locale::Tr);
        warnings.extend((!warning.user_message.is_empty()).then_some(warning));
    }
    println!("{}", json!({"errors": errors, "warnings": warnings}));
}
