//! The one shape of every error: an HTTP reply's, a tool's and a run's.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Error")]
pub struct Problem {
    /// An open set.
    #[schemars(with = "String")]
    pub code: Code,
    /// For the model and the operator, in English.
    pub message: String,
    /// One sentence for the user, in their language.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub user_message: String,
    /// Tells apart the causes that share a code. An open set.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub reason: Option<Reason>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<Detail>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Detail {
    /// A JSON pointer into the request's body or the call's arguments.
    pub path: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Damaged,
    Deleted,
    Empty,
    Encrypted,
    SiteDown,
    StorageFull,
}

impl Detail {
    pub fn new(path: impl Into<String>, message: impl Into<String>) -> Detail {
        let (path, message) = (path.into(), message.into());
        Detail { path, message }
    }
}

impl Problem {
    pub fn new(code: Code, message: impl Into<String>) -> Problem {
        Problem {
            code,
            message: message.into(),
            user_message: String::new(),
            reason: None,
            details: Vec::new(),
        }
    }

    pub fn because(self, reason: Reason) -> Problem {
        Problem {
            reason: Some(reason),
            ..self
        }
    }

    pub fn with_details(self, details: Vec<Detail>) -> Problem {
        Problem { details, ..self }
    }
}

/// `docs/errors.md` is made from these comments. Each line starts with where the code is met: in
/// the reply to a `Request`, in a call refused by the `Gate`, in a failed `Call`, or a failed `Run`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// Request: The body, query or a header is not valid
    InvalidRequest,
    /// Request: No valid key or token
    Unauthorized,
    /// Request: `moratus serve` was reached by a `Host`, or from an `Origin`, that no flag names; or this credential may not use the route, the field or `Moratus-User`; or an app that is offered or shared may not be changed so
    Forbidden,
    /// Request: No such thing for this owner
    /// Gate: `file_id` names no document of this owner, or no file of this chat
    /// Call: The file does not exist, or has been deleted
    NotFound,
    /// Request: The route does not take that method
    MethodNotAllowed,
    /// Request: The key was used with another body
    IdempotencyConflict,
    /// Request: The chat has an active run
    ConversationBusy,
    /// Request: The file's bytes have not been sent to its `upload_url` yet
    /// Call: The same, for a direct call
    UploadIncomplete,
    /// Request: The batch is still running, or has its files and no failed item that could pass
    NothingToRetry,
    /// Request: The batch to rerun, or a retry of it, is still running
    BatchRunning,
    /// Request: The call does not wait for an approval, or for a result: it never did, it was answered otherwise, it expired, or its run ended
    ApprovalClosed,
    /// Request: The app, or its sign-in service, could not be used to sign in; the message says why
    SignInFailed,
    /// Request: The body is over 4 MB, an upload over 50 MB, or a function's result over 1 MB
    /// Gate: The arguments of a function or a call that needs approval, or of a result, are over 256 KB; or a step has over 256 calls
    /// Call: A page, a file, a query, a document or an app's reply is past a limit, which the message names
    TooLarge,
    /// Request: Too many writes, active runs, active batches or open streams; see `Retry-After`
    RateLimited,
    /// Request: A [daily cap](settings.md#daily-caps) is reached, with `Retry-After`; or the owner has no room for another upload
    /// Gate: A daily cap is reached
    /// Call: The owner, or the deployment, has started as many of these jobs as a day allows
    /// Run: A daily cap was reached while it ran
    QuotaExceeded,
    /// Request: Storage or the OIDC issuer failed, or the server or its disk is full. Repeat the request, with its `Idempotency-Key`
    Unavailable,
    /// Gate: The run offers no such tool
    UnknownTool,
    /// Gate: See `details`
    /// Call: A query cannot be run, and the message lists the tables; or a document's formula cannot be worked out
    InvalidArguments,
    /// Gate: The model's output limit cut the arguments off
    TruncatedCall,
    /// Request: A webhook's or an app's address, or one that an app named for signing in, is not public
    /// Gate: The URL is not a public web address
    /// Call: A name or a redirect led to an address that is not public
    BlockedAddress,
    /// Gate: Neither the user gave the URL nor a tool returned it
    UrlNotInConversation,
    /// Gate: A document cites a number or links to an address that the chat never saw
    UnknownSource,
    /// Gate: A `find` or a `section` is not in the document
    EditNotFound,
    /// Gate: A `find` or a `section` is there more than once
    EditAmbiguous,
    /// Gate: The same call was made in two earlier steps
    RepeatedCall,
    /// Gate: The run is at one of its limits, or has no room for another researcher
    /// Call: A researcher reached its share of a limit before it wrote any notes
    /// Run: The batch's tokens were spent before this item started, or a limit came before the call that `tool_choice` demands
    LimitReached,
    /// Call: A page or a generated file could not be fetched
    FetchFailed,
    /// Call: The site's `robots.txt` denies the page
    RobotsDisallowed,
    /// Call: Not a kind of content that can be read, a file with the `reason` `damaged` or `encrypted`, a generated file that is not of the kind asked for, or a file that cannot be a template
    UnsupportedContent,
    /// Call: The page or file is empty, or the page needs JavaScript or is a scanned PDF
    NoText,
    /// Gate: The model cannot see images, or its provider refused this one. The run goes on without it
    ImageNotSeen,
    /// Call: The document is over `max_pages` even when tightened; the message says how much to cut
    TooManyPages,
    /// Call: The search service, a media provider or an app failed, refused the request or could not be reached. For a search, this is not the same as no results
    /// Run: A batch's item found nothing while a tool was down
    ProviderError,
    /// Call: The owner denied the call, did not answer in time, or could not be asked, as in a batch; or the app's account changed while the call waited
    Denied,
    /// Call: The app ran its tool, or the caller its function, and reported an error
    ToolError,
    /// Call: The app wants a new token, or its owner to sign in again
    AppUnauthorized,
    /// Call: The app was removed, or given another address, after the run started
    AppDisconnected,
    /// Call: A media provider's content rules refused the prompt or its result
    PromptRefused,
    /// Call: A researcher's run failed, or ended with no notes. The message has the cause
    ResearchFailed,
    /// Call: The page's, the tool's, the job's or the run's time ran out, or a function's result did not come in time
    /// Run: The model did not finish a reply in time
    Timeout,
    /// Call: A call with an outside effect or a price was interrupted, and was not sent again
    OutcomeUnknown,
    /// Call: The run ended first
    Cancelled,
    /// Call: The work kept failing on our side
    /// Run: The work kept failing on our side
    Internal,
    /// Run: `MORATUS_MODEL` is empty on AWS, or the run's model has been taken out of `MORATUS_MODELS`
    ModelNotConfigured,
    /// Run: The key or the role was refused
    ModelUnauthorized,
    /// Run: The account is out of credit, or over its spending limit
    ModelBilling,
    /// Run: The server refused the request, for example for an unknown model
    ModelRejected,
    /// Run: An outage or a rate limit outlasted [the wait](models.md#when-a-request-fails), or five replies were broken, malformed or empty
    ModelUnavailable,
    /// Run: The provider filtered the request or the reply
    ContentFiltered,
    /// Run: The message does not fit the model's window, even with the rest of the chat summarised
    ContextOverflow,
    /// Run: The model gave no result that fits `output_schema`, though it was reminded twice or reached a limit
    NoOutput,
}
