//! The whole deployment in one process: the functions' own handlers, on the AWS SDK, against
//! embedded services that speak AWS's protocols.

mod browsers;
mod built_in;
mod data;
mod deployment;
mod embedded;
mod files;
mod inbox;
mod pump;
mod storage;
mod tasks;
pub mod wiring;

pub use built_in::BuiltIn;
pub use data::DataDir;
pub use deployment::{Config, Deployment};
pub use embedded::enable_expiry;
pub use storage::Storage;
