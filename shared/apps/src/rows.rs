//! An owner's connected apps: a small row for each, and a large one for its tools.

use anyhow::Result;
use moratus_core::ids::Owner;
use moratus_store::random;
use moratus_store::table::{Key, Table, text};
use moratus_store::write::Write;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Clone)]
pub struct AppRows(pub Table);

#[derive(Clone, Serialize, Deserialize)]
pub struct AppRow<T> {
    /// New with every write, so that it is not reused after a removal.
    pub version: String,
    pub app: T,
}

#[derive(Serialize, Deserialize)]
struct ToolsRow {
    json: String,
}

fn key(owner: &Owner, kind: &str, name: &str) -> Key {
    let (pk, sk) = (format!("apps#{owner}"), format!("{kind}#{name}"));
    Key { pk, sk }
}

impl AppRows {
    /// By name.
    pub async fn apps<T: DeserializeOwned>(&self, owner: &Owner) -> Result<Vec<AppRow<T>>> {
        self.0
            .all(self.0.between(&key(owner, "app", ""), "app$"))
            .await
    }

    pub async fn app<T: DeserializeOwned>(
        &self,
        owner: &Owner,
        name: &str,
    ) -> Result<Option<AppRow<T>>> {
        self.0.get(&key(owner, "app", name)).await
    }

    pub async fn app_tools(&self, owner: &Owner, name: &str) -> Result<Option<String>> {
        let row: Option<ToolsRow> = self.0.get(&key(owner, "tools", name)).await?;
        Ok(row.map(|row| row.json))
    }

    /// Writes an app if it is still at the version `over`, or still absent. Says whether it did.
    pub async fn save_app(
        &self,
        owner: &Owner,
        name: &str,
        over: Option<&str>,
        app: &impl Serialize,
        tools: Option<String>,
    ) -> Result<bool> {
        let version = random::token();
        let own = text(&version);
        let write = Write::put(&key(owner, "app", name), &AppRow { version, app })?;
        // The SDK repeats a write whose reply was lost, and that one finds its own version.
        let write = match over {
            Some(old) => write
                .only_if("version = :old OR version = :own")
                .value(":old", text(old)),
            None => write.only_if("attribute_not_exists(pk) OR version = :own"),
        };
        let mut writes = vec![write.value(":own", own)];
        if let Some(json) = tools {
            writes.push(Write::put(&key(owner, "tools", name), &ToolsRow { json })?);
        }
        Ok(self.0.write_all(writes).await?.is_none())
    }

    pub async fn delete_app(&self, owner: &Owner, name: &str) -> Result<()> {
        // The tools go first, so that a repeat still finds the app, and last, in case a listing raced.
        for kind in ["tools", "app", "tools"] {
            self.0.delete(&key(owner, kind, name)).await?;
        }
        Ok(())
    }
}
