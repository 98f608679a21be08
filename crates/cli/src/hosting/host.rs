//! What each host's documentation says: where its files are, and how it spells a server and its hooks.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use lodemap_system::with_slashes;
use serde_json::{Value, json};

/// The name of the server's entry and of the skill.
pub(super) const NAME: &str = "lodemap";
/// The variable from which a host takes the token of a shared server.
pub(super) const TOKEN: &str = "LODEMAP_TOKEN";
/// What an editor replaces by the folder of its window.
pub(super) const EDITORS_FOLDER: &str = "${workspaceFolder}";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Host {
    /// Claude Code
    #[value(alias = "claude-code")]
    Claude,
    /// Codex
    Codex,
    /// Cursor
    Cursor,
    /// VS Code with GitHub Copilot
    #[value(alias = "vs-code", alias = "code", alias = "copilot")]
    Vscode,
    /// Gemini CLI
    #[value(alias = "gemini-cli")]
    Gemini,
}

/// When a hook runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Moment {
    Start,
    AfterEdit,
}

/// Whose settings are meant, with the folder that holds them.
#[derive(Clone, Copy)]
pub(super) enum Scope<'a> {
    Project(&'a Path),
    User(&'a Path),
}

impl Host {
    pub(super) const ALL: [Host; 5] = [Host::Claude, Host::Codex, Host::Cursor, Host::Vscode, Host::Gemini];

    pub(super) fn word(self) -> &'static str {
        match self {
            Host::Claude => "claude",
            Host::Codex => "codex",
            Host::Cursor => "cursor",
            Host::Vscode => "vscode",
            Host::Gemini => "gemini",
        }
    }

    pub(super) fn title(self) -> &'static str {
        match self {
            Host::Claude => "Claude Code",
            Host::Codex => "Codex",
            Host::Cursor => "Cursor",
            Host::Vscode => "VS Code",
            Host::Gemini => "Gemini CLI",
        }
    }

    /// The folder of its settings, whose presence shows that it is in use.
    pub(super) fn folder(self, scope: Scope) -> PathBuf {
        match (self, scope) {
            (Host::Claude, Scope::User(home)) => variable("CLAUDE_CONFIG_DIR").unwrap_or(home.join(".claude")),
            (Host::Codex, Scope::User(home)) => variable("CODEX_HOME").unwrap_or(home.join(".codex")),
            (Host::Gemini, Scope::User(home)) => gemini_home(home).join(".gemini"),
            (Host::Vscode, Scope::User(home)) => application_settings(home).join("Code").join("User"),
            _ => scope.folder().join(format!(".{}", self.word())),
        }
    }

    pub(super) fn servers_file(self, scope: Scope) -> PathBuf {
        match (self, scope) {
            (Host::Claude, Scope::Project(root)) => root.join(".mcp.json"),
            (Host::Claude, Scope::User(home)) => {
                variable("CLAUDE_CONFIG_DIR").unwrap_or(home.into()).join(".claude.json")
            }
            (Host::Codex, _) => self.folder(scope).join("config.toml"),
            (Host::Cursor | Host::Vscode, _) => self.folder(scope).join("mcp.json"),
            (Host::Gemini, _) => self.folder(scope).join("settings.json"),
        }
    }

    /// The keys that lead to lodemap's entry in [`Host::servers_file`].
    pub(super) fn entry(self) -> [&'static str; 2] {
        match self {
            Host::Codex => ["mcp_servers", NAME],
            Host::Vscode => ["servers", NAME],
            Host::Claude | Host::Cursor | Host::Gemini => ["mcpServers", NAME],
        }
    }

    /// All but Claude Code read one folder of skills.
    pub(super) fn skill_file(self, scope: Scope) -> PathBuf {
        let folder = match (self, scope) {
            (Host::Claude, _) => self.folder(scope),
            (Host::Gemini, Scope::User(home)) => gemini_home(home).join(".agents"),
            _ => scope.folder().join(".agents"),
        };
        folder.join("skills").join(NAME).join("SKILL.md")
    }

    pub(super) fn hooks_file(self, scope: Scope) -> PathBuf {
        match (self, scope) {
            (Host::Claude | Host::Gemini, _) => self.folder(scope).join("settings.json"),
            (Host::Codex | Host::Cursor, _) => self.folder(scope).join("hooks.json"),
            (Host::Vscode, Scope::Project(root)) => root.join(".github/hooks/lodemap.json"),
            (Host::Vscode, Scope::User(home)) => home.join(".copilot/hooks/lodemap.json"),
        }
    }

    /// The keys that lead to a list of hooks in [`Host::hooks_file`].
    pub(super) fn hooks(self, moment: Moment) -> [&'static str; 2] {
        ["hooks", self.event(moment)]
    }

    /// An item of that list.
    pub(super) fn hook(self, moment: Moment, command: &str) -> Value {
        let mut item = match self {
            Host::Cursor => json!({"command": command}),
            Host::Vscode => json!({"type": "command", "command": command}),
            Host::Claude | Host::Codex | Host::Gemini => json!({"hooks": [{"type": "command", "command": command}]}),
        };
        if let Some(tools) = self.writing_tools().filter(|_| moment == Moment::AfterEdit) {
            item["matcher"] = tools.into();
        }
        item
    }

    /// What a hook prints to have `context` shown to the agent.
    pub(super) fn hook_output(self, moment: Moment, context: &str) -> Value {
        match self {
            Host::Cursor => json!({"additional_context": context}),
            _ => json!({"hookSpecificOutput": {"hookEventName": self.event(moment), "additionalContext": context}}),
        }
    }

    /// Cursor runs a user's hooks in the folder of its settings.
    pub(super) fn project_folder(self) -> Option<PathBuf> {
        variable("CURSOR_PROJECT_DIR").filter(|_| self == Host::Cursor)
    }

    fn event(self, moment: Moment) -> &'static str {
        match (moment, self) {
            (Moment::Start, Host::Cursor) => "sessionStart",
            (Moment::Start, _) => "SessionStart",
            (Moment::AfterEdit, Host::Cursor) => "postToolUse",
            (Moment::AfterEdit, Host::Gemini) => "AfterTool",
            (Moment::AfterEdit, Host::Claude | Host::Codex | Host::Vscode) => "PostToolUse",
        }
    }

    /// A pattern for the tools that can change a file, the shell included. VS Code runs a hook after every tool.
    fn writing_tools(self) -> Option<&'static str> {
        match self {
            Host::Claude => Some("Edit|MultiEdit|Write|Bash|PowerShell"),
            Host::Codex => Some("apply_patch|Bash"),
            Host::Cursor => Some("Write|StrReplace|Delete|Shell"),
            Host::Vscode => None,
            Host::Gemini => Some("write_file|replace|run_shell_command"),
        }
    }

    /// The keys of an entry that starts `program`.
    pub(super) fn local_server(self, program: &str, scope: Scope) -> Vec<(&'static str, Value)> {
        // The editors do not promise to start a server in the project. But a user's entry also serves windows without a
        // folder, where that variable is an error. Such a server asks the editor what it has open.
        let is_editor = matches!(self, Host::Cursor | Host::Vscode);
        let names_folder = is_editor && matches!(scope, Scope::Project(_));
        let arguments = if names_folder { json!(["-C", EDITORS_FOLDER, "mcp"]) } else { json!(["mcp"]) };
        let mut keys = Vec::new();
        if is_editor || self == Host::Claude {
            keys.push(("type", json!("stdio")));
        }
        keys.extend([("command", json!(program)), ("args", arguments)]);
        keys
    }

    /// The keys of an entry for a shared server. The token stays in the environment.
    pub(super) fn shared_server(self, url: &str) -> Vec<(&'static str, Value)> {
        let headers = ("headers", json!({"Authorization": format!("Bearer {}", self.reference(TOKEN))}));
        match self {
            Host::Claude | Host::Vscode => vec![("type", json!("http")), ("url", json!(url)), headers],
            Host::Codex => vec![("url", json!(url)), ("bearer_token_env_var", json!(TOKEN))],
            Host::Cursor => vec![("url", json!(url)), headers],
            Host::Gemini => vec![("httpUrl", json!(url)), headers],
        }
    }

    /// How a setting names a variable of the host's environment. Codex has a list of names instead.
    pub(super) fn reference(self, variable: &str) -> String {
        match self {
            // Without a default, a teammate who lacks the variable could not load the file.
            Host::Claude => format!("${{{variable}:-}}"),
            Host::Cursor | Host::Vscode => format!("${{env:{variable}}}"),
            Host::Codex | Host::Gemini => format!("${{{variable}}}"),
        }
    }

    /// What the user has to do before the host reads a project's settings.
    pub(super) fn last_step(self) -> &'static str {
        match self {
            Host::Claude => "start Claude Code again, and approve the server if it asks",
            Host::Codex => "start Codex again, and trust the project and its hooks (with /hooks) if it asks",
            Host::Cursor => "enable the server in Cursor's MCP settings",
            Host::Vscode => "in VS Code, run \"MCP: List Servers\" and start lodemap",
            Host::Gemini => "start Gemini CLI again, and trust the folder if it asks",
        }
    }
}

impl<'a> Scope<'a> {
    pub(super) fn folder(self) -> &'a Path {
        let (Scope::Project(folder) | Scope::User(folder)) = self;
        folder
    }

    /// A path as its owner would write it.
    pub(super) fn show(self, path: &Path) -> String {
        match (self, path.strip_prefix(self.folder())) {
            (Scope::Project(_), Ok(inside)) => with_slashes(inside),
            (Scope::User(_), Ok(inside)) => format!("~/{}", with_slashes(inside)),
            (_, Err(_)) => path.display().to_string(),
        }
    }

    /// The flag of `setup` that chooses it, with the space before.
    pub(super) fn flag(self) -> &'static str {
        if matches!(self, Scope::User(_)) { " --user" } else { "" }
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// What Gemini CLI takes for the home folder, for its skills too.
fn gemini_home(home: &Path) -> PathBuf {
    variable("GEMINI_CLI_HOME").unwrap_or(home.into())
}

/// Where desktop applications keep their settings.
fn application_settings(home: &Path) -> PathBuf {
    match etcetera::choose_base_strategy() {
        Ok(base) if !cfg!(target_os = "macos") => base.config_dir(),
        _ => home.join("Library/Application Support"),
    }
}
