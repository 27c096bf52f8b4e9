//! What the functions behind the gateway share: who is calling, how a body is read, how errors look,
//! and which runs a caller can see.

pub mod body;
mod caller;
mod cors;
mod error;
mod fields;
pub mod form;
mod language;
mod oidc;
mod params;
mod runs;

pub use caller::{
    Caller, Credential, Credentials, Identity, MAX_USER_BYTES, USER_RULE, bearer, is_user_id,
};
pub use cors::{ORIGINS_SETTING, Origins};
pub use error::{ApiError, ErrorReply, with_json_errors};
pub use fields::{fields, object, take_fields};
pub use language::preferred_locale;
pub use oidc::{Oidc, SignIn};
pub use params::{Path, Query};
pub use runs::{ensure_not_deleted, run_id, run_in, visible_chat, visible_run};
