//! Idioms of real applications that once gave an all-clear, a false alarm or a command that does not run.

use expect_test::{Expect, expect};

use super::{committed, replace};

/// Compares the first `lines` of `impact` after one edit.
#[track_caller]
fn check_edit(fixture: &str, [path, old, new]: [&str; 3], lines: usize, expect: Expect) {
    let workspace = committed(fixture);
    replace(&workspace, path, old, new);
    let answer = workspace.transcript(&workspace.run("impact"));
    let head = answer.lines().filter(|line| !line.is_empty()).take(lines);
    expect.assert_eq(&head.map(|line| format!("{line}\n")).collect::<String>());
}

/// Compares the commands that run the tests of a target.
#[track_caller]
fn check_commands(fixture: &str, target: &str, expect: Expect) {
    let answer = committed(fixture).json(&format!("impact {target}"));
    expect.assert_eq(&answer["commands"]["first"].to_string());
}

#[test]
fn a_name_in_an_attribute_is_a_mention() {
    let fixture = r#"
        //- src/main.rs
        struct Args {
            #[arg(long, value_parser(parse_port))]
            port: u16,
        }
        fn parse_port(text: &str) -> u16 { text.len() as u16 }
    "#;
    check_edit(
        fixture,
        ["src/main.rs", "fn parse_port", "fn read_port"],
        1,
        expect![[r#"
        risk unknown: src/main.rs:2 spells parse_port, and is not resolved
    "#]],
    );
}

#[test]
fn a_field_of_a_value_from_a_library_is_a_mention() {
    let fixture = r#"
        //- src/main.rs
        mod config;
        use config::Config;
        struct Args { show_hidden: bool }
        fn list(request: web::Request) -> bool { request.data::<Config>().unwrap().show_hidden }
        //- src/config.rs
        pub struct Config { pub show_hidden: bool }
    "#;
    check_edit(
        fixture,
        ["src/config.rs", "show_hidden", "hidden"],
        1,
        expect![[r#"
        risk unknown: src/main.rs:4 spells show_hidden, and is not resolved; 1 change to the public API; 1 dependent, 1 direct
    "#]],
    );
}

#[test]
fn a_function_that_a_framework_makes_a_member_is_mentioned_by_its_calls() {
    let fixture = "
        //- models/Board.js
        const getOneById = (id) => id;
        module.exports = { getOneById };
        //- models/Card.js
        const getOneById = (id) => id;
        //- controllers/show.js
        module.exports = () => Board.queries.getOneById(1);
    ";
    check_edit(
        fixture,
        ["models/Board.js", "getOneById", "getOne"],
        1,
        expect![[r#"
        risk unknown: controllers/show.js:1 spells getOneById, and is not resolved; models/Board.js may have other users: no code imports its file, so it may be loaded by its path; 1 change to the public API
    "#]],
    );
}

#[test]
fn methods_that_nothing_names_may_have_a_computed_name() {
    let fixture = "
        //- Export.php
        <?php
        class Export {
            public function run($format) { return $this->{'produce' . $format}(); }
            private function produceCsv() { return 1; }
            private function producePdf() { return 2; }
            private function produceXml() { return 3; }
        }
    ";
    check_edit(
        fixture,
        ["Export.php", "produceCsv", "buildCsv"],
        1,
        expect![[r#"
        risk unknown: Export.produceCsv may have other users: nothing names the methods like it either, so it may be called by a computed name
    "#]],
    );
}

#[test]
fn a_template_names_a_getter_as_a_property() {
    let fixture = "
        //- src/Entry.php
        <?php
        class Entry { public function getDomainName() { return 1; } }
        //- templates/entry.html.twig
        {{ entry.domainName }}
    ";
    check_edit(
        fixture,
        ["src/Entry.php", "getDomainName", "getDomain"],
        1,
        expect![[r#"
        risk unknown: templates/entry.html.twig:1 spells domainName, and is not resolved; 1 change to the public API
    "#]],
    );
}

#[test]
fn a_function_that_a_bridge_declares_may_be_used_by_another_language() {
    let fixture = r#"
        //- src/lib.rs
        mod utils;
        use utils::*;
        #[cxx::bridge]
        mod ffi {
            extern "Rust" {
                fn censor_url(url: &str) -> usize;
            }
        }
        //- src/utils.rs
        pub fn censor_url(url: &str) -> usize { url.len() }
    "#;
    check_edit(
        fixture,
        ["src/utils.rs", "censor_url", "hide_url"],
        1,
        expect![[r#"
        risk unknown: censor_url may have other users: src/lib.rs:6 declares it to a macro; 1 change to the public API
    "#]],
    );
}

const PLATFORMS: &str = "
    //- meter.c
    int uptime(void);
    int show(void) { return uptime(); }
    //- linux/platform.c
    int uptime(void) { return 1; }
    //- darwin/platform.c
    int uptime(void) { return 2; }
";

#[test]
fn the_body_for_another_platform_hides_no_use() {
    check_edit(
        PLATFORMS,
        ["linux/platform.c", "uptime", "age"],
        3,
        expect![[r#"
        risk medium: 1 reference that may dangle; 1 change to the public API; 1 dependent, 1 direct
        may dangle (1)
        meter.c:2 show needs uptime [possible]: int show(void) { return uptime(); }
    "#]],
    );
    check_edit(
        PLATFORMS,
        ["linux/platform.c", "uptime(void)", "uptime(int unit)"],
        3,
        expect![[r#"
        risk medium: 1 unchanged use of a changed signature; 1 change to the public API; 1 function that no test reaches; 1 dependent, 1 direct
        not updated for a changed signature (1)
        meter.c:2 show: int show(void) { return uptime(); }
    "#]],
    );
}

#[test]
fn a_macro_may_stand_for_override() {
    let fixture = "
        //- command.h
        struct Command { virtual void run() const = 0; };
        struct Save : Command {
          void run() const SHOP_OVERRIDE;
        };
    ";
    check_edit(
        fixture,
        ["command.h", "run() const SHOP", "go() const SHOP"],
        3,
        expect![[r#"
        risk medium: 1 place that may be broken; 1 change to the public API
        may be broken (1)
        command.h:3 Save.go [possible]: Command has no go for this to override
    "#]],
    );
}

#[test]
fn a_call_of_an_object_is_a_use_of_its_signature() {
    let fixture = "
        //- Topics.kt
        class Topics { operator fun invoke(): Int = 1 }
        //- Screen.kt
        fun show(topics: Topics) = topics()
    ";
    check_edit(
        fixture,
        ["Topics.kt", "invoke()", "invoke(page: Int)"],
        3,
        expect![[r#"
        risk medium: 1 unchanged use of a changed signature; 1 change to the public API; 1 function that no test reaches; 2 dependents, 2 direct
        not updated for a changed signature (1)
        Screen.kt:1 show: fun show(topics: Topics) = topics()
    "#]],
    );
}

#[test]
fn in_outline_every_use_of_a_name_that_is_gone_may_dangle() {
    let fixture = "
        //- helpers.rb
        module Helpers
          def recent_errors?
            true
          end
        end
        //- agent.rb
        class Agent < Base
          def working?
            !recent_errors?
          end
        end
    ";
    check_edit(
        fixture,
        ["helpers.rb", "recent_errors?", "errors?"],
        3,
        expect![[r#"
        risk unknown: Helpers.recent_errors? may have other users: ruby is read in outline; 1 reference that may dangle; 1 change to the public API; 1 dependent, 1 direct
        may dangle (1)
        agent.rb:3 Agent.working? needs Helpers.recent_errors? [possible]: !recent_errors?
    "#]],
    );
}

#[test]
fn a_function_that_was_async_before_raises_no_doubt_about_awaiting() {
    let fixture = "
        //- alias.ts
        export async function remove(name: string) {}
        //- menu.ts
        import { remove } from './alias'
        export function click() { remove('a').catch(() => {}) }
    ";
    check_edit(
        fixture,
        ["alias.ts", "name: string", "name: string, user?: number"],
        1,
        expect![[r#"
        risk medium: 1 unchanged use of a changed signature; 1 change to the public API; 1 function that no test reaches; 1 dependent, 1 direct
    "#]],
    );
}

#[test]
fn a_test_rests_on_the_fixtures_that_rstest_gives_it() {
    let fixture = r#"
        //- Cargo.toml
        [package]
        name = "shop"
        edition = "2021"
        //- src/lib.rs
        pub fn rate() -> u8 { 1 }
        //- tests/tax.rs
        #[fixture]
        fn taxed() -> u8 { shop::rate() }
        #[rstest]
        fn is_positive(taxed: u8) { assert!(taxed > 0) }
        #[rstest]
        fn is_unrelated() {}
    "#;
    check_commands(fixture, "rate", expect![[r#"["cargo test -p shop --test tax -- is_positive"]"#]]);
}

#[test]
fn gradle_is_run_by_its_wrapper_and_without_a_device() {
    let fixture = "
        //- gradlew
        #!/bin/sh
        //- settings.gradle.kts
        //- data/build.gradle.kts
        android {
        }
        //- data/src/main/kotlin/Rate.kt
        fun rate() = 1
        //- data/src/test/kotlin/RateTest.kt
        class RateTest { @Test fun works() { rate() } }
        //- data/src/androidTest/kotlin/ScreenTest.kt
        class ScreenTest { @Test fun shows() { rate() } }
    ";
    check_commands(fixture, "Rate.kt::rate", expect![[r#"["./gradlew :data:test"]"#]]);
}

#[test]
fn maven_is_given_the_profile_that_lists_a_module() {
    let fixture = "
        //- pom.xml
        <project><profiles><profile><id>slow</id><modules><module>it</module></modules></profile></profiles></project>
        //- it/pom.xml
        <project/>
        //- it/src/test/java/RateTest.java
        class RateTest { @Test void works() {} }
    ";
    check_commands(
        fixture,
        "RateTest.works",
        expect![[
            r#"["mvn test -Pslow -pl it -am '-Dsurefire.failIfNoSpecifiedTests=false' '-DfailIfNoTests=false' '-Dtest=RateTest#works'"]"#
        ]],
    );
}

#[test]
fn phpunit_without_settings_is_given_the_bootstrap() {
    let fixture = "
        //- tests/bootstrap.php
        <?php
        //- tests/RateTest.php
        <?php
        class RateTest extends PHPUnit\\Framework\\TestCase { public function testWorks() {} }
    ";
    check_commands(
        fixture,
        "RateTest.testWorks",
        expect![[
            r#"["phpunit --bootstrap tests/bootstrap.php --filter \"/\\\\b(RateTest::testWorks)\\\\b/\" tests/RateTest.php"]"#
        ]],
    );
}

#[test]
fn jest_is_given_no_test_of_cypress() {
    let fixture = r#"
        //- package.json
        {"scripts": {"test": "jest"}}
        //- rate.js
        export function rate() {}
        //- rate.test.js
        import { rate } from './rate'
        it('works', () => rate())
        //- cypress/e2e/shop.spec.js
        import { rate } from '../../rate'
        it('shows', () => rate())
    "#;
    check_commands(fixture, "rate.js::rate", expect![[r#"["npx jest -t 'works$' rate.test.js"]"#]]);
}

#[test]
fn the_uses_of_a_field_with_another_type_are_listed() {
    let fixture = r#"
        //- go.mod
        module alerts
        //- alert.go
        package alerts

        type alert struct {
            text *string `json:"text"`
        }

        func describe(a alert) string {
            return *a.text
        }
    "#;
    check_edit(
        fixture,
        ["alert.go", "*string", "string"],
        3,
        expect![[r#"
            risk medium: 1 unchanged use of a changed signature; 2 dependents, 2 direct
            not updated for a changed signature (1)
            alert.go:8 describe: return *a.text
        "#]],
    );
    check_edit(
        fixture,
        ["alert.go", "json:", "yaml:"],
        1,
        expect![[r#"
        risk low: 2 dependents, 2 direct
    "#]],
    );

    let fixture = "
        //- alert.py
        class _Alert:
            tags: list[str] = []
            level = 1

        def _describe(alert: _Alert):
            return alert.tags.pop(), alert.level
    ";
    check_edit(
        fixture,
        ["alert.py", "list[str] = []", "str = ''"],
        3,
        expect![[r#"
            risk medium: 1 unchanged use of a changed signature; 2 dependents, 2 direct
            not updated for a changed signature (1)
            alert.py:6 _describe: return alert.tags.pop(), alert.level
        "#]],
    );
    check_edit(
        fixture,
        ["alert.py", "= []", "= ['new']"],
        1,
        expect![[r#"
        risk low: 2 dependents, 2 direct
    "#]],
    );
    check_edit(
        fixture,
        ["alert.py", "level =", "level: int ="],
        1,
        expect![[r#"
        risk low: 2 dependents, 2 direct
    "#]],
    );
}
