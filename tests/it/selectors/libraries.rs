//! A library's names, through imports, aliases and declared types.

use expect_test::expect;

use super::check_matches;

#[test]
fn in_python() {
    check_matches(
        r#"
        //- compat.py
        from subprocess import check_output as capture
        //- star.py
        from os.path import *
        def starred(): join("a")
        //- a.py
        import sqlite3, subprocess as sp
        from subprocess import run as go
        from django.views import View
        import compat
        from compat import capture

        def aliased(): sp.Popen([])
        def renamed(): go([])
        def passed_on(): capture([])
        def by_module(): compat.capture([])
        def handed(pool): pool.map(go, [])
        def built_in(text): eval(text)
        def run(): ...
        def namesake(): run()
        def connected():
            cursor = sqlite3.connect("db").cursor()
            cursor.execute("")
        def typed(cursor: sqlite3.Cursor): cursor.execute("")
        def untyped(cursor): cursor.execute("")
        class Base(View): ...
        class Page(Base): ...
        "#,
        "
        calls:subprocess.*
        calls:subprocess
        calls:subprocess.run
        calls:run
        calls:check_output
        calls:eval
        calls:os.path.join
        calls:sqlite3.*
        calls:sqlite3.Cursor.execute
        calls:execute
        implements:django.views.View
        ",
        expect![[r#"
            calls:subprocess.* => aliased, renamed, passed_on, by_module, handed?
            calls:subprocess => aliased, renamed, passed_on, by_module, handed?
            calls:subprocess.run => renamed, handed?
            calls:run => renamed, namesake, handed?
            calls:check_output => passed_on, by_module
            calls:eval => built_in
            calls:os.path.join => starred
            calls:sqlite3.* => connected, typed
            calls:sqlite3.Cursor.execute => typed, untyped?
            calls:execute => connected, typed, untyped
            implements:django.views.View => Base, Page
        "#]],
    );
}

#[test]
fn in_javascript() {
    check_matches(
        r#"
        //- shell.ts
        export { execSync as sh } from "node:child_process";
        //- a.ts
        import cp, { exec as run } from "child_process";
        import * as fs from "fs";
        import { sh } from "./shell";
        export function whole() { cp.spawn("ls"); }
        export function renamed() { run("ls"); }
        export function passedOn() { sh("ls"); }
        export function reads() { fs.promises.readFile("a"); }
        //- b.js
        const { execFile } = require("child_process");
        function required() { execFile("ls"); }
        "#,
        "
        calls:child_process.*
        calls:child_process.exec*
        calls:fs.*
        ",
        expect![[r#"
            calls:child_process.* => whole, renamed, passedOn, required
            calls:child_process.exec* => renamed, passedOn, required
            calls:fs.* => reads
        "#]],
    );
}

#[test]
fn in_go_rust_and_java() {
    check_matches(
        r#"
        //- go.mod
        module example.com/shop
        //- main.go
        package main

        import (
            "database/sql"
            run "os/exec"
        )

        type Store struct{ db *sql.DB }

        func (s *Store) Save() { s.db.Exec("") }
        func Shell()           { run.Command("ls").Run() }
        //- Cargo.toml
        [package]
        name = "shop"
        //- src/lib.rs
        use serde::Serialize;
        use std::process::Command as Program;

        #[derive(Serialize)]
        pub struct Order;
        pub struct Basket;
        impl Default for Basket { fn default() -> Basket { panic!() } }

        #[tracing::instrument]
        pub fn start() { Program::new("ls").arg("-l").spawn(); log::info!("started"); }
        //- src/main/java/shop/Tool.java
        package shop;

        import java.nio.file.Files;

        class Tool implements Runnable {
            @Override public void run() { Runtime.getRuntime().exec("ls"); }
            void wipe() { Files.delete(null); }
        }
        "#,
        "
        calls:os/exec.Command
        calls:exec.*
        calls:sql.DB.Exec
        kind:struct calls:database/sql.*
        calls:std::process::Command
        calls:Command::spawn
        calls:panic!,log::*
        implements:serde::Serialize,Default
        decorator:tracing::instrument,Override
        calls:Runtime.exec
        calls:java.nio.file.Files.*
        implements:Runnable
        ",
        expect![[r#"
            calls:os/exec.Command => Shell
            calls:exec.* => Shell
            calls:sql.DB.Exec => Store.Save
            kind:struct calls:database/sql.* => Store
            calls:std::process::Command => start
            calls:Command::spawn => start
            calls:panic!,log::* => Basket.default, start
            implements:serde::Serialize,Default => Order, Basket
            decorator:tracing::instrument,Override => start, Tool.run
            calls:Runtime.exec => Tool.run
            calls:java.nio.file.Files.* => Tool.wipe
            implements:Runnable => Tool
        "#]],
    );
}
