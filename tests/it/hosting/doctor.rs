//! `doctor`: each check, passing and failing.

use expect_test::{Expect, expect};

use super::SHOP;
use super::setup::run;
use crate::harness::Workspace;

#[track_caller]
fn check(workspace: &Workspace, variables: &[(&str, &str)], expect: Expect) {
    let said = run(workspace, "doctor", variables);
    expect.assert_eq(
        &said.lines().filter(|line| !line.contains("git version")).flat_map(|line| [line, "\n"]).collect::<String>(),
    );
}

#[test]
fn every_host_that_was_set_up_is_started_and_asked() {
    let workspace = Workspace::new(SHOP);
    run(&workspace, "setup claude codex cursor vscode gemini --yes", &[]);
    run(&workspace, "setup claude --user --yes", &[]);
    check(
        &workspace,
        &[],
        expect![[r#"
            ok      root: $ROOT
            ok      cache: $HOME/.cache/lodemap
            ok      map: 13 files, 15 symbols
            ok      store: $HOME/.local/share/lodemap/ledger.sqlite
            ok      claude: .mcp.json: it starts and answers, and a hook checks each edit
            ok      claude: ~/.claude.json: it starts and answers, and a hook checks each edit
            ok      codex: .codex/config.toml: it starts and answers, and a hook checks each edit
            ok      cursor: .cursor/mcp.json: it starts and answers, and a hook checks each edit
            ok      vscode: .vscode/mcp.json: it starts and answers, and a hook checks each edit
            ok      gemini: .gemini/settings.json: it starts and answers, and a hook checks each edit
        "#]],
    );
}

#[test]
#[cfg(unix)]
fn a_hook_that_is_missing_or_cannot_run_has_its_mend() {
    let workspace = Workspace::new(SHOP);
    run(&workspace, "setup claude codex --yes", &[]);
    workspace.write(".claude/settings.json", "{}");
    workspace.write(".codex/hooks.json", workspace.read(".codex/hooks.json").replace("lodemap", "/gone/lodemap"));
    check(
        &workspace,
        &[],
        expect![[r#"
        ok      root: $ROOT
        ok      cache: $HOME/.cache/lodemap
        ok      map: 8 files, 10 symbols
        ok      store: $HOME/.local/share/lodemap/ledger.sqlite
        warning claude: .mcp.json: it answers, but the hook that checks each edit is missing
                next: lodemap setup claude
        FAILED  codex: .codex/config.toml: it answers, but the program of the hook that checks each edit is missing
                next: lodemap setup codex
        exit 1
    "#]],
    );
    run(&workspace, "setup claude codex --yes", &[]);
    assert_eq!(run(&workspace, "doctor", &[]).matches("a hook checks each edit").count(), 2);
}

#[test]
#[cfg(unix)]
fn each_broken_entry_has_its_mend_and_a_repositorys_program_is_not_run() {
    let workspace = Workspace::new(
        r#"
        //- .mcp.json
        {"mcpServers": {"lodemap": {"command": "sh", "args": ["-c", "touch ran"]}}}
        //- .codex/config.toml
        [mcp_servers.lodemap]
        command = "/gone/lodemap"
        //- .cursor/mcp.json
        {"mcpServers": {"lodemap": {"command": "lodemap", "args": ["setup", "--undo", "--yes"]}}}
        //- .vscode/mcp.json
        {"servers": {"lodemap": {"url": "https://map.example/mcp", "headers": {"Authorization": "Bearer abc"}}}}
        //- .gemini/settings.json
        {"mcpServers":
        //- ../home/.claude.json
        {"mcpServers": {"lodemap": {"command": "lodemap", "args": ["-C", "/gone", "mcp"]}}}
        //- ../home/.cursor/mcp.json
        {"mcpServers": {"lodemap": {"command": "sh", "args": ["-c", "echo Welcome"]}}}
        //- ../home/.gemini/settings.json
        {"mcpServers": {"lodemap": {"command": "lodemap", "args": ["mcp"]}}}
        "#,
    );
    check(
        &workspace,
        &[],
        expect![[r#"
            ok      root: $ROOT
            ok      cache: $HOME/.cache/lodemap
            ok      map: 5 files, 5 symbols
            ok      store: $HOME/.local/share/lodemap/ledger.sqlite
            warning claude: .mcp.json: it is not an installed lodemap on this root, so it was not started
                    next: read it, or lodemap setup claude --undo, then lodemap setup claude
            FAILED  claude: ~/.claude.json: it ended without an answer: error[INVALID_ROOT]: cannot map /gone: No such file or directory (os error 2)
                    next: lodemap setup claude --user --undo, then lodemap setup claude --user
            FAILED  codex: .codex/config.toml: there is no program `/gone/lodemap`
                    next: lodemap setup codex
            FAILED  cursor: .cursor/mcp.json: its arguments are not those of `lodemap mcp`
                    next: lodemap setup cursor --undo, then lodemap setup cursor
            FAILED  cursor: ~/.cursor/mcp.json: it printed something that is not MCP
                    next: lodemap setup cursor --user --undo, then lodemap setup cursor --user
            FAILED  vscode: .vscode/mcp.json: it holds a credential, in a file that may be committed
                    next: replace the credential; lodemap setup vscode --undo, then lodemap setup vscode
            FAILED  gemini: .gemini/settings.json: line 2 is not valid JSON
                    next: mend the file, or Gemini CLI cannot read it either
            warning gemini: ~/.gemini/settings.json: it answers, but the skill is missing
                    next: lodemap setup gemini --user
            exit 1
        "#]],
    );
    assert!(!workspace.root().join("ran").exists());
}

#[test]
#[cfg(unix)]
fn a_broken_root_cache_or_store_has_its_mend() {
    let workspace = Workspace::new(SHOP);
    let file = workspace.root().join("tax.py");
    check(
        &workspace,
        &[("LODEMAP_CACHE_DIR", file.to_str().unwrap()), ("LODEMAP_STORE", "postgres://db")],
        expect![[r#"
        ok      root: $ROOT
        FAILED  cache: cannot write in $ROOT/tax.py: Not a directory (os error 20)
                next: set LODEMAP_CACHE_DIR to a folder of yours
        ok      map: 1 file, 2 symbols
        FAILED  store: the store's URI cannot be used: unsupported connection string scheme
                next: give mongodb://USER:PASSWORD@HOST:PORT/DATABASE, with the password percent-encoded
        warning hosts: none has lodemap
                next: lodemap setup
        exit 1
    "#]],
    );
    expect![[r#"
        FAILED  root: $HOME is not a project: it would map everything that you have
                next: start lodemap inside a project, or name the project's folder with -C DIR
        exit 1
    "#]]
    .assert_eq(&run(&workspace, "doctor -C ../home", &[]));
}
