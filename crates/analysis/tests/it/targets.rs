//! What a typed text means.

use expect_test::{Expect, expect};

use crate::harness::{DEPOT, Project};

#[track_caller]
fn check(fixture: &str, typed: &[&str], expect: Expect) {
    let meaning = |project: &Project, typed: &str| match project.targets().resolve(typed) {
        Ok(resolved) if resolved.passed_over == 0 => resolved.target.to_string(),
        Ok(resolved) => format!("{}, passing over {}", resolved.target, resolved.passed_over),
        Err(miss) => format!("{miss:?}").replace(&format!("{:?}", project.snapshot.map().root()), "ROOT"),
    };
    Project::new(fixture).check(typed, |project, typed| vec![meaning(project, typed)], expect);
}

#[test]
fn a_name_may_be_qualified_as_any_language_does() {
    let typed = ["`weigh()`", "depot.stock.weigh", "ColdShelf.load", "Crane::raise", "route.Plan", "fleet.Truck.ship"];
    check(
        DEPOT,
        &typed,
        expect![[r#"
        `weigh()` -> depot/stock.py::weigh
        depot.stock.weigh -> depot/stock.py::weigh
        ColdShelf.load -> depot/stock.py::ColdShelf.load
        Crane::raise -> src/lib.rs::Crane.raise
        route.Plan -> route/route.go::Plan
        fleet.Truck.ship -> fleet/Truck.java::Truck.ship
    "#]],
    );
}

/// Javadoc and Ruby write a method so.
#[test]
fn a_member_may_follow_a_hash() {
    check(
        DEPOT,
        &["Truck#ship", "Truck#sink"],
        expect![[r#"
            Truck#ship -> fleet/Truck.java::Truck.ship
            Truck#sink -> Unknown { text: "Truck#sink", nearest: [] }
        "#]],
    );
}

#[test]
fn a_place_is_a_folder_a_file_or_what_is_on_a_line() {
    let typed = [".", "depot", "label.ts", r"web\index.ts", "stock.py:3", "stock.py:4", "lib.rs#L11", "index.ts::ship"];
    check(
        DEPOT,
        &typed,
        expect![[r#"
        . -> .
        depot -> depot/
        label.ts -> web/label.ts
        web\index.ts -> web/index.ts
        stock.py:3 -> depot/stock.py::Shelf.load
        stock.py:4 -> depot/stock.py
        lib.rs#L11 -> src/lib.rs::reach
        index.ts::ship -> web/index.ts::ship
    "#]],
    );
}

#[test]
fn a_field_gives_way_to_a_function_of_its_name() {
    check(
        DEPOT,
        &["reach", "Crane.reach"],
        expect![[r#"
        reach -> src/lib.rs::reach, passing over 1
        Crane.reach -> src/lib.rs::Crane.reach
    "#]],
    );
}

#[test]
fn a_prototype_gives_way_to_its_definition() {
    let fixture = "
        //- lift.h
        int lift(int mass);
        //- lift.c
        int lift(int mass) { return mass; }";
    check(
        fixture,
        &["lift()", "lift.h:1"],
        expect![[r#"
        lift() -> lift.c::lift
        lift.h:1 -> lift.h::lift
    "#]],
    );
}

#[test]
fn each_miss_says_what_would_help() {
    let fixture = format!("{DEPOT}    //- .gitignore\n    draft.py\n    //- draft.py\n    //- ../outside.py");
    check(
        &fixture,
        &["wiegh", "load", "label.ts:4", "../outside.py", "draft.py"],
        expect![[r#"
        wiegh -> Unknown { text: "wiegh", nearest: ["depot/stock.py::weigh"] }
        load -> Ambiguous { text: "load", matches: 2, are_paths: false, first: ["depot/stock.py::Shelf.load", "depot/stock.py::ColdShelf.load"] }
        label.ts:4 -> NoSuchLine { path: "web/label.ts", line: 4, last_line: 3 }
        ../outside.py -> OutsideRoot { path: "../outside.py", root: ROOT }
        draft.py -> Unmapped { path: "draft.py", skipped: None }
    "#]],
    );
}
