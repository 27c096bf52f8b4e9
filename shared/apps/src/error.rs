//! What can go wrong with an app, told apart by whether the app may have acted.

use moratus_core::problem::{Code, Problem};
use moratus_egress::FetchError;

#[derive(Debug)]
pub enum AppError {
    /// It wants a sign-in, and has not acted. Holds its `WWW-Authenticate`, which may be empty.
    Unauthorized(String),
    /// It has not acted, and may be there in a moment. Holds the reason, as a clause.
    Unreachable(String),
    /// The request went out, and no answer came back.
    Lost(String),
    /// Trying again would not help.
    Refused(Problem),
    /// Our own side failed, and the app has not acted.
    Storage(anyhow::Error),
}

impl AppError {
    pub(crate) fn refused(code: Code, message: impl Into<String>) -> AppError {
        AppError::Refused(Problem::new(code, message))
    }

    pub(crate) fn disconnected() -> AppError {
        let message = "The app has been removed, or moved to another address.";
        AppError::refused(Code::AppDisconnected, message)
    }

    /// For a request that has no effect to lose.
    pub(crate) fn harmless(self) -> AppError {
        match self {
            AppError::Lost(why) => AppError::Unreachable(why),
            other => other,
        }
    }

    pub fn into_problem(self) -> Problem {
        match self {
            AppError::Unauthorized(_) => Problem::new(
                Code::AppUnauthorized,
                "The app refused access. Its owner must sign in to it, or give it a new token.",
            ),
            AppError::Unreachable(why) => Problem::new(
                Code::ProviderError,
                format!("The app could not be reached: {why}."),
            ),
            AppError::Lost(why) => Problem::new(
                Code::ProviderError,
                format!("The app gave no answer: {why}."),
            ),
            AppError::Refused(problem) => problem,
            AppError::Storage(error) => {
                tracing::warn!(
                    error = format!("{error:#}"),
                    "an app's record is out of reach"
                );
                Problem::new(
                    Code::Unavailable,
                    "The app's record could not be read just now.",
                )
            }
        }
    }
}

impl From<anyhow::Error> for AppError {
    fn from(error: anyhow::Error) -> AppError {
        AppError::Storage(error)
    }
}

/// Of finding the way to an address, before anything is sent.
impl From<FetchError> for AppError {
    fn from(error: FetchError) -> AppError {
        match error {
            FetchError::Blocked(refusal) => {
                AppError::refused(Code::BlockedAddress, refusal.to_string())
            }
            FetchError::UnknownHost(_) => AppError::Unreachable("its host has no address".into()),
            _ => AppError::Unreachable("its host could not be looked up".into()),
        }
    }
}
