use std::fs::{self, File};
use std::io::Write;
use std::thread;
use std::time::Duration;

use expect_test::expect;
use tempfile::{NamedTempFile, TempDir};

use crate::shell::Shell;
use crate::{FileState, RealPath, replace};

#[test]
fn windows_gets_the_plainest_quotes_that_its_shells_share() {
    let words = [
        "tests/test_a.py::test_b",
        "--tests=a.b",
        "-Dtest=a.B#c",
        "-Da=b.c",
        "a,b",
        "^(TestA|TestB)$",
        r"C:\Jo Doe\shop",
        "it's",
        "",
        "Outer$Inner",
        "%PATH%",
        "it's $5",
    ];
    let spelt = |word: &&str| format!("{} {}\n", Shell::Windows.can_quote(word), Shell::Windows.quote(word));
    expect![[r#"
        true tests/test_a.py::test_b
        true --tests=a.b
        true "-Dtest=a.B#c"
        true "-Da=b.c"
        true "a,b"
        false "^(TestA|TestB)$"
        true "C:\Jo Doe\shop"
        true "it's"
        true ""
        false 'Outer$Inner'
        false '%PATH%'
        false 'it'"'"'s $5'
    "#]]
    .assert_eq(&words.iter().map(spelt).collect::<String>());
}

#[test]
fn a_posix_shell_reads_back_both_spellings_of_random_words() {
    let alphabet: Vec<char> = "ab -.$|/\\'\"`%!&;()’".chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let word: String = (0..random.usize(0..8)).map(|_| random.choice(&alphabet).unwrap()).collect();
        for shell in [Shell::Posix, Shell::Windows] {
            assert_eq!(shlex::split(&shell.quote(&word)), Some(vec![word.clone()]), "{shell:?}");
        }
    }
}

#[test]
fn a_long_real_path_starts_with_its_folder_and_has_no_verbatim_prefix() {
    let scratch = TempDir::new().unwrap();
    let deep = (0..6).fold(scratch.path().to_owned(), |path, _| path.join("x".repeat(60)));
    fs::create_dir_all(&deep).unwrap();
    let real = deep.real_path().unwrap();
    assert!(real.starts_with(scratch.path().real_path().unwrap()) && real.is_dir());
    assert!(!real.to_str().unwrap().starts_with(r"\\?\"));
}

#[test]
#[cfg(windows)]
fn a_given_path_leads_to_no_other_host() {
    let is_here = |base: &str, given: &str| crate::join_here(base.as_ref(), given).is_some();
    assert!([r"a\b", r"D:\a", r"\\?\C:\a"].iter().all(|given| is_here(r"C:\shop", given)));
    assert!(
        ![r"\\host\a", "//host/a", r"\\?\UNC\host\a", r"\\.\pipe\a"].iter().any(|given| is_here(r"C:\shop", given))
    );
    assert!(is_here(r"\\host\a\shop", r"\\host\a\shop\b") && !is_here(r"\\host\a\shop", r"\\other\a\b"));
}

#[test]
fn an_edit_that_keeps_size_and_date_moves_the_time_of_change() {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(b"one").unwrap();
    let before = FileState::of(file.path()).unwrap();
    thread::sleep(Duration::from_millis(60));
    fs::write(file.path(), "two").unwrap();
    file.as_file().set_modified(before.metadata.modified().unwrap()).unwrap();

    let after = FileState::of(file.path()).unwrap();
    assert_eq!(after.metadata.modified().unwrap(), before.metadata.modified().unwrap());
    assert!(after.changed > before.changed);
}

#[test]
fn a_file_is_replaced_although_a_reader_has_it_open() {
    let scratch = TempDir::new().unwrap();
    let path = scratch.path().join("file");
    fs::write(&path, "old").unwrap();
    let mut options = File::options();
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 1);
    let reader = options.read(true).open(&path).unwrap();
    let reading = thread::spawn(move || {
        thread::sleep(Duration::from_millis(50));
        drop(reader);
    });

    let mut draft = NamedTempFile::new_in(&scratch).unwrap();
    draft.write_all(b"new").unwrap();
    replace(draft, &path).unwrap();
    reading.join().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 1);
}

#[test]
fn a_draft_that_cannot_be_put_in_place_is_removed() {
    let scratch = TempDir::new().unwrap();
    replace(NamedTempFile::new_in(&scratch).unwrap(), &scratch.path().join("missing/file")).unwrap_err();
    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 0);
}
