//! Joins the chat page's modules into one script, and its styles into one sheet. Each file that a
//! browser asks for is an invocation, and a new account may run only ten at once.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use regex_lite::Regex;

const STYLES: [&str; 11] = [
    "base",
    "layout",
    "notices",
    "turn",
    "files",
    "attachments",
    "figures",
    "markdown",
    "charts",
    "apps",
    "batches",
];
/// The only forms that the page uses. Any other is left in, where it is a syntax error.
const IMPORT: &str = r#"(?m)^import (\w+|\{[\w\s,]+\}) from "(.+)";$"#;
const EXPORT: &str = r"(?m)^export ((?:async function|function|const|class) (\w+))";
const DEFAULT_EXPORT: &str = r"(?m)^export \{ (\w+) as default \};$";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=page");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let styles = STYLES.map(|name| fs::read_to_string(format!("page/css/{name}.css")));
    let styles: std::io::Result<String> = styles.into_iter().collect();
    // A browser hashes the sheet for the page's policy with plain line ends.
    fs::write(out.join("app.css"), styles?.replace("\r\n", "\n"))?;
    let mut bundle = Bundle::default();
    bundle.add(Path::new("page/js/app.js"), &[])?;
    Ok(fs::write(out.join("app.js"), bundle.script)?)
}

#[derive(Default)]
struct Bundle {
    modules: Vec<PathBuf>,
    script: String,
}

impl Bundle {
    /// Adds a module after those that it imports, and gives the variable that holds its exports.
    fn add(&mut self, path: &Path, importers: &[PathBuf]) -> Result<String> {
        let path = path.canonicalize()?;
        if let Some(number) = self.modules.iter().position(|added| *added == path) {
            return Ok(format!("$module{number}"));
        }
        if importers.contains(&path) {
            return Err(format!("{} imports itself", path.display()).into());
        }
        let source = fs::read_to_string(&path)?.replace("\r\n", "\n");
        let [import, export, default] = [IMPORT, EXPORT, DEFAULT_EXPORT].map(Regex::new);
        let (import, export, default) = (import?, export?, default?);
        let mut imports = String::new();
        for found in import.captures_iter(&source) {
            let chain = [importers, std::slice::from_ref(&path)].concat();
            let module = self.add(&path.with_file_name(&found[2]), &chain)?;
            imports += &match &found[1] {
                names if names.starts_with('{') => format!("const {names} = {module};\n"),
                name => format!("const {name} = {module}.default;\n"),
            };
        }
        let named = export.captures_iter(&source).map(|it| it[2].to_owned());
        let unnamed = default
            .captures(&source)
            .map(|it| format!("default: {}", &it[1]));
        let exports = Vec::from_iter(named.chain(unnamed)).join(", ");
        let body = import.replace_all(&source, "");
        let body = export.replace_all(&body, "$1");
        let body = default.replace_all(&body, "");
        let module = format!("$module{}", self.modules.len());
        self.script += &format!(
            "const {module} = await (async () => {{\n{imports}{body}\nreturn {{ {exports} }};\n}})();\n"
        );
        self.modules.push(path);
        Ok(module)
    }
}
