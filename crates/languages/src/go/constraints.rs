//! Under which options of `go test` a file is compiled, on the machine that is asked.

use std::collections::BTreeSet;
use std::env::consts;

use crate::toolkit::builds::Condition;
use crate::toolkit::paths;

const SYSTEMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris \
    wasip1 windows zos";
const PROCESSORS: &str = "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm";
/// The tags that an option of the same name sets.
const INSTRUMENTS: [&str; 3] = ["race", "msan", "asan"];

/// An expression that is nested deeper is not read.
const MAX_DEPTH: usize = 32;

pub(super) enum Constraint {
    Tag(String),
    Not(Box<Constraint>),
    All(Vec<Constraint>),
    Any(Vec<Constraint>),
}

/// The lines of a file that constrain it. They stand before its package clause.
pub(super) fn lines_of(text: &str) -> String {
    let top = text.lines().map(str::trim).take_while(|line| !line.starts_with("package "));
    top.filter(|line| expression_in(line).or(options_in(line)).is_some()).collect::<Vec<_>>().join("\n")
}

pub(super) fn is_instrument(tag: &str) -> bool {
    INSTRUMENTS.contains(&tag)
}

impl Constraint {
    /// That of a file, by its name and its [`lines_of`]. An expression that cannot be read is taken to hold.
    pub(super) fn of(path: &str, lines: &str) -> Constraint {
        let mut all: Vec<_> = platform_in(path).into_iter().map(|tag| Constraint::Tag(tag.to_owned())).collect();
        match lines.lines().find_map(expression_in) {
            Some(mut expression) => all.extend(alternatives(&mut expression, 0)),
            None => all.extend(lines.lines().filter_map(options_in).map(old_style)),
        }
        Constraint::All(all)
    }
}

impl Condition for Constraint {
    type Switch = String;

    fn switches(&self) -> Vec<String> {
        match self {
            Constraint::Tag(tag) => Vec::from_iter(is_given(tag).is_none().then(|| tag.clone())),
            Constraint::Not(operand) => operand.switches(),
            Constraint::All(operands) | Constraint::Any(operands) => operands.iter().flat_map(Self::switches).collect(),
        }
    }

    fn holds(&self, on: &BTreeSet<String>) -> bool {
        match self {
            Constraint::Tag(tag) => is_given(tag).unwrap_or_else(|| on.contains(tag)),
            Constraint::Not(operand) => !operand.holds(on),
            Constraint::All(operands) => operands.iter().all(|operand| operand.holds(on)),
            Constraint::Any(operands) => operands.iter().any(|operand| operand.holds(on)),
        }
    }

    fn is_harmless(tag: &String) -> bool {
        !is_instrument(tag)
    }
}

/// The system and the processor with which a file's name ends, as in `pipe_linux_arm64_test.go`.
pub(super) fn platform_in(path: &str) -> Vec<&str> {
    let name = paths::split(path).1.split('.').next().unwrap_or_default();
    let words: Vec<_> = name.trim_end_matches("_test").split('_').skip(1).collect();
    match words[..] {
        [.., system, processor] if is_in(SYSTEMS, system) && is_in(PROCESSORS, processor) => vec![system, processor],
        [.., last] if is_in(SYSTEMS, last) || is_in(PROCESSORS, last) => vec![last],
        _ => Vec::new(),
    }
}

/// The value of a tag that the toolchain decides, or that by custom keeps a file out of every build.
fn is_given(tag: &str) -> Option<bool> {
    let system = if consts::OS == "macos" { "darwin" } else { consts::OS };
    let processor = match consts::ARCH {
        "x86" => "386",
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "loongarch64" => "loong64",
        "powerpc64" => "ppc64le",
        other => other,
    };
    match tag {
        "gc" | "cgo" => Some(true),
        "ignore" | "gccgo" => Some(false),
        "unix" => Some(consts::FAMILY == "unix"),
        _ if is_in(SYSTEMS, tag) => Some(tag == system),
        _ if is_in(PROCESSORS, tag) => Some(tag == processor),
        _ if tag.starts_with("go1.") => Some(true),
        _ if tag.starts_with("goexperiment.") => Some(false),
        _ => None,
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

fn expression_in(line: &str) -> Option<&str> {
    line.strip_prefix("//go:build").filter(|rest| rest.starts_with(char::is_whitespace))
}

fn options_in(line: &str) -> Option<&str> {
    line.strip_prefix("//")?.trim_start().strip_prefix("+build ")
}

/// In a line of `+build`, a space means "or", and a comma "and".
fn old_style(options: &str) -> Constraint {
    let option =
        |option: &str| Constraint::All(option.split(',').filter_map(|mut term| operand(&mut term, 0)).collect());
    Constraint::Any(options.split_whitespace().map(option).collect())
}

fn alternatives(text: &mut &str, depth: usize) -> Option<Constraint> {
    let mut alternatives = Vec::new();
    loop {
        let mut operands = vec![operand(text, depth)?];
        while eat(text, "&&") {
            operands.push(operand(text, depth)?);
        }
        alternatives.push(Constraint::All(operands));
        if !eat(text, "||") {
            return Some(Constraint::Any(alternatives));
        }
    }
}

fn operand(text: &mut &str, depth: usize) -> Option<Constraint> {
    if depth > MAX_DEPTH {
        return None;
    }
    if eat(text, "!") {
        return Some(Constraint::Not(Box::new(operand(text, depth + 1)?)));
    }
    if eat(text, "(") {
        return alternatives(text, depth + 1).filter(|_| eat(text, ")"));
    }
    let length = text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').unwrap_or(text.len());
    let (tag, rest) = text.split_at(length);
    *text = rest;
    (!tag.is_empty()).then(|| Constraint::Tag(tag.to_owned()))
}

/// Skips spaces, and then the sign if it comes next.
fn eat(text: &mut &str, sign: &str) -> bool {
    *text = text.trim_start();
    text.strip_prefix(sign).map(|rest| *text = rest).is_some()
}
