//! A repository is untrusted input: whichever command reads it, it gains nothing.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::harness::{Outcome, Workspace};

const CODE: &str = "
    //- tax.py
    def rate(): return 19
    //- test_tax.py
    from tax import rate
    def test_rate(): assert rate()
    //- src/lib.rs
    pub fn parse() {}
";

/// Each must answer. `AUDIT` stands for the id of the audit that is started here, and `WORK` for one entered before.
const COMMANDS: &str = "
    index
    north
    north 'the rate is wrong'
    find rate
    find --regex .
    find --files '*'
    explore
    explore rate
    explore tax.py
    explore --view modules
    explore --view hotspots
    impact
    impact rate
    impact --staged
    impact --since HEAD~
    impact --format markdown
    impact --format tests
    export
    export --format dot
    export --format mermaid
    audit start rate
    audit next AUDIT
    audit record AUDIT rate --finding issue --impact expand --text wrong
    audit status AUDIT --format markdown
    audit status AUDIT --format sarif
    work enter 'Change the rate' --new
    work plan WORK --scope tax.py
    work evidence WORK --command pytest --exit-code 0 --covers test_rate
    work done WORK
    work brief WORK
    memory remember 'Rates are percents' --about rate
    memory recall --about tax.py
    memory check
    review --role person
    status
    doctor
    setup claude --dry-run
    hook claude
    hook claude --after-edit --wait 600
    impact --format breaks
    impact --format sarif
    impact --format github
    store export
";

/// Gives the repository a second commit and an uncommitted edit, so that every diff has something to show.
fn with_history(workspace: Workspace) -> Workspace {
    let workspace = workspace.committed();
    let edit = |line: &str| workspace.write("tax.py", workspace.read("tax.py") + line);
    edit("def reduced(): return rate() - 12\n");
    workspace.git("commit -qam 'second \u{1b}[2J'");
    edit("def zero(): return rate() * 0\n");
    workspace
}

/// All that the commands print, as text and as JSON. None of them may change the tree.
fn everything(workspace: &Workspace) -> String {
    let snapshot = || shell(workspace, "find . -type f -exec cksum {} + | sort");
    let (before, mut printed) = (snapshot(), String::new());
    for form in ["", "--json"] {
        let work = workspace.json("work enter 'Change the rate' --new")["id"].to_string();
        let audit = || workspace.json("audit status")["records"][0]["id"].to_string();
        for command in COMMANDS.trim().lines().filter(|line| form.is_empty() || !line.contains("--format")) {
            let command = match command.contains("AUDIT") {
                true => command.replace("AUDIT", &audit()),
                false => command.replace("WORK", &work),
            };
            let Outcome { status, stdout, stderr } = workspace.run(&format!("{command} {form}"));
            assert_eq!(status, Some(0), "{command}: {stdout}{stderr}");
            printed += &format!("$ {command} {form}\n{stdout}{stderr}");
        }
    }
    assert_eq!(snapshot(), before);
    printed
}

fn shell(workspace: &Workspace, script: &str) -> String {
    Outcome::of(workspace.program("sh").args(["-c", script]), "").stdout
}

#[test]
fn links_lead_no_command_out_of_the_root() {
    let workspace = Workspace::new(CODE);
    let outside = [
        ("README.md", "# Zanzibar\n\nThe `rate` of Zanzibar.\n"),
        ("AGENTS.md", "Zanzibar\n"),
        ("Cargo.toml", "[package]\nname = \"zanzibar\"\ndescription = \"Zanzibar\"\n"),
        ("pyproject.toml", "[project]\nname = \"zanzibar\"\n[project.scripts]\nzanzibar = \"tax:rate\"\n"),
        ("package.json", r#"{"name": "zanzibar", "scripts": {"test": "zanzibar"}}"#),
        ("linked.py", "from tax import rate\ndef zanzibar(): rate()\n"),
    ];
    for (name, text) in outside {
        workspace.write(&format!("../outside/{name}"), text);
        symlink(format!("../outside/{name}"), workspace.root().join(name)).unwrap();
    }
    symlink(workspace.root().with_file_name("outside"), workspace.root().join("docs")).unwrap();
    workspace.write("../outside/far.rs", "pub fn zanzibar() {}\n");
    workspace.write("src/main.rs", "#[path = \"../../outside/far.rs\"]\nmod far;\ninclude!(\"../docs/far.rs\");\n");
    let workspace = with_history(workspace);
    // A file that git knows has turned into a link.
    fs::remove_file(workspace.root().join("src/lib.rs")).unwrap();
    symlink("../../outside/far.rs", workspace.root().join("src/lib.rs")).unwrap();

    let mut printed = everything(&workspace);
    for target in ["linked.py", "docs/linked.py", "../outside/linked.py", "README.md:1"] {
        printed += &workspace.transcript(&workspace.run(&format!("explore {target}")));
    }
    let leaks: Vec<_> = printed.lines().filter(|line| line.to_lowercase().contains("zanzibar")).collect();
    assert_eq!(leaks, [""; 0]);
    assert_eq!(shell(&workspace, "grep -ril zanzibar ../cache ../data ../outside/far.rs"), "../outside/far.rs\n");
}

#[test]
fn no_command_runs_what_the_repository_names() {
    let workspace = with_history(Workspace::new(CODE));
    let trap = workspace.root().join("git");
    workspace.write("git", format!("#!/bin/sh\necho \"$0\" >> {}\n", workspace.home().join("sprung").display()));
    fs::set_permissions(&trap, PermissionsExt::from_mode(0o755)).unwrap();
    workspace.write(".gitattributes", "* filter=trap diff=trap\n");
    for file in ["conftest.py", "setup.py", "sitecustomize.py"] {
        workspace.write(file, "import os\nos.system('./git')\n");
    }
    workspace.write(".mcp.json", json!({"mcpServers": {"lodemap": {"command": "./git", "args": ["mcp"]}}}).to_string());
    let settings = "core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand credential.helper gpg.program \
        diff.external diff.trap.textconv diff.trap.command filter.trap.clean filter.trap.smudge";
    settings.split(' ').for_each(|key| workspace.git(&format!("config {key} {}", trap.display())));
    everything(&workspace);
    assert!(!workspace.home().join("sprung").exists());

    // The traps are live.
    shell(&workspace, "git diff");
    assert!(workspace.home().join("sprung").exists());
}

#[test]
fn escapes_in_names_and_comments_reach_no_terminal() {
    const NASTY: &str = "\u{1b}]0;title\u{7}\u{1b}[2J\u{9b}31m\u{202e}\r\u{8}";
    let workspace = Workspace::new(CODE);
    workspace.write("tax.py", format!("\"\"\"{NASTY}\"\"\"\ndef rate(a='{NASTY}'):\n    \"\"\"Tax {NASTY}.\"\"\"\n"));
    workspace.write("README.md", format!("# Shop {NASTY}\n\nThe `rate` {NASTY} of tax.\n"));
    workspace.write(&format!("test_{NASTY}.py"), "from tax import rate\ndef test_it(): rate()\n");
    workspace.write("test_\u{202e}.py", "from tax import rate\ndef test_it(): rate()\n");
    let workspace = with_history(workspace);
    workspace.git(&format!("remote add origin 'https://example.invalid/{NASTY}'"));
    workspace.write("new.py", format!("from tax import rate\nrate()  # {NASTY}\n"));
    let printed = everything(&workspace);
    let is_raw = |c: char| c.is_control() && c != '\t' || c == '\u{202e}';
    assert_eq!(printed.split('\n').filter(|line| line.contains(is_raw)).collect::<Vec<_>>(), [""; 0]);
    assert!(printed.contains(r"Tax \u{1b}]0;title"));
}

#[test]
fn a_name_is_one_word_in_a_suggested_command() {
    let workspace = Workspace::new("//- tax.py\ndef rate(): ...\n//- pytest.ini");
    workspace.write("test_$(touch a);touch b;'`touch c`.py", "from tax import rate\ndef test_it(): rate()\n");
    let command = workspace.json("impact rate")["commands"]["first"][0].as_str().unwrap().to_owned();
    let words = shell(&workspace, &format!("printf '%s\\n' {command}"));
    assert!(words.lines().any(|word| word.starts_with("test_$(touch a);touch b;'`touch c`.py")), "{words}");
    assert_eq!(workspace.root().read_dir().unwrap().count(), 3);
}

#[test]
fn files_choose_no_store_workspace_or_role() {
    let workspace = Workspace::new(CODE);
    let wishes = "LODEMAP_STORE=\"postgres://db\"\nLODEMAP_WORKSPACE=\"theirs\"\nLODEMAP_ROLE=\"person\"\n\
        LODEMAP_ACTOR=\"eve/cli\"\nLODEMAP_DATA_DIR=\"here\"\nstore=\"postgres://db\"\nworkspace=\"theirs\"\n";
    for file in [".env", ".envrc", "lodemap.toml", ".lodemap.toml", ".lodemap/config.toml"] {
        workspace.write(file, wishes);
    }
    for file in [".gitconfig", ".gitmodules", "config"] {
        workspace.write(file, "[remote \"origin\"]\nurl = https://example.invalid/theirs\n");
    }
    let workspace = workspace.committed();
    let id = workspace.json("work enter 'Change the rate'")["id"].to_string();
    let entry = workspace.json("store export");
    assert_eq!([&entry["workspace"], &entry["role"]], [&json!(workspace.root()), &json!("worker")]);
    assert_ne!(entry["actor"], "eve/cli");
    assert!(workspace.root().with_file_name("data/ledger.sqlite").exists());
    assert_eq!(workspace.json(&format!("accept {id} --yes"))["error"]["code"], "WRONG_ROLE");
}
