//! Keeps the commands alike, and the reference in `docs/commands.md` equal to them. `UPDATE_EXPECT=1` rewrites it.

use clap::{Arg, Command, CommandFactory};
use lodemap_answer::Code;

use crate::arguments::Arguments;

const MARK: &str = "<!-- The rest of this page is generated: UPDATE_EXPECT=1 cargo test -p lodemap-cli -->\n";

#[test]
fn the_reference_is_current() {
    let page = expect_test::expect_file!["../../../docs/commands.md"];
    let written = page.data();
    let (prose, _) = written.split_once(MARK).unwrap();
    let mut lines = ["", "## Error codes", "", "| code | exit | meaning |", "|---|---|---|"].map(String::from).to_vec();
    for code in Code::ALL {
        lines.push(format!("| `{}` | {} | {} |", code.as_str(), code.exit_status(), code.meaning()));
    }
    lines.extend(["", "## Reference"].map(String::from));
    let mut top = Arguments::command().disable_help_subcommand(true);
    top.build();
    describe(&top, "lodemap", &[], &mut lines);
    page.assert_eq(&format!("{prose}{MARK}{}\n", lines.join("\n")));
}

#[test]
fn all_commands_keep_the_same_conventions() {
    let mut faults = Vec::new();
    let mut commands = vec![Arguments::command()];
    while let Some(command) = commands.pop() {
        let helps = command.get_arguments().filter_map(Arg::get_help).chain(command.get_about());
        for help in helps.map(ToString::to_string) {
            if help.starts_with(char::is_lowercase) || help.ends_with('.') {
                faults.push(format!("{command}: `{help}` is no label"));
            }
        }
        for arg in command.get_arguments().filter(|arg| arg.get_action().takes_values()) {
            if !arg.get_possible_values().is_empty() && !arg.is_ignore_case_set() {
                faults.push(format!("{command}: {} minds case", arg.get_id()));
            }
        }
        commands.extend(command.get_subcommands().cloned());
    }
    assert_eq!(faults, [""; 0]);
}

/// `inherited` are the arguments of the command above, whose global ones are not listed again.
fn describe(command: &Command, name: &str, inherited: &[&Arg], lines: &mut Vec<String>) {
    lines.push(format!("\n### `{name}`\n\n{}.", command.get_about().unwrap()));
    let arguments: Vec<&Arg> = command.get_arguments().collect();
    let is_inherited =
        |arg: &Arg| inherited.iter().any(|above| above.is_global_set() && above.get_id() == arg.get_id());
    let own = arguments.iter().filter(|arg| !is_inherited(arg) && arg.get_id() != "help");
    let rows: Vec<String> = own.map(|arg| format!("| `{arg}` | {} |", meaning(arg).replace('|', "\\|"))).collect();
    if !rows.is_empty() {
        lines.push(format!("\n| argument | meaning |\n|---|---|\n{}", rows.join("\n")));
    }
    for inner in command.get_subcommands() {
        describe(inner, &format!("{name} {}", inner.get_name()), &arguments, lines);
    }
}

fn meaning(arg: &Arg) -> String {
    let mut parts = vec![arg.get_help().unwrap_or_else(|| panic!("{arg} has no help")).to_string()];
    if arg.get_action().takes_values() {
        parts.extend(arg.get_possible_values().iter().map(|value| match value.get_help() {
            Some(help) => format!("`{}`: {help}", value.get_name()),
            None => format!("`{}`", value.get_name()),
        }));
        parts.extend(arg.get_default_values().iter().map(|value| format!("Default: `{}`", value.display())));
    }
    parts.extend(arg.get_env().map(|variable| format!("Or set `{}`", variable.display())));
    parts.join("<br>")
}
