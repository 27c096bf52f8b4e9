//! What a sign-in leaves, which is stored sealed.

use rmcp::transport::auth::{AuthorizationMetadata, StoredCredentials};
use serde::{Deserialize, Serialize};

/// Who we are to an authorization server, and where that is.
#[derive(Clone, Serialize, Deserialize)]
pub struct Registration {
    pub resource: String,
    pub metadata: AuthorizationMetadata,
    pub client_id: String,
    pub client_secret: Option<String>,
    pub redirect_uri: String,
}

#[derive(Serialize, Deserialize)]
pub struct Grant {
    pub registration: Registration,
    pub tokens: StoredCredentials,
    /// The `state` of the sign-in that gave it, by which a repeated return is known.
    pub state: String,
}
