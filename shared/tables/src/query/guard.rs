//! Lets a statement read the source's tables, and do nothing else.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, Result};

const MAX_VALUE_BYTES: i32 = 16 << 20;
/// The starts of the names of functions that reach outside the query, or give another answer each time.
const IMPURE: [&str; 5] = ["load_extension", "fts", "rtree", "random", "sqlite_"];
const INTERNAL: [&str; 4] = ["sqlite_", "pragma_", "dbstat", "fts"];
/// They can spell out any number from the small ones that a query may use freely.
const SPELLING: [&str; 4] = ["char", "unhex", "unicode", "json"];

/// What a statement was seen to use.
#[derive(Default)]
pub struct Used {
    pub columns: BTreeSet<(String, String)>,
    /// The numbers of the tables.
    pub tables: BTreeSet<usize>,
    /// It can make values that no table has, with no constant to show for them.
    pub can_invent: bool,
}

pub fn watch(database: &Connection) -> Result<Arc<Mutex<Used>>> {
    database.execute_batch("PRAGMA query_only = ON")?;
    database.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    database.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
    // Otherwise a misspelt column in quotes is a string, whose sum is zero.
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    let used = Arc::<Mutex<Used>>::default();
    let seen = used.clone();
    database.authorizer(Some(move |asked: AuthContext| {
        match seen.lock().is_ok_and(|mut used| used.allows(asked.action)) {
            true => Authorization::Allow,
            false => Authorization::Deny,
        }
    }));
    Ok(used)
}

impl Used {
    fn allows(&mut self, action: AuthAction) -> bool {
        let is_among = |name: &str, starts: &[&str]| {
            starts
                .iter()
                .any(|it| name.to_ascii_lowercase().starts_with(it))
        };
        match action {
            AuthAction::Select => true,
            AuthAction::Recursive => {
                self.can_invent = true;
                true
            }
            AuthAction::Function { function_name } => {
                self.can_invent |= is_among(function_name, &SPELLING);
                !is_among(function_name, &IMPURE)
            }
            AuthAction::Read {
                table_name,
                column_name,
            } => {
                self.tables.extend(
                    table_name
                        .strip_prefix("rows")
                        .and_then(|it| it.parse::<usize>().ok()),
                );
                self.columns
                    .insert((table_name.to_owned(), column_name.to_owned()));
                table_name != "about" && !is_among(table_name, &INTERNAL)
            }
            _ => false,
        }
    }
}
