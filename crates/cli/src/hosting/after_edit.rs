//! `hook --after-edit`: tells an agent what is newly broken, within a deadline.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, thread};

use lodemap_answer::check::Reminder;
use lodemap_answer::{Channel, Code, Error, Result};
use lodemap_records::WorkTree;
use lodemap_records::check::{BuildLock, News, Timeouts, Watch};
use lodemap_service::{Call, Control, Options, Workspace};
use serde_json::Value;

use super::host::{Host, Moment};
use crate::globals::Globals;

/// An event holds what its tool wrote and answered.
const MAX_EVENT_BYTES: u64 = 64 << 20;
/// As much as the main thread has.
const STACK_BYTES: usize = 8 << 20;
/// The first may only mean that the map has to be built.
const TIMEOUTS_TO_TELL: u64 = 2;

/// What a host has sent, or null. It says who is asking and where, and never what has changed.
#[derive(Default)]
struct Event(Value);

/// The host's output, if there is something to tell.
pub(super) fn output(host: Host, globals: &Globals, patience: Duration) -> Result<Option<Value>> {
    let deadline = Instant::now() + patience;
    let Some(event) = before(deadline, Event::read) else { return Ok(None) };
    // Cursor also runs the hooks of Claude Code.
    let reader = if event.0["cursor_version"].is_string() { Host::Cursor } else { host };
    if globals.roots.is_empty()
        && let Some(folder) = reader.project_folder().or(event.text(&["cwd"]).map(PathBuf::from))
    {
        _ = env::set_current_dir(folder);
    }
    // A user's hook also fires in folders that nobody wants mapped. Freeing a map would take longer than the check.
    let Ok(workspace) = Workspace::open(globals.root()) else { return Ok(None) };
    let workspace: &Workspace = Box::leak(Box::new(workspace));
    if WorkTree::new(workspace.root()).repository().is_none() {
        return Ok(None);
    }

    let options = globals.options.clone();
    let timeouts = Timeouts::of(workspace.cache_folder(), &event.conversation());
    let Some(checked) = before(deadline, move || check(host, &event, workspace, &options)) else {
        let in_a_row = timeouts.add().map_err(unkept)?;
        // If one build did not help, the map is hardly the cause. It may yet become so, hence ever rarer builds.
        if in_a_row.is_power_of_two() && in_a_row != TIMEOUTS_TO_TELL {
            start_build(host, workspace.root());
        }
        let is_time_to_tell = in_a_row == TIMEOUTS_TO_TELL;
        return Ok(is_time_to_tell.then(|| reader.hook_output(Moment::AfterEdit, &Reminder::of_timeouts())));
    };
    let Some((watch, news)) = checked? else { return Ok(None) };
    timeouts.clear();
    let reminder = Reminder::of(&news);
    watch.remember(news, reminder.as_ref().map_or(0, |reminder| reminder.named)).map_err(unkept)?;
    Ok(reminder.map(|reminder| reader.hook_output(Moment::AfterEdit, &reminder.text)))
}

/// Brings the map up to date, unless another such process is doing so.
pub(super) fn build(globals: &Globals) -> Result<()> {
    let workspace = Workspace::open(globals.root())?;
    let Some(_lock) = BuildLock::take(workspace.cache_folder()) else { return Ok(()) };
    let control = &Control::default();
    let call = Call { workspace: &workspace, options: &globals.options, channel: Channel::Cli, control };
    call.run(lodemap_service::index).map(drop)
}

/// It marks nothing as told, since its result may come too late.
fn check(host: Host, event: &Event, workspace: &Workspace, options: &Options) -> Result<Option<(Watch, News)>> {
    let folder = workspace.cache_folder();
    let mut watch = Watch::open(folder, &event.conversation(), &WorkTree::new(workspace.root())).map_err(unkept)?;
    let is_answered = event.text(&["tool_use_id"]).is_some_and(|id| !watch.claim(host.word(), id));
    if is_answered || BuildLock::is_taken(folder) {
        return Ok(None);
    }
    let call = Call { workspace, options, channel: Channel::Cli, control: &Control::default() };
    let news = call.run(|cx| lodemap_service::news(cx, &watch))?;
    Ok(Some((watch, news)))
}

/// A job that is late ends with the process.
fn before<T: Send + 'static>(deadline: Instant, job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || _ = sender.send(job())).ok()?;
    receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
}

fn start_build(host: Host, root: &Path) {
    let Ok(program) = env::current_exe() else { return };
    _ = lodemap_system::spawn_detached(Command::new(program).args(["hook", host.word(), "--build", "-C"]).arg(root));
}

fn unkept(cause: io::Error) -> Error {
    let message = format!("cannot keep what was told in the cache: {cause}");
    Error::new(Code::OutputFailed, message, "set LODEMAP_CACHE_DIR to a folder of yours")
}

impl Event {
    fn read() -> Event {
        let mut bytes = Vec::new();
        if io::stdin().is_terminal() || io::stdin().take(MAX_EVENT_BYTES).read_to_end(&mut bytes).is_err() {
            return Event::default();
        }
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        Event(serde_json::from_slice(json).unwrap_or_default())
    }

    /// It does not name the host, since one host may run the hooks of two. A sub-agent has a conversation of its own.
    fn conversation(&self) -> String {
        let id = self.text(&["conversation_id", "session_id", "sessionId"]);
        [id, self.text(&["agent_id"])].map(Option::unwrap_or_default).join("/")
    }

    /// That of the first of these keys that has one.
    fn text(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|key| self.0[key].as_str().filter(|text| !text.is_empty()))
    }
}
