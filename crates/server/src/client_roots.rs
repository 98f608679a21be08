//! Asking an editor which folders it has open. It may start the servers of a user's own settings anywhere.
// The protocol has deprecated roots, and has nothing yet in their place.
#![expect(deprecated)]

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequests, InputRequiredResult, ListRootsRequest, ListRootsResult, Root,
};
use rmcp::service::RequestContext;
use url::Url;

const PATIENCE: Duration = Duration::from_secs(3);
/// The key of the question, in the versions of the protocol where a client answers by calling again.
const QUESTION: &str = "roots";
/// Cursor lists its folders here, between commas.
const CURSOR_FOLDERS: &str = "WORKSPACE_FOLDER_PATHS";

/// The folders as they are now, or the reply that makes the client repeat its call with them.
pub(crate) async fn open_folders(
    call: &CallToolRequestParams,
    context: &RequestContext<RoleServer>,
) -> Result<Vec<PathBuf>, InputRequiredResult> {
    let listed = if context.client_capabilities().is_none_or(|client| client.roots.is_none()) {
        None
    } else if context.protocol_version().is_none_or(|version| version.has_initialize()) {
        tokio::time::timeout(PATIENCE, context.peer.list_roots()).await.ok().and_then(Result::ok)
    } else if let Some(answers) = &call.input_responses {
        answers.get(QUESTION).and_then(|answer| serde_json::from_value(answer.clone()).ok())
    } else {
        let question = (QUESTION.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()));
        return Err(InputRequiredResult::from_input_requests(InputRequests::from([question])));
    };
    Ok(match listed {
        Some(ListRootsResult { roots, .. }) => roots.iter().filter_map(folder_of).collect(),
        None => env::var(CURSOR_FOLDERS).unwrap_or_default().split_terminator(',').map(PathBuf::from).collect(),
    })
}

/// Some clients give a path in place of a URI.
fn folder_of(Root { uri, .. }: &Root) -> Option<PathBuf> {
    Some(PathBuf::from(uri)).filter(|path| path.is_absolute()).or_else(|| Url::parse(uri).ok()?.to_file_path().ok())
}
