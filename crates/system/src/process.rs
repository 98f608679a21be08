//! Starting a process that outlives this one.

use std::io;
use std::process::{Command, Stdio};

/// Whoever started this process may wait for its pipes to close, or end its group, so the new one shares neither.
pub fn spawn_detached(command: &mut Command) -> io::Result<()> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    cfg_select! {
        windows => { crate::windows::detach(command); }
        _ => { std::os::unix::process::CommandExt::process_group(command, 0); }
    }
    command.spawn().map(drop)
}
