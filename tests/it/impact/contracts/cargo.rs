use expect_test::expect;

use super::check;
use crate::harness::Workspace;

/// `rstest` and `test_case` make a module of a function's name, with a test for each case. So does this crate.
const CASES: &str = r##"
    //- cases/Cargo.toml
    package = { name = "cases", version = "0.1.0", edition = "2021" }
    lib = { proc-macro = true }
    //- cases/src/lib.rs
    use proc_macro::TokenStream;
    #[proc_macro_attribute]
    pub fn rstest(_: TokenStream, item: TokenStream) -> TokenStream {
        let text = item.to_string();
        let (name, body) = text.split_once("fn").unwrap().1.split_once('(').unwrap();
        format!("mod {name} {{ use super::*; #[test] fn case_1({body} }}").parse().unwrap()
    }
    #[proc_macro_attribute]
    pub fn test_case(arguments: TokenStream, item: TokenStream) -> TokenStream { rstest(arguments, item) }
"##;

#[test]
fn cargo_builds_and_runs_every_selected_test() {
    let workspace = Workspace::new(
        r#"
        //- Cargo.toml
        package = { name = "shop", version = "0.1.0", edition = "2021" }
        dev-dependencies = { cases = { path = "cases" } }
        features = { default = ["std"], std = [], a = [], b = [], c = [], d = [], e = [], needed = [] }
        test = [{ name = "needy", required-features = ["needed"] }, { name = "off", test = false }]
        //- src/lib.rs
        use std::io::Write;
        pub fn rate(shape: &str) {
            let mut log = std::fs::OpenOptions::new().append(true).open(std::env::var("RAN").unwrap()).unwrap();
            log.write_all(format!("{shape}\n").as_bytes()).unwrap();
            assert!(std::env::var("PLANTED").is_err());
        }
        #[cfg(feature = "a")]
        mod outer;
        mod r#type;
        mod gated;
        #[path = "moved"]
        mod named { mod child; }
        //- src/moved/child.rs
        #[test] fn moved() { crate::rate("a module in a folder of another name") }
        //- src/outer.rs
        #![cfg(any(
            feature = "b", // Either will do (or both].
            feature = "c",
        ))]
        mod inner;
        //- src/outer/inner.rs
        #[test] fn declared() { crate::rate("features on the way to a file") }
        //- src/type.rs
        #[test] fn r#match() { crate::rate("keywords") }
        //- src/gated.rs
        use crate::rate;
        /// It has no `#[cfg(feature = "unknown")]`.
        #[cfg(all(not(windows), feature = "d"))]
        #[test] fn after_not() { rate("a feature after a negation") }
        #[cfg(not(feature = "d"))]
        #[test] fn without() { rate("without that feature") }
        #[cfg(not(feature = "std"))]
        #[test] fn bare() { rate("without a default feature") }
        #[cfg(any(windows, loom))]
        #[test] fn elsewhere() { rate(never) }
        #[test] #[ignore = "slow"] fn slow() { rate("ignored") }
        #[test] #[cfg_attr(unix, ignore)] fn shy() { rate("ignored here") }
        #[test] #[ignore] fn unselected() { panic!() }
        mod inline {
            #![cfg(feature = "e")]
            #[test] fn inside() { crate::rate("a feature inside a module") }
        }
        //- tests/needy.rs
        #[test] fn needy() { shop::rate("required features") }
        //- tests/off.rs
        #[test] fn off() { shop::rate("a target that is not tested") }
        //- examples/demo.rs
        fn main() {}
        #[test] fn demo() { shop::rate("an example") }
        //- rows/Cargo.toml
        package = { name = "rows", version = "0.1.0", edition = "2021" }
        dependencies = { cases = { path = "../cases" }, shop = { path = ".." } }
        //- rows/src/lib.rs
        #[cases::rstest]
        #[tokio::test]
        fn awaited() { shop::rate("cases of an asynchronous test") }
        //- table/Cargo.toml
        package = { name = "table", version = "0.1.0", edition = "2021" }
        dependencies = { cases = { path = "../cases" }, shop = { path = ".." } }
        //- table/src/lib.rs
        #[cases::test_case(']')]
        fn tabled() { shop::rate("a table of cases") }
        "#,
    );
    workspace.add(CASES);
    let gaps = workspace.succeed("impact rate");
    assert_eq!(
        gaps.matches("no command runs some selected tests here, such as one in src/gated.rs").count(),
        1,
        "{gaps}"
    );
    // The toolchain is found through the real home folder.
    let home = std::env::var("HOME").unwrap();
    let prelude = format!("export HOME={} CARGO_TARGET_DIR=$PWD/../target", shlex::try_quote(&home).unwrap());
    check(
        &workspace,
        &prelude,
        expect![[r#"
            cargo test -p shop --features 'a,b,d,e,needed' --lib --test needy --test off --example demo -- --include-ignored --exact demo gated::slow gated::shy named::child::moved 'r#type::r#match' off gated::after_not gated::inline::inside outer::inner::declared needy
            cargo test -p shop --lib -- --exact gated::without
            cargo test -p shop --no-default-features --lib -- --exact gated::bare
            (cd rows && cargo test -p rows --lib -- awaited)
            (cd table && cargo test -p table --lib -- tabled)

            cargo test -p shop --features 'a,b,d,e,needed' --lib --test needy --test off --example demo
            cargo test -p shop --features 'a,b,d,e,needed' --lib -- --include-ignored --exact gated::slow gated::shy
            cargo test -p shop --lib -- gated::
            cargo test -p shop --no-default-features --lib -- gated::
            (cd rows && cargo test -p rows --lib)
            (cd table && cargo test -p table --lib)

            cargo test -p shop --features 'a,b,d,e,needed' --lib --test needy --test off --example demo
            cargo test -p shop --features 'a,b,d,e,needed' --lib -- --include-ignored --exact gated::slow gated::shy
            cargo test -p shop --lib
            cargo test -p shop --no-default-features --lib
            (cd rows && cargo test -p rows --lib)
            (cd table && cargo test -p table --lib)

            cargo test -p shop --features 'a,b,d,e,needed' --test off --example demo
            cargo test -p shop --features 'a,b,d,e,needed' --lib -- --include-ignored --exact gated::slow gated::shy
            cargo test -p shop --features 'a,b,d,e,needed'
            cargo test -p shop
            cargo test -p shop --no-default-features
            (cd rows && cargo test -p rows)
            (cd table && cargo test -p table)
        "#]],
    );
}
