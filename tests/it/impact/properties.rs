//! What holds of every diff: none of its paths is missing, and `layout` is said only where the syntax trees agree.

use std::collections::BTreeSet;

use lodemap_grammars::Language;
use serde_json::Value;
use tree_sitter::{Node, Parser};

use super::{commit, committed};
use crate::harness::{Outcome, Workspace};

const SAMPLES: [(&str, &str); 6] = [
    (
        "py",
        "import os\nif os.a:\n    b('c d')\n    e = 1\nf(e)\nclass A:\n    x = 1\n    y = [x, 2]\n    def m(self, t):\n        \
         if t[1]:\n            return (t.a + 1).b\n        return not t, f'{t:>3}'\n",
    ),
    (
        "tsx",
        "import { a } from 'a'\nlet b = [1, 2]\nexport function f(c: (A | B) & C) {\n  for (b; ; ) g(c)\n  if (a) b = -c\n  \
         return (a + b).d\n}\nconst h = () => <p>one <b>{a}</b></p>\n",
    ),
    (
        "rs",
        "use a::{b, c};\nconst D: (u8, u8) = (1, 2);\nimpl<T: E> F<T> {\n    fn g(&self, (h,): (u8,)) -> u8 {\n        \
         match h { 1 => (h + 1) * 2, _ => { i(h); 3 } }\n    }\n}\n",
    ),
    (
        "go",
        "package a\nconst (\n\tB = iota\n\tC\n)\nfunc d(e []int) int {\n\tfor i := 0; i < 2; i++ {\n\t\tf(e[i], -i)\n\t}\n\t\
         return len(e)\n}\n",
    ),
    ("rb", "class A\n  B = [1, 2]\n  def c(d)\n    e d\n    f - 1\n    return g [1] if d\n  end\nend\n"),
    ("c", "#define A 1\n#if A\nint b = -1;\n#endif\nint c(int d) {\n  if (d) return b;\n  return e(d, \"f g\");\n}\n"),
];
const MUTANTS: usize = 60;
/// What formatters add and drop, and so what a hash may wrongly overlook.
const INSERTIONS: [&str; 6] = [" ", "\n", "    ", ",", ";", "\n\n"];

#[test]
fn layout_is_said_only_if_the_syntax_trees_agree() {
    let seeds = std::env::var("LODEMAP_TEST_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let files =
            SAMPLES.iter().flat_map(|&(ending, text)| (0..MUTANTS).map(move |n| (format!("f{n}.{ending}"), text)));
        let workspace = committed("//- README.md");
        files.clone().for_each(|(path, text)| workspace.write(&path, text));
        commit(&workspace);
        let mutants: Vec<_> = files.map(|(path, text)| (path, text, mutated(text, &mut random))).collect();
        mutants.iter().for_each(|(path, _, mutant)| workspace.write(path, mutant));

        let answer = workspace.json("impact --limit 0");
        assert_lists_every_path(&workspace, &answer, "HEAD");
        let is_code = |changed: &&Value| changed["change"] != "layout";
        let with_code: BTreeSet<_> =
            items(&answer, "changed").filter(is_code).filter_map(|it| it["path"].as_str()).collect();
        let layouts: Vec<_> = mutants.iter().filter(|(path, ..)| !with_code.contains(path.as_str())).collect();
        for (path, text, mutant) in &layouts {
            let original = tree(path, text).unwrap_or_else(|| panic!("the sample for {path} does not parse"));
            assert_eq!(tree(path, mutant), Some(original), "seed {seed}, {path}:\n{mutant}");
        }
        assert!(layouts.len() > MUTANTS && with_code.len() > MUTANTS, "both kinds of edit were made");
    }
}

#[cfg(unix)]
#[test]
fn every_path_of_a_diff_is_in_the_answer() {
    let paths = ["a.py", "b/c.ts", "b/d.rs", "e.html", "f.bin", "node_modules/g.js", "Cargo.toml", "h é.go", "i.md"];
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let workspace = Workspace::new("");
        paths.iter().for_each(|path| workspace.write(path, "a = 1\n"));
        workspace.git("init -q");
        commit(&workspace);
        for path in paths {
            let file = workspace.root().join(path);
            match random.u8(..9) {
                0 => workspace.write(path, "a = 1\r\n"),
                1 => workspace.write(path, "a = 1\n\n"),
                2 => workspace.write(path, "a = \0"),
                3 => workspace.write(path, ""),
                4 => std::fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap(),
                5 => workspace.git(&format!("rm -q --cached '{path}'")),
                6 => workspace.git(&format!("mv '{path}' '{}'", path.replacen('.', "2.", 1))),
                7 => std::fs::remove_file(file).unwrap(),
                _ => {
                    std::fs::remove_file(&file).unwrap();
                    std::os::unix::fs::symlink("nowhere", file).unwrap();
                }
            }
        }
        assert_lists_every_path(&workspace, &workspace.json("impact --limit 0"), "HEAD");
        workspace.git("add -A");
        assert_lists_every_path(&workspace, &workspace.json("impact --limit 0 --staged"), "--staged");
        commit(&workspace);
        assert_lists_every_path(&workspace, &workspace.json("impact --limit 0 --since HEAD~"), "HEAD~");
    }
}

#[track_caller]
fn assert_lists_every_path(workspace: &Workspace, answer: &Value, against: &str) {
    let listing =
        Outcome::of(workspace.program("git").args(["diff", "--name-only", "--no-renames", "-z", against]), "");
    let listed =
        items(answer, "changed").chain(items(answer, "beyond_graph")).flat_map(|item| [&item["path"], &item["was"]]);
    let listed: BTreeSet<_> = listed.filter_map(|id| id.as_str()?.split("::").next()).collect();
    assert!(!listing.stdout.is_empty());
    for path in listing.stdout.split_terminator('\0') {
        assert!(listed.contains(path), "{path} is missing from {listed:?}");
    }
}

fn items<'a>(answer: &'a Value, list: &str) -> impl Iterator<Item = &'a Value> {
    answer[list].as_array().unwrap_or_else(|| panic!("{answer}")).iter()
}

/// One small edit: a character of layout comes or goes, two lines swap, or a pair of parentheses goes.
fn mutated(text: &str, random: &mut fastrand::Rng) -> String {
    let mut mutant = text.to_owned();
    let place_of = |random: &mut fastrand::Rng, wanted: &[char]| {
        random.choice(text.match_indices(wanted).map(|(at, _)| at).collect::<Vec<_>>()).unwrap()
    };
    match random.u8(..6) {
        0..3 => {
            mutant.insert_str(place_of(random, &[' ', '\n', '(', ')', ']', '}']), random.choice(INSERTIONS).unwrap())
        }
        3 => _ = mutant.remove(place_of(random, &[' ', '\n', ',', ';'])),
        4 => {
            let mut lines: Vec<_> = text.split_inclusive('\n').collect();
            let line = random.usize(1..lines.len());
            lines.swap(line - 1, line);
            mutant = lines.concat();
        }
        _ => {
            let opening = place_of(random, &['(']);
            mutant.remove(opening + text[opening..].find(')').unwrap());
            mutant.remove(opening);
        }
    }
    mutant
}

/// The named nodes with their roles and words, without the wrappers that only hold brackets. `None` if it has an error.
fn tree(path: &str, text: &str) -> Option<String> {
    fn describe(node: Node<'_>, text: &str) -> String {
        let mut cursor = node.walk();
        let children: Vec<_> = node.children(&mut cursor).enumerate().collect();
        let is_punctuation = |child: &Node<'_>| ["(", ")", ",", ";", "\n", "empty_statement"].contains(&child.kind());
        let is_blank = |child: &Node<'_>| child.kind() == "jsx_text" && text[child.byte_range()].trim().is_empty();
        let parts =
            children.iter().filter(|(_, child)| !is_punctuation(child) && !is_blank(child)).map(|&(index, child)| {
                format!("{}:{}", node.field_name_for_child(index as u32).unwrap_or_default(), describe(child, text))
            });
        let parts = parts.collect::<Vec<_>>().join(" ");
        match node.kind() {
            "jsx_text" | "preproc_arg" => text[node.byte_range()].trim().to_owned(),
            "format_specifier" => text[node.byte_range()].to_owned(),
            _ if children.is_empty() => text[node.byte_range()].to_owned(),
            kind if kind.starts_with("parenthesized") => parts.trim_start_matches(':').to_owned(),
            kind => format!("({kind} {parts})"),
        }
    }
    let mut parser = Parser::new();
    parser.set_language(&Language::of_path(path).unwrap().grammar()).unwrap();
    let tree = parser.parse(text, None).unwrap();
    (!tree.root_node().has_error()).then(|| describe(tree.root_node(), text))
}
