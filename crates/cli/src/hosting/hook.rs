//! `hook`: the boot pack, in the form in which a host takes context at the start of a session.

use std::env;
use std::path::PathBuf;

use lodemap_answer::{Channel, Result};
use lodemap_service::{Call, Control, North, Tool, Workspace};
use serde_json::json;

use super::host::{Host, Scope};
use crate::globals::Globals;

/// Always a valid answer, since a hook that fails can hold up the session.
pub(super) fn output(host: Host, globals: &Globals) -> String {
    let context = boot_pack(host, globals).unwrap_or_else(|error| {
        eprint!("{}", error.to_text(Channel::Cli));
        None
    });
    format!("{}\n", context.map_or(json!({}), |context| host.hook_output(&context)))
}

fn boot_pack(host: Host, globals: &Globals) -> Result<Option<String>> {
    // Cursor runs a user's hooks in the folder of its settings.
    let project = env::var_os("CURSOR_PROJECT_DIR").filter(|_| host == Host::Cursor).map(PathBuf::from);
    let workspace = Workspace::open(globals.root.as_deref().or(project.as_deref()))?;
    let root = workspace.root();
    // A user's hook also fires in folders that nobody wants mapped.
    let is_project =
        root.ancestors().any(|folder| folder.join(".git").exists()) || host.hooks_file(Scope::Project(root)).exists();
    if !is_project {
        return Ok(None);
    }

    let north = Tool::North(North::default());
    let mut options = globals.options.clone();
    options.json = false;
    let call = Call { workspace: &workspace, options: &options, channel: Channel::Mcp, control: &Control::default() };
    let reply = call.run(|cx| north.run(cx))?;
    Ok(Some(format!("lodemap north:\n{}", reply.body)))
}
