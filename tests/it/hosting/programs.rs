//! Which program `setup` names, by how lodemap was installed. `tests/install` does this with the real installers.

use std::path::PathBuf;
use std::{env, fs};

use serde_json::Value;

use super::SHOP;
use crate::harness::{Outcome, Workspace};

/// Puts the binary in a folder under the home folder, and runs it with that folder on the `PATH`.
fn run_from(workspace: &Workspace, folder: &str, arguments: &[&str]) -> String {
    let folder = workspace.home().join(folder);
    let program = folder.join("lodemap").with_extension(env::consts::EXE_EXTENSION);
    if !program.exists() {
        fs::create_dir_all(&folder).unwrap();
        fs::copy(env!("CARGO_BIN_EXE_lodemap"), &program).unwrap();
    }
    let path = env::join_paths([folder].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));
    workspace.transcript(&Outcome::of(workspace.program(program).args(arguments).env("PATH", path.unwrap()), ""))
}

fn named_program(workspace: &Workspace) -> PathBuf {
    let settings: Value = serde_json::from_str(&workspace.read(".mcp.json")).unwrap();
    settings["mcpServers"]["lodemap"]["command"].as_str().unwrap().into()
}

#[test]
fn a_program_in_a_cache_is_copied_and_starts_once_that_is_cleared() {
    for (cache, folder) in [(".npm", "_npx/1f/node_modules/lodemap-any/bin"), ("uv", "archive-v0/1f/bin")] {
        let workspace = Workspace::new(SHOP);
        workspace.add("//- ../home/uv/CACHEDIR.TAG\n//- ../home/uv/archive-v0/1f/pyvenv.cfg");
        let setup = |flag| run_from(&workspace, &format!("{cache}/{folder}"), &["setup", "claude", flag]);
        assert!(setup("--dry-run").starts_with("create $DATA/bin/lodemap"));
        assert!(!workspace.home().with_file_name("data").join("bin").exists());
        setup("--yes");
        assert_eq!(setup("--yes").lines().last(), Some("nothing to change"));

        fs::remove_dir_all(workspace.home().join(cache)).unwrap();
        let doctor = Outcome::of(workspace.program(named_program(&workspace)).arg("doctor"), "").stdout;
        assert!(doctor.contains("it starts and answers, and a hook checks each edit"), "{doctor}");
    }
}

#[test]
fn a_program_in_an_environment_is_named_by_its_path_since_a_host_does_not_activate_that() {
    let workspace = Workspace::new("//- ../home/venv/CACHEDIR.TAG\n//- ../home/venv/pyvenv.cfg");
    run_from(&workspace, "venv/bin", &["setup", "claude", "--yes"]);
    assert_eq!(named_program(&workspace).parent().unwrap(), workspace.home().join("venv/bin"));
}
