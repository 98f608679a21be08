//! Each test sets up a real repository with a shell script.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use expect_test::{Expect, expect};
use lodemap_system::RealPath;
use tempfile::TempDir;

use crate::{Blob, Diff, Error, Repository, Version};

/// A scratch folder with a repository in `repo`.
struct Scratch(TempDir);

impl Scratch {
    fn new(script: &str) -> Scratch {
        let scratch = Scratch(TempDir::new().unwrap());
        std::fs::create_dir(scratch.path("repo")).unwrap();
        scratch.run(&format!("git init -q -b main\n{script}"));
        scratch
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().real_path().unwrap().join(path)
    }

    fn open(&self, path: &str) -> Repository {
        Repository::discover(&self.path(path)).unwrap()
    }

    fn run(&self, script: &str) -> String {
        let prelude = "save() { git add -A; git commit -q -m \"${1:-work}\"; }";
        let mut command = Command::new("sh");
        command.args(["-ec", &format!("{prelude}\n{script}")]).current_dir(self.path("repo"));
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.0.path());
        command.envs([("GIT_AUTHOR_NAME", "test"), ("GIT_COMMITTER_NAME", "test"), ("EMAIL", "test@example.com")]);
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

fn describe(diff: Result<Diff, Error>) -> String {
    let diff = match diff {
        Ok(diff) => diff,
        Err(error) => return format!("error: {error}\n"),
    };
    let show = |version: &Option<Version>| match version {
        None => "none".to_owned(),
        Some(Version::OnDisk) => "disk".to_owned(),
        Some(Version::Opaque) => "opaque".to_owned(),
        Some(Version::Bytes(bytes)) => format!("{:?}", String::from_utf8_lossy(bytes)),
        Some(Version::Blob(blob)) => match Blob::read_all(&[blob]) {
            Ok(blobs) => format!("{:?}", String::from_utf8_lossy(blobs[0].as_ref().unwrap())),
            Err(_) => "missing".to_owned(),
        },
    };
    let mut text = String::new();
    for file in &diff.files {
        let aspect = file.aspect.map_or(String::new(), |aspect| format!(" ({aspect:?})"));
        writeln!(text, "{:?}: {} -> {}{aspect}", file.path, show(&file.old), show(&file.new)).unwrap();
    }
    for (path, version) in &diff.overlay {
        writeln!(text, "overlay {path:?}: {}", show(version)).unwrap();
    }
    text + &diff.conflicted.iter().map(|path| format!("conflict {path}\n")).collect::<String>()
}

fn check(script: &str, root: &str, diff: impl Fn(&Repository) -> Result<Diff, Error>, expected: Expect) {
    let scratch = Scratch::new(script);
    let repository = scratch.open(root);
    expected.assert_eq(&describe(diff(&repository)));
}

/// `script` prints the patch.
fn check_patch(script: &str, root: &str, expected: &Expect) {
    let scratch = Scratch::new("");
    let patch = scratch.run(script);
    expected.assert_eq(&describe(Diff::of_patch_in(&crate::Folders::whole(&scratch.path(root)), patch.as_bytes())));
}

const EDITS: &str = "
    mkdir sub; for name in edited gone staged both touched forgotten sub/inner; do echo 1 > $name; done; save
    echo 2 > edited; rm gone; echo 2 > staged; echo 2 > both; git add staged both; echo 3 > both; touch touched
    git rm -q --cached forgotten; echo 2 > sub/inner; echo 1 > 'sub/new (é)'; echo 1 > brief; git add brief; rm brief";

#[test]
fn uncommitted_changes() {
    check(
        EDITS,
        "repo",
        Repository::uncommitted,
        expect![[r#"
            "both": "1\n" -> disk
            "edited": "1\n" -> disk
            "forgotten": "1\n" -> disk (NoLongerTracked)
            "gone": "1\n" -> none
            "staged": "1\n" -> disk
            "sub/inner": "1\n" -> disk
            "sub/new (é)": none -> disk
        "#]],
    );
    check(
        EDITS,
        "repo/sub",
        Repository::uncommitted,
        expect![[r#"
        "inner": "1\n" -> disk
        "new (é)": none -> disk
    "#]],
    );
    check(
        "echo 1 > a; git add a; echo 1 > b; git init -q nested",
        "repo",
        Repository::uncommitted,
        expect![[r#"
        "a": none -> disk
        "b": none -> disk
    "#]],
    );
}

#[test]
fn a_large_file_has_changed_only_if_its_pointer_would() {
    check(
        r#"for name in same other; do
            printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 2\n' $(echo 1 | sha256sum | cut -c-64) > $name
        done; echo '* filter=lfs' > .gitattributes; save
        git config filter.lfs.clean 'git-lfs clean -- %f'; echo 1 > same; echo 2 > other"#,
        "repo",
        |repository| {
            let mut diff = repository.uncommitted()?;
            diff.files.iter_mut().for_each(|file| file.old = Some(Version::Opaque));
            Ok(diff)
        },
        expect![[r#"
            "other": opaque -> disk
        "#]],
    );
}

#[test]
fn staged_changes_come_with_what_the_work_tree_has_otherwise() {
    check(
        EDITS,
        "repo",
        Repository::staged,
        expect![[r#"
        "both": "1\n" -> "2\n"
        "brief": none -> "1\n"
        "forgotten": "1\n" -> none
        "staged": "1\n" -> "2\n"
        overlay "both": "2\n"
        overlay "brief": "1\n"
        overlay "edited": "1\n"
        overlay "forgotten": none
        overlay "gone": "1\n"
        overlay "sub/inner": "1\n"
        overlay "sub/new (é)": none
    "#]],
    );
}

const BRANCHES: &str = "
    echo 1 > a; echo 1 > b; echo 1 > c; save; git checkout -q -b topic; echo topic > a; git mv b moved; save
    git checkout -q main; echo main > a; echo 1 > theirs; save; git checkout -q --detach topic";

#[test]
fn since_starts_at_the_merge_base() {
    check(
        &format!("{BRANCHES}; echo 2 > c; echo 3 > a"),
        "repo",
        |it| it.since("main"),
        expect![[r#"
        "a": "1\n" -> disk
        "b": "1\n" -> none
        "c": "1\n" -> disk
        "moved": none -> disk
    "#]],
    );
}

#[test]
fn since_names_the_cause() {
    check(
        "",
        "repo",
        |it| it.since("main"),
        expect![[r#"
        error: the repository has no commits yet
    "#]],
    );
    check(
        BRANCHES,
        "repo",
        |it| it.since("mian"),
        expect![[r#"
        error: `mian` names no commit of this repository
    "#]],
    );
    check(
        BRANCHES,
        "repo",
        |it| it.since("--output=x"),
        expect![[r#"
        error: `--output=x` names no commit of this repository
    "#]],
    );
    check(
        &format!("{BRANCHES}; git checkout -q --orphan new; save"),
        "repo",
        |it| it.since("main"),
        expect![[r#"
        error: `main` and HEAD have no common ancestor
    "#]],
    );
    let shallow = format!("{BRANCHES}; git clone -q --depth 1 --no-single-branch -b topic file://$PWD ../clone");
    check(
        &shallow,
        "clone",
        |it| it.since("origin/main"),
        expect![[r#"
        error: this clone is shallow, and its history stops before `origin/main` and HEAD meet
    "#]],
    );
}

#[test]
fn a_merge_in_progress() {
    let script = format!("{BRANCHES}; git merge -q main || true");
    check(
        &script,
        "repo",
        Repository::uncommitted,
        expect![[r#"
        "a": "topic\n" -> disk
        "theirs": none -> disk
        conflict a
    "#]],
    );
    check(
        &script,
        "repo",
        Repository::staged,
        expect![[r#"
        error: a merge is in progress, and the conflict in a is not resolved in the index
    "#]],
    );
}

#[test]
fn head_ancestry_origin_and_worktrees() {
    let scratch = Scratch::new(&format!("{BRANCHES}; git remote add origin u:r; git worktree add -q ../other main"));
    let (first, other) = (scratch.open("repo"), scratch.open("other"));
    assert_eq!(first.head().unwrap().unwrap(), scratch.run("git rev-parse topic").trim());
    let ancestors = ["topic", "topic~", "main", &"1".repeat(40)].map(|commit| first.descends_from(commit).unwrap());
    assert_eq!(ancestors, [true, true, false, false]);
    assert_eq!(other.remotes().unwrap(), [crate::Remote { name: "origin", url: "u:r", is_tracked: false }]);
    assert_eq!([first.common_dir().unwrap(), other.common_dir().unwrap()], [(); 2].map(|()| scratch.path("repo/.git")));
    assert_eq!(other.worktrees().unwrap(), [scratch.path("repo"), scratch.path("other")]);
    assert_eq!(Scratch::new("").open("repo").head().unwrap(), None);
}

const PATCHED: &str = "
    mkdir sub; printf 'a\\nb\\n' > sub/edit; seq 3 > 'old é'; echo x > gone; printf '\\0a' > image; save
    echo c >> sub/edit; git mv 'old é' 'new é'; git rm -q gone; echo y > added; printf '\\0b' > image; git add -A";

#[test]
fn a_patch_that_is_not_yet_applied() {
    let expected = expect![[r#"
        "added": none -> "y\n"
        "gone": "x\n" -> none
        "image": "\0a" -> opaque
        "new é": none -> "1\n2\n3\n"
        "old é": "1\n2\n3\n" -> none
        "sub/edit": "a\nb\n" -> "a\nb\nc\n"
        overlay "added": "y\n"
        overlay "gone": none
        overlay "image": opaque
        overlay "new é": "1\n2\n3\n"
        overlay "old é": none
        overlay "sub/edit": "a\nb\nc\n"
    "#]];
    for options in ["", "--no-prefix", "--binary", "| sed 's/$/\\r/'"] {
        check_patch(&format!("{PATCHED}; git diff --cached {options}; git reset -q --hard"), "repo", &expected);
    }
}

#[test]
fn a_patch_that_is_already_applied() {
    check_patch(
        &format!("{PATCHED}; git diff --cached"),
        "repo",
        &expect![[r#"
        "added": none -> disk
        "gone": "x\n" -> none
        "image": opaque -> disk
        "new é": none -> disk
        "old é": "1\n2\n3\n" -> none
        "sub/edit": "a\nb\n" -> disk
    "#]],
    );
    check_patch(
        "seq 2 > a; save; echo 3 >> a; git diff",
        "repo",
        &expect![[r#"
        "a": "1\n2\n" -> disk
    "#]],
    );
}

#[test]
fn patches_from_other_folders_and_tools() {
    let expected = expect![[r#"
        "edit": "a\nb\n" -> "a\nb\nc\n"
        overlay "edit": "a\nb\nc\n"
    "#]];
    for diff in ["git diff --cached", "git diff --cached --relative=sub"] {
        check_patch(&format!("{PATCHED}; {diff}; git reset -q --hard"), "repo/sub", &expected);
    }
    check_patch(
        "echo 1 > a; echo 2 > a.new; diff -u a a.new || rm a.new; printf '1\\r\\n' > a",
        "repo",
        &expect![[r#"
            "a": "1\n" -> "2\n"
            overlay "a": "2\n"
        "#]],
    );
    let series =
        "echo 1 > a; save; echo 2 > a; save; echo 3 > a; save; git format-patch --stdout -2; git reset -q --hard @~2";
    check_patch(
        series,
        "repo",
        &expect![[r#"
            "a": "1\n" -> "3\n"
            overlay "a": "3\n"
        "#]],
    );
}

#[test]
fn bad_patches() {
    let patch = |path: &str| format!("printf -- '--- a/{path}\\n+++ b/{path}\\n@@ -1 +1 @@\\n-1\\n+2\\n'");
    check_patch(
        "echo hello",
        "repo",
        &expect![[r#"
        error: the patch is not a unified diff: error parsing patches at byte 0: no valid patches found
    "#]],
    );
    check_patch(
        &patch("a"),
        "repo",
        &expect![[r#"
        error: the patch does not apply to a: there is no such file
    "#]],
    );
    check_patch(
        &format!("echo 3 > a; {}", patch("a")),
        "repo",
        &expect![[r#"
        error: the patch does not apply to a: error applying hunk #1
    "#]],
    );
    check_patch(
        &format!("echo 1 > ../a; {}", patch("../a")),
        "repo",
        &expect![[r#"
        error: the patch names ../a, which lies outside the root
    "#]],
    );
    #[cfg(unix)]
    check_patch(
        &format!("echo 1 > ../a; ln -s .. up; {}", patch("up/a")),
        "repo",
        &expect![[r#"
            "up/a": opaque -> opaque
            overlay "up/a": opaque
        "#]],
    );
}

#[test]
fn history_follows_renames_and_discounts_sweeping_commits() {
    let scratch = Scratch::new(
        "seq 50 > old; save first
        for n in 1 2 3; do echo $n >> old; echo $n > partner; save; done
        git mv old new; echo 4 >> new; save rename
        for n in 1 2 3; do echo $n >> new; for file in $(seq 40); do echo $n > $file; done; save sweep; done",
    );
    let (repository, cache) = (scratch.open("repo"), scratch.path("history"));
    let history = repository.history(Some(&cache)).unwrap();
    let partners: Vec<_> = history.changed_with("new").iter().map(|it| (it.path, it.together, it.of)).collect();
    assert_eq!(partners, [("partner", 3, 4)]);
    assert!(!history.is_enough());
    assert_eq!(repository.history(Some(&cache)).unwrap(), history);
    scratch.run("echo 5 >> new; save latest");
    assert_eq!(repository.history(Some(&cache)).unwrap().commits[0].subject, "latest");

    // The cache now has commits that the branch lacks, and lacks one that it has.
    scratch.run("git reset -q --hard HEAD~4; echo 6 > added; save other");
    let history = repository.history(Some(&cache)).unwrap();
    assert_eq!(history, repository.history(None).unwrap());
    assert_eq!([0, 1].map(|age| history.commits[age].adds_files), [true, false]);
    assert_eq!(history.commits[0].id, repository.head().unwrap().unwrap());
}

/// Each setting runs `trap NAME`, which leaves a file in `sprung`.
#[cfg(unix)]
const TRAPS: &str = r#"
    top=$(dirname "$PWD"); mkdir "$top/sprung"
    printf '#!/bin/sh\ntouch "%s/sprung/$(basename -- "$1")"; exit 1\n' "$top" > "$top/trap"; chmod +x "$top/trap"
    git init -q inner; (cd inner; echo 1 > file; echo '* filter=inner' > .gitattributes; save)
    printf 'a filter=plain diff=plain\nb filter=x=y\nc filter=included\n' > .gitattributes
    for n in 1 2; do for name in a b c; do echo $n > $name; done; save 2> /dev/null; done
    git cat-file commit HEAD | sed '/^committer/a gpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----' |
        git hash-object -t commit -w --stdin | xargs git update-ref HEAD
    for name in a b c inner/file; do echo 3 > $name; done; touch -t 200001010000 .gitattributes
    git -C inner config filter.inner.clean "$top/trap submodule"
    git config filter.plain.clean "$top/trap clean"; git config filter.plain.smudge "$top/trap smudge"
    git config filter.x=y.process "$top/trap process"
    git config -f .git/more filter.included.clean "$top/trap included"; git config include.path more
    git config diff.plain.textconv "$top/trap textconv"; git config diff.external "$top/trap external"
    git config core.fsmonitor "$top/trap fsmonitor"
    git config core.hooksPath .git/hooks; git config log.showSignature true; git config gpg.program "$top/trap"
    mkdir -p .git/hooks; printf '#!/bin/sh\n%s/trap hook\n' "$top" > .git/hooks/post-index-change; chmod +x .git/hooks/*"#;

#[cfg(unix)]
const SNAPSHOT: &str = "find . -type f -exec cksum {} + | sort";

fn ask_everything(repository: &Repository, cache: &Path) -> String {
    repository.history(Some(cache)).unwrap();
    repository.worktrees().unwrap();
    repository.descends_from("HEAD~").unwrap();
    let diffs = [repository.uncommitted(), repository.staged(), repository.since("HEAD~")];
    diffs.map(describe).join("--\n")
}

#[test]
#[cfg(unix)]
fn the_repository_cannot_make_us_run_or_write_anything() {
    let scratch = Scratch::new(&format!("{TRAPS}\ngit config filter.plain.required true"));
    let before = scratch.run(SNAPSHOT);
    expect![[r#"
        "a": "2\n" -> disk
        "b": "2\n" -> disk
        "c": "2\n" -> disk
        "inner": opaque -> opaque (Submodule)
        "inner/file": "1\n" -> disk
        --
        overlay "a": "2\n"
        overlay "b": "2\n"
        overlay "c": "2\n"
        --
        "a": "1\n" -> disk
        "b": "1\n" -> disk
        "c": "1\n" -> disk
        "inner": opaque -> opaque (Submodule)
        "inner/file": "1\n" -> disk
    "#]]
    .assert_eq(&ask_everything(&scratch.open("repo"), &scratch.path("history")));
    assert_eq!(scratch.run("ls ../sprung"), "");
    assert_eq!(scratch.run(SNAPSHOT), before);

    // The traps are live: git springs them when it is run plainly.
    let plainly = "git config --unset filter.plain.required; exec 2> /dev/null
        for it in 'status a' 'status b' 'status c' 'status inner' 'log -p' 'diff @~ @' 'checkout a' 'read-tree @'; do
            git $it > /dev/null || true
        done; ls ../sprung | sed 's/^--.*/signature/' | sort | xargs";
    expect![[r#"
        clean external fsmonitor hook included process signature smudge submodule textconv
    "#]]
    .assert_eq(&scratch.run(plainly));
}

#[test]
fn a_partial_clone_fetches_nothing() {
    let scratch = Scratch::new(
        r#"seq 50 > a; save; git mv a b; echo 51 >> b; save; git config uploadpack.allowFilter true
        git clone -q --filter=blob:none "file://$PWD" ../clone; cd ../clone
        git config remote.origin.uploadpack "touch $PWD/../fetched; git-upload-pack""#,
    );
    expect![[r#"
        --
        --
        "a": missing -> none
        "b": none -> disk
    "#]]
    .assert_eq(&ask_everything(&scratch.open("clone"), &scratch.path("history")));
    assert!(!scratch.path("fetched").exists());
    scratch.run("git -C ../clone show HEAD~:a");
    assert!(scratch.path("fetched").exists());
}

#[test]
fn the_repository_cannot_move_its_work_tree() {
    let script =
        "echo 1 > a; save; mkdir ../outside; echo 1 > ../outside/secret; git config core.worktree ../../outside";
    check(script, "repo", Repository::uncommitted, expect![""]);
}
