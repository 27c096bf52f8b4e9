//! The apps that a key's owner shares with their end users.

use anyhow::Result;
use moratus_core::ids::Owner;
use moratus_core::problem::Code;

use crate::app::{App, Borrowed, Record};
use crate::fields::Approval;
use crate::{AppError, Apps};

impl Apps {
    pub(crate) async fn all_shared_with(&self, user: &Owner) -> Result<Vec<App>> {
        let (account, mut apps) = (user.account(), Vec::new());
        if account != *user {
            for row in self.rows.apps(&account).await? {
                apps.extend(self.lend(self.app_of(&account, row), user).await?);
            }
        }
        Ok(apps)
    }

    pub(crate) async fn shared_with(&self, user: &Owner, name: &str) -> Result<Option<App>> {
        match user.user_id() {
            Some(_) => {
                self.lend(self.held_by(&user.account(), name).await?, user)
                    .await
            }
            None => Ok(None),
        }
    }

    async fn lend(&self, app: Option<App>, user: &Owner) -> Result<Option<App>> {
        let Some(app) = app.filter(|it| it.record.shared) else {
            return Ok(None);
        };
        let own = self.rows.app::<Record>(user, app.name()).await?;
        let approval = own.and_then(|row| row.app.approval);
        Ok(Some(App {
            borrowed: Some(Borrowed { approval }),
            ..app
        }))
    }

    /// Whether the user's row was still as it had been read.
    pub(crate) async fn tighten(
        &self,
        user: &Owner,
        app: &App,
        approval: Option<Approval>,
    ) -> Result<bool, AppError> {
        let set = App {
            borrowed: None,
            ..app.clone()
        }
        .approval();
        let approval = approval.filter(|it| *it <= set).ok_or_else(not_theirs)?;
        let row = self.rows.app::<Record>(user, app.name()).await?;
        let (over, record) = row.map(|row| (row.version, row.app)).unzip();
        let record = Record {
            name: app.name().to_owned(),
            approval: Some(approval),
            ..record.unwrap_or_default()
        };
        Ok(self
            .rows
            .save_app(user, app.name(), over.as_deref(), &record, None)
            .await?)
    }
}

pub(crate) fn not_theirs() -> AppError {
    let message =
        "This app is shared by the key's owner. A user can only make its `approval` stricter.";
    AppError::refused(Code::Forbidden, message)
}
