//! What is apt to go wrong on Windows. Most of it can be asked of every system.

use std::fs::File;
use std::thread;
use std::time::{Duration, SystemTime};

use crate::harness::Workspace;

const SHOP: &str = "
    //- shop/tax.py
    def rate(country):
        return 19
    //- shop/cart.py
    from shop.tax import rate

    def total(prices):
        return sum(prices) * rate('de')
    //- other/tax.py
    def rate(country):
        return 20
";

#[test]
fn an_edit_that_keeps_size_and_date_is_in_the_map_and_in_the_diff() {
    let workspace = Workspace::new(SHOP);
    let date = SystemTime::now() - Duration::from_secs(3600);
    let file = workspace.root().join("shop/tax.py");
    let backdate = || File::options().write(true).open(&file)?.set_modified(date);
    backdate().unwrap();
    let workspace = workspace.committed();
    // Git tells times of change apart by whole seconds.
    thread::sleep(Duration::from_millis(1100));
    assert_eq!(workspace.json("impact")["risk"]["level"], "none");
    workspace.succeed("impact --check --format breaks");

    workspace.write("shop/tax.py", workspace.read("shop/tax.py").replace("rate", "toll"));
    backdate().unwrap();
    assert!(workspace.succeed("find toll").contains("shop/tax.py:1"));
    for command in ["impact --check --format breaks", "impact --check"] {
        assert_eq!(workspace.run(command).status, Some(1), "{command}");
    }
}

#[test]
fn a_checkout_with_crlf_is_unchanged_until_it_is_edited() {
    let workspace = Workspace::new(SHOP);
    workspace.write("notes.txt", "one\ntwo\n");
    let workspace = workspace.committed();
    workspace.git("config core.autocrlf true");
    workspace.git("rm -rq .");
    workspace.git("checkout -q HEAD .");
    workspace.git("update-index --assume-unchanged notes.txt");
    assert!(workspace.read("shop/cart.py").contains("\r\n"));
    let answer = workspace.json("impact");
    assert_eq!((answer["changed"].to_string(), answer["beyond_graph"].to_string()), ("[]".into(), "[]".into()));

    workspace.write("shop/cart.py", workspace.read("shop/cart.py").replace("'de'", "'de', 2020"));
    let answer = workspace.json("impact");
    assert_eq!(answer["changed"].as_array().unwrap().len(), 1);
    assert_eq!((&answer["broken"][0]["path"], &answer["broken"][0]["line"]), (&"shop/cart.py".into(), &4.into()));
}

#[test]
#[cfg(any(windows, target_os = "macos"))]
fn a_break_is_found_where_git_has_a_folder_in_another_letter_case() {
    let workspace = Workspace::new(&SHOP.replace("//- shop/", "//- Shop/")).committed();
    workspace.git("config core.ignorecase true");
    for (from, to) in [("Shop", "moved"), ("moved", "shop")] {
        std::fs::rename(workspace.root().join(from), workspace.root().join(to)).unwrap();
    }
    workspace.succeed("impact --check --format breaks");
    workspace.write("shop/tax.py", "def toll(country): ...\n");
    for command in ["impact --check --format breaks", "impact --check --since HEAD"] {
        let outcome = workspace.run(command);
        assert!(outcome.status == Some(1) && outcome.stdout.contains("shop/cart.py:1"), "{}", outcome.stdout);
    }
}

#[test]
fn each_spelling_of_a_path_is_the_same_target() {
    let workspace = Workspace::new(SHOP);
    let root = lodemap_system::with_slashes(workspace.root());
    let mut spellings = vec![
        r"shop\tax.py".to_owned(),
        r".\Shop\TAX.py".to_owned(),
        format!(r"{}\shop\tax.py", workspace.root().display()),
        format!("file:///{}/shop/tax.py", root.trim_start_matches('/')),
    ];
    if cfg!(windows) {
        let (drive, rest) = root.split_once(':').unwrap();
        let drive = drive.to_lowercase();
        spellings.extend([
            format!("{root}/shop/tax.py").to_uppercase(),
            format!("{drive}:{rest}/shop/tax.py"),
            format!("/{drive}{rest}/shop/tax.py"),
            format!("file:///{drive}%3A{rest}/shop/tax.py"),
            format!(r"\\?\{}\shop\tax.py", workspace.root().display()),
        ]);
    }
    for (path, place) in spellings.iter().flat_map(|path| [(path, ":2"), (path, "::rate")]) {
        let output = workspace.command("explore --view source").arg(format!("{path}{place}")).output().unwrap();
        assert!(output.stdout.starts_with(b"shop/tax.py:1 rate\n"), "{path}{place}: {output:?}");
    }
}

#[test]
fn a_traceback_finds_its_file_in_any_letter_case() {
    let workspace = Workspace::new(SHOP);
    for folder in ["shop", "other"] {
        let path = format!(r"c:\Users\Jo Doe\src\{}\Tax.py", folder.to_uppercase());
        let task = format!("Traceback (most recent call last):\r\n  File \"{path}\", line 2, in rate\r\nKeyError\r\n");
        let output = workspace.command("--json north").arg(task).output().unwrap();
        let answer: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(answer["focus"][0]["path"], format!("{folder}/tax.py"), "{answer}");
    }
}

#[test]
#[cfg(windows)]
fn a_printed_command_runs_in_cmd() {
    use std::os::windows::process::CommandExt;

    let workspace = Workspace::new(
        r#"
        //- my api/pytest.ini
        //- my api/tax.py
        def rate(): return 19
        //- my api/test_a & b.py
        from tax import rate
        def test_one(): rate()
        def test_other(): ...
        //- my api/pytest.cmd
        @echo %*
        "#,
    );
    let output = workspace.command("--json impact rate").env_remove("MSYSTEM").output().unwrap();
    let answer: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let command = answer["commands"]["first"][0].as_str().unwrap();
    assert_eq!(command, r#"(pushd "my api" && pytest "test_a & b.py::test_one" && popd)"#);
    let ran = workspace.program("cmd").arg("/c").raw_arg(command).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&ran.stdout).trim(), r#""test_a & b.py::test_one""#);
}

#[test]
#[cfg(windows)]
fn a_hook_starts_from_a_folder_with_a_space_in_cmd_and_in_a_posix_shell() {
    use std::os::windows::process::CommandExt;

    let workspace = Workspace::new(SHOP).committed();
    let program = workspace.home().join(r"Jo Doe\lodemap.exe");
    std::fs::create_dir(program.parent().unwrap()).unwrap();
    std::fs::hard_link(env!("CARGO_BIN_EXE_lodemap"), &program).unwrap();
    workspace.program(&program).args(["setup", "vscode", "--user", "--yes"]).output().unwrap();
    assert!(workspace.home().join(r"AppData\Roaming\Code\User\mcp.json").exists());

    let hooks: serde_json::Value =
        serde_json::from_str(&workspace.read("../home/.copilot/hooks/lodemap.json")).unwrap();
    let hook = hooks["hooks"]["PostToolUse"][0]["command"].as_str().unwrap();
    assert!(hook.ends_with(r#"/home/"Jo Doe"/lodemap.exe hook vscode --after-edit"#), "{hook}");
    assert_eq!(workspace.program("cmd").arg("/c").raw_arg(hook).output().unwrap().stdout, b"{}\n");
    assert_eq!(workspace.program("sh").args(["-c", hook]).output().unwrap().stdout, b"{}\n");
}
