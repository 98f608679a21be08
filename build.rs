//! Gives the main thread on Windows the 8 MiB of stack that it has elsewhere, and for which the limits on nesting are set.

use std::env;

const STACK_BYTES: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |part: &str| env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    match (&*target("OS"), &*target("ENV")) {
        ("windows", "msvc") => println!("cargo::rustc-link-arg-bins=/STACK:{STACK_BYTES}"),
        // Unless its sections lie on pages, wine reads the whole program at each start.
        ("windows", _) => println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK_BYTES},--file-alignment,4096"),
        _ => {}
    }
}
