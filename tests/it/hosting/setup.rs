//! `setup`: what it writes for each host, and what it leaves alone.

use std::collections::BTreeMap;
use std::path::Path;

use expect_test::expect;
use serde_json::{Value, json};

use super::SHOP;
use crate::harness::{Outcome, Workspace, spelt};

const ALL: &str = "claude codex cursor vscode gemini";

/// Runs the binary as if it were installed.
pub(super) fn run(workspace: &Workspace, arguments: &str, variables: &[(&str, &str)]) -> String {
    let program = std::path::absolute(env!("CARGO_BIN_EXE_lodemap")).unwrap();
    let folder = program.parent().unwrap().to_owned();
    let path =
        std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())));
    let mut command = workspace.command(arguments);
    command.env("PATH", path.unwrap()).env_remove("LODEMAP_CACHE_DIR").env_remove("LODEMAP_DATA_DIR");
    let transcript = workspace.transcript(&Outcome::of(command.envs(variables.iter().copied()), ""));
    transcript.replace(&spelt(&program), "$LODEMAP").replace(&spelt(&workspace.home()), "$HOME")
}

/// Every file under a folder, with its text. An empty folder counts too.
fn files(folder: &Path) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        match std::fs::read(entry.path()) {
            Ok(bytes) => _ = found.insert(name, String::from_utf8_lossy(&bytes).into_owned()),
            Err(_) if entry.path().read_dir().unwrap().next().is_none() => _ = found.insert(name, String::new()),
            Err(_) => {
                found.extend(files(&entry.path()).into_iter().map(|(path, text)| (format!("{name}/{path}"), text)))
            }
        }
    }
    found
}

fn settings(folder: &Path) -> String {
    let shown = |(path, text): (String, String)| match serde_json::from_str::<Value>(&text) {
        Ok(json) => format!("{path}: {json}\n"),
        Err(_) if path.ends_with("SKILL.md") => format!("{path}\n"),
        Err(_) => format!("{path}:\n{text}"),
    };
    files(folder).into_iter().map(shown).collect()
}

#[test]
fn each_host_gets_the_files_that_its_documentation_names() {
    let workspace = Workspace::new("");
    run(&workspace, &format!("setup {ALL} --hook --yes"), &[]);
    expect![[r#"
        .agents/skills/lodemap/SKILL.md
        .claude/settings.json: {"hooks":{"PostToolUse":[{"hooks":[{"command":"lodemap hook claude --after-edit","type":"command"}],"matcher":"Edit|MultiEdit|Write|Bash|PowerShell"}],"SessionStart":[{"hooks":[{"command":"lodemap hook claude","type":"command"}]}]}}
        .claude/skills/lodemap/SKILL.md
        .codex/config.toml:
        [mcp_servers.lodemap]
        command = "lodemap"
        args = ["mcp"]
        .codex/hooks.json: {"hooks":{"PostToolUse":[{"hooks":[{"command":"lodemap hook codex --after-edit","type":"command"}],"matcher":"apply_patch|Bash"}],"SessionStart":[{"hooks":[{"command":"lodemap hook codex","type":"command"}]}]}}
        .cursor/hooks.json: {"hooks":{"postToolUse":[{"command":"lodemap hook cursor --after-edit","matcher":"Write|StrReplace|Delete|Shell"}],"sessionStart":[{"command":"lodemap hook cursor"}]},"version":1}
        .cursor/mcp.json: {"mcpServers":{"lodemap":{"args":["-C","${workspaceFolder}","mcp"],"command":"lodemap","type":"stdio"}}}
        .gemini/settings.json: {"hooks":{"AfterTool":[{"hooks":[{"command":"lodemap hook gemini --after-edit","type":"command"}],"matcher":"write_file|replace|run_shell_command"}],"SessionStart":[{"hooks":[{"command":"lodemap hook gemini","type":"command"}]}]},"mcpServers":{"lodemap":{"args":["mcp"],"command":"lodemap"}}}
        .github/hooks/lodemap.json: {"hooks":{"PostToolUse":[{"command":"lodemap hook vscode --after-edit","type":"command"}],"SessionStart":[{"command":"lodemap hook vscode","type":"command"}]}}
        .mcp.json: {"mcpServers":{"lodemap":{"args":["mcp"],"command":"lodemap","type":"stdio"}}}
        .vscode/mcp.json: {"servers":{"lodemap":{"args":["-C","${workspaceFolder}","mcp"],"command":"lodemap","type":"stdio"}}}
    "#]].assert_eq(&settings(workspace.root()));
    assert_eq!(run(&workspace, &format!("setup {ALL} --hook --yes"), &[]).lines().last(), Some("nothing to change"));
    run(&workspace, "setup --undo --yes", &[]);
    assert_eq!(files(workspace.root()), BTreeMap::new());
}

#[test]
#[cfg(target_os = "linux")]
fn a_users_settings_name_the_program_by_its_path() {
    let workspace = Workspace::new("");
    run(&workspace, &format!("setup {ALL} --user --hook --yes"), &[]);
    expect![[r#"
        .agents/skills/lodemap/SKILL.md
        .claude.json: {"mcpServers":{"lodemap":{"args":["mcp"],"command":"$LODEMAP","type":"stdio"}}}
        .claude/settings.json: {"hooks":{"PostToolUse":[{"hooks":[{"command":"$LODEMAP hook claude --after-edit","type":"command"}],"matcher":"Edit|MultiEdit|Write|Bash|PowerShell"}],"SessionStart":[{"hooks":[{"command":"$LODEMAP hook claude","type":"command"}]}]}}
        .claude/skills/lodemap/SKILL.md
        .codex/config.toml:
        [mcp_servers.lodemap]
        command = "$LODEMAP"
        args = ["mcp"]
        .codex/hooks.json: {"hooks":{"PostToolUse":[{"hooks":[{"command":"$LODEMAP hook codex --after-edit","type":"command"}],"matcher":"apply_patch|Bash"}],"SessionStart":[{"hooks":[{"command":"$LODEMAP hook codex","type":"command"}]}]}}
        .config/Code/User/mcp.json: {"servers":{"lodemap":{"args":["mcp"],"command":"$LODEMAP","type":"stdio"}}}
        .copilot/hooks/lodemap.json: {"hooks":{"PostToolUse":[{"command":"$LODEMAP hook vscode --after-edit","type":"command"}],"SessionStart":[{"command":"$LODEMAP hook vscode","type":"command"}]}}
        .cursor/hooks.json: {"hooks":{"postToolUse":[{"command":"$LODEMAP hook cursor --after-edit","matcher":"Write|StrReplace|Delete|Shell"}],"sessionStart":[{"command":"$LODEMAP hook cursor"}]},"version":1}
        .cursor/mcp.json: {"mcpServers":{"lodemap":{"args":["mcp"],"command":"$LODEMAP","type":"stdio"}}}
        .gemini/settings.json: {"hooks":{"AfterTool":[{"hooks":[{"command":"$LODEMAP hook gemini --after-edit","type":"command"}],"matcher":"write_file|replace|run_shell_command"}],"SessionStart":[{"hooks":[{"command":"$LODEMAP hook gemini","type":"command"}]}]},"mcpServers":{"lodemap":{"args":["mcp"],"command":"$LODEMAP"}}}
    "#]].assert_eq(&settings(&workspace.home()).replace(env!("CARGO_BIN_EXE_lodemap"), "$LODEMAP"));
    run(&workspace, "setup --user --undo --yes", &[]);
    assert_eq!((files(&workspace.home()), files(workspace.root())), Default::default());
}

#[test]
fn gemini_has_a_home_of_its_own_if_its_variable_is_set() {
    let workspace = Workspace::new("//- elsewhere/.gemini/settings.json\n{}");
    let home = workspace.root().join("elsewhere");
    run(&workspace, "setup --user --yes", &[("GEMINI_CLI_HOME", home.to_str().unwrap())]);
    assert_eq!(Vec::from_iter(files(&home).keys()), [".agents/skills/lodemap/SKILL.md", ".gemini/settings.json"]);
    assert!(workspace.read("elsewhere/.gemini/settings.json").contains("mcpServers"));
    assert_eq!(files(&workspace.home()), BTreeMap::new());
}

#[test]
fn nothing_is_changed_unasked() {
    let workspace = Workspace::new("");
    let without_hosts = run(&workspace, "setup", &[]);
    std::fs::create_dir(workspace.home().join(".claude")).unwrap();
    expect![[r#"
        error[INVALID_ARGUMENT]: no host's settings were found
        next: name one: lodemap setup claude|codex|cursor|vscode|gemini
        exit 2

        create .mcp.json
          + mcpServers.lodemap.type = "stdio"
          + mcpServers.lodemap.command = "lodemap"
          + mcpServers.lodemap.args = ["mcp"]
        create .claude/settings.json
          + hooks.PostToolUse[] = {"hooks":[{"command":"lodemap hook claude --after-edit","type":"command"}],"matcher":"Edit|MultiEdit|Write|Bash|PowerShell"}
        create .claude/skills/lodemap/SKILL.md

        nothing was changed
        next: the same with --yes
        exit 1

        create .mcp.json
          + mcpServers.lodemap.type = "stdio"
          + mcpServers.lodemap.command = "lodemap"
          + mcpServers.lodemap.args = ["mcp"]
        create .claude/settings.json
          + hooks.PostToolUse[] = {"hooks":[{"command":"lodemap hook claude --after-edit","type":"command"}],"matcher":"Edit|MultiEdit|Write|Bash|PowerShell"}
        create .claude/skills/lodemap/SKILL.md

        nothing was changed
        next: the same with --yes in place of --dry-run
    "#]]
    .assert_eq(
        &[without_hosts, run(&workspace, "setup", &[]), run(&workspace, "setup --dry-run --yes", &[])].join("\n"),
    );
    assert_eq!(files(workspace.root()), BTreeMap::new());
}

#[test]
fn other_settings_comments_and_encodings_outlast_setup_and_undo() {
    let workspace = Workspace::new(
        r#"
        //- .codex/config.toml
        # Mine.
        model = "big"  # Slow.

        [mcp_servers.other]
        command = 'other'
        //- .claude/settings.json
        {
            "permissions": { "allow": ["Bash(ls)"] },
            "hooks": {
                "SessionStart": [
                    { "hooks": [{ "type": "command", "command": "date" }] }
                ]
            }
        }
        "#,
    );
    workspace.write(
        ".vscode/mcp.json",
        "\u{feff}{\r\n\t// Mine.\r\n\t\"servers\": {\r\n\t\t\"other\": {}, /* Old. */\r\n\t},\r\n}\r\n",
    );
    let before = files(workspace.root());
    run(&workspace, "setup --hook --yes", &[]);
    let edited = workspace.read(".vscode/mcp.json");
    assert!(edited.starts_with('\u{feff}') && !edited.replace("\r\n", "").contains('\n'));
    expect![[r#"
        {
          // Mine.
          "servers": {
            "other": {}, /* Old. */
            "lodemap": {
              "type": "stdio",
              "command": "lodemap",
              "args": ["-C", "${workspaceFolder}", "mcp"]
            },
          },
        }
        # Mine.
        model = "big"  # Slow.

        [mcp_servers.other]
        command = 'other'

        [mcp_servers.lodemap]
        command = "lodemap"
        args = ["mcp"]
    "#]]
    .assert_eq(&(edited[3..].replace('\r', "").replace('\t', "  ") + &workspace.read(".codex/config.toml")));
    assert_eq!(workspace.read(".claude/settings.json").matches("\"type\"").count(), 3);
    run(&workspace, "setup --undo --yes", &[]);
    assert_eq!(files(workspace.root()), before);
}

#[test]
fn what_the_user_added_to_the_entry_or_the_skill_stays() {
    let entry = json!({"type": "stdio", "command": "lodemap", "args": ["mcp", "--allow", ".."], "env": {"A": "b"}});
    let workspace = Workspace::new("//- .claude/skills/lodemap/SKILL.md\nMine.");
    run(&workspace, "setup claude --yes", &[]);
    workspace.write(".mcp.json", json!({"mcpServers": {"lodemap": entry}}).to_string());
    expect![[r#"
        keep .mcp.json
        keep .claude/settings.json
        keep .claude/skills/lodemap/SKILL.md
          you have made it your own

        nothing to change
    "#]]
    .assert_eq(&run(&workspace, "setup claude --yes", &[]));
}

#[test]
fn the_hook_after_edits_keeps_its_options_and_its_neighbours() {
    let hooks = |commands: &[&str]| {
        let hooks: Vec<_> = commands.iter().map(|command| json!({"type": "command", "command": command})).collect();
        json!({"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": hooks}]}})
    };
    let workspace = Workspace::new("");
    let found = || serde_json::from_str::<Value>(&workspace.read(".claude/settings.json")).unwrap();
    let tuned = hooks(&["fmt", "lodemap hook claude --after-edit --wait 3"]);
    workspace.write(".claude/settings.json", tuned.to_string());
    run(&workspace, "setup claude --yes", &[]);
    assert_eq!(found(), tuned);
    run(&workspace, "setup claude --undo --yes", &[]);
    assert_eq!(found(), hooks(&["fmt"]));
}

#[test]
fn a_shared_skill_goes_with_its_last_host() {
    let workspace = Workspace::new("");
    run(&workspace, "setup codex gemini --yes", &[]);
    let has_skill_without = |host| {
        run(&workspace, &format!("setup {host} --undo --yes"), &[]);
        workspace.root().join(".agents/skills/lodemap/SKILL.md").exists()
    };
    assert_eq!(["codex", "gemini"].map(has_skill_without), [true, false]);
}

#[test]
#[cfg(unix)]
fn a_file_that_cannot_be_parsed_or_lies_outside_is_left_untouched() {
    let workspace = Workspace::new(
        r#"
        //- .mcp.json
        {
          "mcpServers": {
        //- .codex/config.toml
        key = "secret
        //- .cursor/mcp.json
        {"mcpServers": []}
        //- ../outside/mcp.json
        {}
        "#,
    );
    workspace.write(".gemini/settings.json", b"\xff\xfe{\0}\0");
    std::os::unix::fs::symlink("../outside", workspace.root().join(".vscode")).unwrap();
    let before = files(workspace.root());
    let said = run(&workspace, &format!("setup {ALL} --yes"), &[]);
    expect![[r#"
        refuse .mcp.json
          line 2 is not valid JSON, so it is left as it is
        create .claude/settings.json
          + hooks.PostToolUse[] = {"hooks":[{"command":"lodemap hook claude --after-edit","type":"command"}],"matcher":"Edit|MultiEdit|Write|Bash|PowerShell"}
        create .claude/skills/lodemap/SKILL.md
        refuse .codex/config.toml
          line 1 is not valid TOML, so it is left as it is
        create .codex/hooks.json
          + hooks.PostToolUse[] = {"hooks":[{"command":"lodemap hook codex --after-edit","type":"command"}],"matcher":"apply_patch|Bash"}
        create .agents/skills/lodemap/SKILL.md
        refuse .cursor/mcp.json
          `mcpServers` is not an object, so it is left as it is
        create .cursor/hooks.json
          + hooks.postToolUse[] = {"command":"lodemap hook cursor --after-edit","matcher":"Write|StrReplace|Delete|Shell"}
        refuse .vscode/mcp.json
          a link leads from it out of the project, so it is left as it is
        create .github/hooks/lodemap.json
          + hooks.PostToolUse[] = {"command":"lodemap hook vscode --after-edit","type":"command"}
        refuse .gemini/settings.json
          it is not UTF-8, so it is left as it is

        done
        next: mend the files marked `refuse`, and repeat this
        next: lodemap doctor
        exit 1
    "#]]
    .assert_eq(&said);
    assert!(before.iter().all(|(path, text)| files(workspace.root())[path] == *text));
}

#[test]
fn credentials_stay_in_the_environment() {
    let workspace = Workspace::new("");
    let variables = [
        ("LODEMAP_STORE", "mongodb://ada:hunter2@127.0.0.1:1/team"),
        ("LODEMAP_TOKEN", "hunter2"),
        ("LODEMAP_ROLE", "person"),
    ];
    let mut seen = String::new();
    for arguments in ["", "--url https://map.example/"] {
        assert!(!run(&workspace, &format!("setup {ALL} --yes {arguments}"), &variables).contains("hunter2"));
        seen += &(settings(workspace.root()) + "\n");
    }
    seen += &run(&workspace, "setup claude --url https://ada:hunter2@map.example", &[]);
    assert!(!seen.contains("hunter2"));
    expect![[r#"
        .agents/skills/lodemap/SKILL.md
        .claude/settings.json: {"hooks":{"PostToolUse":[{"hooks":[{"command":"lodemap hook claude --after-edit","type":"command"}],"matcher":"Edit|MultiEdit|Write|Bash|PowerShell"}]}}
        .claude/skills/lodemap/SKILL.md
        .codex/config.toml:
        [mcp_servers.lodemap]
        command = "lodemap"
        args = ["mcp"]
        env_vars = ["LODEMAP_STORE"]

        [mcp_servers.lodemap.env]
        LODEMAP_EXPECTED_DATABASE = "team"
        .codex/hooks.json: {"hooks":{"PostToolUse":[{"hooks":[{"command":"lodemap hook codex --after-edit","type":"command"}],"matcher":"apply_patch|Bash"}]}}
        .cursor/hooks.json: {"hooks":{"postToolUse":[{"command":"lodemap hook cursor --after-edit","matcher":"Write|StrReplace|Delete|Shell"}]},"version":1}
        .cursor/mcp.json: {"mcpServers":{"lodemap":{"args":["-C","${workspaceFolder}","mcp"],"command":"lodemap","env":{"LODEMAP_EXPECTED_DATABASE":"team","LODEMAP_STORE":"${env:LODEMAP_STORE}"},"type":"stdio"}}}
        .gemini/settings.json: {"hooks":{"AfterTool":[{"hooks":[{"command":"lodemap hook gemini --after-edit","type":"command"}],"matcher":"write_file|replace|run_shell_command"}]},"mcpServers":{"lodemap":{"args":["mcp"],"command":"lodemap","env":{"LODEMAP_EXPECTED_DATABASE":"team","LODEMAP_STORE":"${LODEMAP_STORE}"}}}}
        .github/hooks/lodemap.json: {"hooks":{"PostToolUse":[{"command":"lodemap hook vscode --after-edit","type":"command"}]}}
        .mcp.json: {"mcpServers":{"lodemap":{"args":["mcp"],"command":"lodemap","env":{"LODEMAP_EXPECTED_DATABASE":"team","LODEMAP_STORE":"${LODEMAP_STORE:-}"},"type":"stdio"}}}
        .vscode/mcp.json: {"servers":{"lodemap":{"args":["-C","${workspaceFolder}","mcp"],"command":"lodemap","env":{"LODEMAP_EXPECTED_DATABASE":"team","LODEMAP_STORE":"${env:LODEMAP_STORE}"},"type":"stdio"}}}

        .agents/skills/lodemap/SKILL.md
        .claude/settings.json: {"hooks":{"PostToolUse":[{"hooks":[{"command":"lodemap hook claude --after-edit","type":"command"}],"matcher":"Edit|MultiEdit|Write|Bash|PowerShell"}]}}
        .claude/skills/lodemap/SKILL.md
        .codex/config.toml:
        [mcp_servers.lodemap]
        url = "https://map.example/mcp"
        bearer_token_env_var = "LODEMAP_TOKEN"
        .codex/hooks.json: {"hooks":{"PostToolUse":[{"hooks":[{"command":"lodemap hook codex --after-edit","type":"command"}],"matcher":"apply_patch|Bash"}]}}
        .cursor/hooks.json: {"hooks":{"postToolUse":[{"command":"lodemap hook cursor --after-edit","matcher":"Write|StrReplace|Delete|Shell"}]},"version":1}
        .cursor/mcp.json: {"mcpServers":{"lodemap":{"headers":{"Authorization":"Bearer ${env:LODEMAP_TOKEN}"},"url":"https://map.example/mcp"}}}
        .gemini/settings.json: {"hooks":{"AfterTool":[{"hooks":[{"command":"lodemap hook gemini --after-edit","type":"command"}],"matcher":"write_file|replace|run_shell_command"}]},"mcpServers":{"lodemap":{"headers":{"Authorization":"Bearer ${LODEMAP_TOKEN}"},"httpUrl":"https://map.example/mcp"}}}
        .github/hooks/lodemap.json: {"hooks":{"PostToolUse":[{"command":"lodemap hook vscode --after-edit","type":"command"}]}}
        .mcp.json: {"mcpServers":{"lodemap":{"headers":{"Authorization":"Bearer ${LODEMAP_TOKEN:-}"},"type":"http","url":"https://map.example/mcp"}}}
        .vscode/mcp.json: {"servers":{"lodemap":{"headers":{"Authorization":"Bearer ${env:LODEMAP_TOKEN}"},"type":"http","url":"https://map.example/mcp"}}}

        error[INVALID_ARGUMENT]: that is not a server's plain address
        next: give https://HOST[:PORT] and no more; the token goes in LODEMAP_TOKEN
        exit 2
    "#]].assert_eq(&seen);
}

#[test]
fn the_hook_gives_the_boot_pack_and_never_fails() {
    let workspace = Workspace::new(SHOP);
    workspace.check("hook claude", expect!["{}\n"]);
    let workspace = workspace.committed();
    workspace.run("work enter 'Add the French rate'");
    for (host, pointer) in [("claude", "/hookSpecificOutput/additionalContext"), ("cursor", "/additional_context")] {
        let output = workspace.json(&format!("hook {host}"));
        assert!(output.pointer(pointer).unwrap().as_str().unwrap().contains("Add the French rate"), "{output}");
    }
    let at_home = Outcome::of(workspace.command("hook codex").current_dir(workspace.home()), "");
    assert_eq!((at_home.status, &*at_home.stdout), (Some(0), "{}\n"));
}
