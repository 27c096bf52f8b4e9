//! The web guard, and the only HTTP client for addresses that a user or model chose.
//!
//! A request passes three checks: [`Guard::check`] judges the URL without I/O, every address that
//! its name resolves to must be public, and each redirect starts again from the first. The
//! connection goes to the addresses that passed, never through a second lookup or a proxy.

mod address;
mod client;
mod cookies;
mod error;
mod guard;
mod network;
mod operator;
mod origin;
mod response;
mod transport;

pub use address::{Verdict, classify};
pub use client::{Client, Fetched, Hop, Limits};
pub use cookies::Cookies;
pub use error::{BadPair, FetchError, Refusal, SetupError};
pub use guard::Guard;
pub use network::Network;
pub use operator::{is_on_this_machine, operator_client, retry_after, wait_asked};
pub use response::Response;
pub use transport::{Line, USER_AGENT, user_agent};
