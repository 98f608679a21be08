//! How breaks are shown: in the whole answer, and in the formats that have nothing else.

use expect_test::expect;
use lodemap_analysis::change::{Broken, Change, Site};
use lodemap_analysis::check::defects;
use lodemap_analysis::impact::Assessment;
use lodemap_analysis::selection::Recorded;
use lodemap_analysis::{Gaps, Snapshot};
use lodemap_answer::check::{Check, Style};
use lodemap_answer::impact::{Background, Detail, Report};
use lodemap_answer::{Channel, Form, Sheet};
use lodemap_index::{Control, Index};
use lodemap_model::{BreakKind, Confidence};
use serde_json::{Value, json};

use super::{SHOP, committed, replace};
use crate::harness::Workspace;
use crate::peer::Peer;

fn renamed() -> Workspace {
    let workspace = committed(SHOP);
    replace(&workspace, "shop/tax.py", "def rate", "def vat");
    workspace
}

/// `rate` is gone, and had `callers` callers.
fn with_callers(callers: usize) -> Workspace {
    let calls: String = (0..callers).map(|number| format!("def caller_{number}(): tax.rate()\n")).collect();
    let workspace = committed(&format!("//- tax.py\ndef rate(): ...\n//- app.py\nimport tax\n{calls}"));
    workspace.write("tax.py", "");
    workspace
}

#[test]
fn each_error_says_what_became_of_the_name() {
    let edits: [fn(&Workspace); 6] = [
        |workspace| replace(workspace, "shop/tax.py", "def rate", "def vat"),
        |workspace| replace(workspace, "shop/cart.py", "def total(self, net)", "def gross(self)"),
        |workspace| replace(workspace, "shop/cart.py", "from .tax import rate\n", ""),
        |workspace| workspace.git("mv shop/tax.py shop/vat.py"),
        |workspace| workspace.git("rm -q shop/tax.py"),
        |workspace| replace(workspace, "shop/tax.py", "0.2", "0.3"),
    ];
    let workspace = committed(SHOP);
    let answers = edits.map(|edit| {
        workspace.git("reset -q --hard");
        edit(&workspace);
        workspace.transcript(&workspace.run("impact --format breaks --check"))
    });
    expect![[r#"
        shop/cart.py:1:18: error: rate was renamed to vat in shop/tax.py
        shop/cart.py:5:27: error: rate was renamed to vat in shop/tax.py
        tests/test_tax.py:4:16: error: rate was renamed to vat in shop/tax.py
        exit 1

        shop/cart.py:5:16: error: net is not defined or imported here
        shop/cart.py:8:19: error: total no longer exists; it was shop/cart.py::Cart.total
        exit 1

        shop/cart.py:4:27: error: rate can no longer be found from here
        exit 1

        shop/cart.py:1:7: error: tax has moved from shop/tax.py to shop/vat.py
        shop/cart.py:5:27: error: rate is no longer here; shop/tax.py is now shop/vat.py
        tests/test_tax.py:1:18: error: tax has moved from shop/tax.py to shop/vat.py
        tests/test_tax.py:4:12: error: tax has moved from shop/tax.py to shop/vat.py
        exit 1

        shop/cart.py:1:7: error: tax no longer exists; it was shop/tax.py
        shop/cart.py:5:27: error: rate no longer exists; it was shop/tax.py::rate
        tests/test_tax.py:1:18: error: tax no longer exists; it was shop/tax.py
        tests/test_tax.py:4:12: error: tax no longer exists; it was shop/tax.py
        exit 1


    "#]]
    .assert_eq(&answers.join("\n"));
    assert_eq!(workspace.succeed("impact --format breaks"), "");
}

#[test]
fn the_formats_need_a_diff_and_fail_only_a_check() {
    renamed().check_each(
        "impact --format breaks --limit 1 --offset 1
         impact --format github --check
         impact --format breaks --staged --check
         impact vat --format sarif",
        expect![[r#"
            $ impact --format breaks --limit 1 --offset 1
            shop/cart.py:5:27: error: rate was renamed to vat in shop/tax.py
            more breaks (1): the same with --offset 2

            $ impact --format github --check
            ::error file=shop/cart.py,line=1,col=18,title=dangling::rate was renamed to vat in shop/tax.py
            ::error file=shop/cart.py,line=5,col=27,title=dangling::rate was renamed to vat in shop/tax.py
            ::error file=tests/test_tax.py,line=4,col=16,title=dangling::rate was renamed to vat in shop/tax.py
            exit 1

            $ impact --format breaks --staged --check


            $ impact vat --format sarif
            error[INVALID_ARGUMENT]: this format lists what a diff breaks, and a target is no diff
            next: make the edit, and ask without a target
            exit 2
        "#]],
    );
}

#[test]
fn columns_count_characters_and_components_are_checked() {
    let workspace = committed(
        "
        //- lib.ts
        export function rate() { return 1 }
        export const other = 2
        //- app.ts
        import * as lib from './lib'
        export const größe = { rate: lib.rate() }
        //- Cart.vue
        <script setup>
        import { rate } from './lib'
        </script>
        ",
    );
    replace(&workspace, "lib.ts", "export function rate() { return 1 }\n", "");
    workspace.check(
        "impact --format breaks",
        expect![[r#"
        Cart.vue:2:10: error: rate no longer exists; it was lib.ts::rate
        app.ts:2:34: error: rate no longer exists; it was lib.ts::rate
    "#]],
    );
}

#[test]
fn what_could_hide_a_break_is_said_aside_and_is_no_error() {
    let workspace = committed(
        "
        //- tax.py
        def tax_rate(): return 1
        //- cart.py
        def total(): return 2
        //- old.py
        def f(:
            tax_rate()
        //- unrelated.py
        def g(:
        //- page.html
        <p>{{ tax_rate() }}</p>
        ",
    );
    workspace.add("//- tax.py\ndef vat(): return 1\n//- cart.py\ndef total(: return 2\n//- job.rb\nputs 1");
    let outcome = workspace.run("impact --format breaks --check");
    assert_eq!((outcome.status, &*outcome.stdout), (Some(0), ""));
    expect![[r#"
        gap: cart.py was only partly read: syntax error at line 1
        gap: old.py was not read in full: syntax error at line 1
        gap: job.rb is in a language that is not checked
        gap: page.html:1 spells tax_rate, and is not resolved
    "#]]
    .assert_eq(&outcome.stderr);
    assert_eq!(Peer::server(&mut workspace.command("mcp")).call("impact", json!({"format": "breaks"})), outcome.stderr);
    for format in ["sarif", "github"] {
        assert_eq!(workspace.succeed(&format!("impact --check --format {format}")).matches("gap: ").count(), 4);
    }
}

#[test]
#[cfg(unix)]
fn a_path_stays_text_and_starts_at_the_top_of_the_repository() {
    let workspace = committed("//- app/tax.py\ndef rate(): ...\n//- app/a,line=9: 100%0A.py\nfrom tax import rate");
    workspace.write("app/tax.py", "");
    workspace.check("-C app impact --format github", expect![[r#"
        ::error file=app/a%2Cline=9%3A 100%250A.py,line=1,col=17,title=dangling::rate no longer exists; it was tax.py::rate
    "#]]);
    let sarif = workspace.succeed("-C app impact --format sarif");
    assert!(sarif.contains(r#""uri":"app/a%2Cline%3D9%3A%20100%250A.py""#), "{sarif}");
}

#[test]
fn sarif_meets_the_official_schema() {
    let workspace = renamed();
    let sarif = workspace.succeed("impact --format sarif --limit 1");
    workspace.validate_sarif(&sarif);
    let run = &serde_json::from_str::<Value>(&sarif).unwrap()["runs"][0];
    expect![[r#"
        [{"level":"error","locations":[{"logicalLocations":[{"fullyQualifiedName":"shop/cart.py"}],"physicalLocation":{"artifactLocation":{"uri":"shop/cart.py","uriBaseId":"%SRCROOT%"},"region":{"endColumn":22,"endLine":1,"startColumn":18,"startLine":1}}}],"message":{"text":"rate was renamed to vat in shop/tax.py"},"partialFingerprints":{"break/v1":"5b81137545718fd4","primaryLocationLineHash":"c017e4232ecb4e5f:1"},"ruleId":"dangling"}]
        [{"executionSuccessful":true,"toolExecutionNotifications":[{"level":"warning","message":{"text":"more breaks (2): the same with --offset 1"}}]}]
    "#]].assert_eq(&format!("{}\n{}\n", run["results"], run["invocations"]));
}

#[test]
fn each_format_keeps_to_the_budget_and_counts_the_rest() {
    let workspace = with_callers(200);
    for format in ["breaks", "sarif", "github"] {
        let outcome = workspace.run(&format!("impact --format {format} --budget 2000 --check"));
        let printed = outcome.stdout + &outcome.stderr;
        let shown = printed.matches("no longer exists").count();
        assert!(outcome.status == Some(1) && shown > 1 && printed.len() <= 2000, "{printed}");
        assert!(printed.contains(&format!("more breaks ({}): the same with --offset {shown}", 200 - shown)));
        let whole = workspace.succeed(&format!("impact --format {format} --budget 0"));
        assert_eq!(whole.matches("no longer exists").count(), 200);
    }
}

#[test]
fn certain_breaks_are_the_last_that_the_budget_cuts() {
    let answer = with_callers(15).succeed("impact --budget 1500 --limit 20");
    assert_eq!(answer.matches("needs rate").count(), 15, "{answer}");
    assert!(answer.contains("more affected") && answer.len() <= 1500, "{answer}");

    let digest = with_callers(15).succeed("impact --budget 1050");
    assert_eq!(digest.matches("needs rate").count(), 15, "{digest}");
    assert!(digest.contains("more changes (1)") && digest.len() <= 1050, "{digest}");
}

/// The items are given here, so that this holds whatever the analysis finds.
#[test]
fn broken_places_lead_every_form_and_are_not_listed_twice() {
    let workspace = committed(SHOP);
    replace(&workspace, "shop/tax.py", "rate(region)", "rate(region, year)");
    let map = Index::new(workspace.root(), workspace.home()).refresh(&Control::default()).unwrap();
    let snapshot = Snapshot::new(map);
    let mut change = Change::uncommitted(&snapshot).unwrap();
    let broken = |(site, confidence): (&Site, _)| Broken {
        site: Site { confidence, ..site.clone() },
        column: 7,
        problem: BreakKind::TooFewArguments,
        message: "rate takes (region, year); this call passes 1".into(),
    };
    change.broken = change.unchanged_calls.iter().zip([Confidence::Exact, Confidence::Possible]).map(broken).collect();

    let gaps = Gaps::default();
    let assessment = Assessment::of(&snapshot, &change, &Recorded::default(), &gaps).unwrap();
    assert!(assessment.is_broken(&change));
    let sheet = |json| {
        let form = Form {
            channel: Channel::Cli,
            is_for_page: false,
            json,
            budget: 0,
            limit: None,
            offset: 0,
            named_roots: Vec::new(),
            request: None,
        };
        Sheet::new(form, workspace.root(), &gaps)
    };
    let report = |sheet: &Sheet| {
        let background = Background {
            changed_together: Vec::new(),
            docs: Vec::new(),
            work: Vec::new(),
            findings: Vec::new(),
            clauses: Vec::new(),
            notes: Vec::new(),
        };
        Report::new(sheet.quotes(&snapshot), Detail::Lists, &change, &assessment, &Recorded::default(), || {
            Ok(background)
        })
        .unwrap()
    };
    let whole = |sheet: Sheet| sheet.reply(&report(&sheet)).unwrap().body;
    let flat = |style| {
        let defects = defects(&snapshot, &change, &gaps).unwrap();
        Check { style, defects, gaps: Vec::new(), prefix: "", failed: false }
            .reply(&sheet(false), &snapshot)
            .unwrap()
            .body
    };

    let json: Value = serde_json::from_str(&whole(sheet(true))).unwrap();
    assert_eq!(json["unchanged_calls"].as_array().unwrap().len(), 2);
    let text = whole(sheet(false));
    let markdown = report(&sheet(false)).markdown(&sheet(false), &defects(&snapshot, &change, &gaps).unwrap());
    let forms = [
        text.split_once("affected (").unwrap().0,
        markdown.split_once("<details>").unwrap().0,
        &format!("{}\n", json["broken"][0]),
        &flat(Style::Lines),
        &flat(Style::Github),
    ];
    expect![[r#"
        risk high: 1 broken place; 1 place that may be broken; 1 change to the public API; 3 dependents, 1 direct; reaches 1 entry point

        broken (1)
        shop/cart.py:5 Cart.total: rate takes (region, year); this call passes 1

        changed (1)
        shop/tax.py:1 rate: signature changed [public]

        may be broken (1)
        tests/test_tax.py:4 test_rate [possible]: rate takes (region, year); this call passes 1


        ### Impact: risk high

        - **Broken (1):**
          - `shop/cart.py:5`: `rate takes (region, year); this call passes 1`
        - **May be broken (1):** `tests/test_tax.py:4`
        - **Run:** 2 of 3 tests can reach this

        ```sh
        pytest tests/test_tax.py::test_rate tests/test_cart.py::test_checkout
        ```


        {"column":7,"confidence":"exact","id":"shop/cart.py::Cart.total","line":5,"message":"rate takes (region, year); this call passes 1","path":"shop/cart.py","problem":"too_few_arguments","target":"shop/tax.py::rate"}

        shop/cart.py:5:7: error: rate takes (region, year); this call passes 1

        ::error file=shop/cart.py,line=5,col=7,title=too_few_arguments::rate takes (region, year); this call passes 1
        ::warning file=tests/test_tax.py,line=4,col=7,title=too_few_arguments::possibly: rate takes (region, year); this call passes 1
    "#]].assert_eq(&forms.join("\n"));
}

#[test]
fn a_credential_in_the_path_of_an_import_is_masked() {
    let secret = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
    let workspace = committed(&format!(
        "//- ghp_{secret}/lib.ts\nexport function rate() {{}}\n//- app.ts\nimport {{ rate }} from './ghp_{secret}/lib'"
    ));
    workspace.write(&format!("ghp_{secret}/lib.ts"), "export const other = 1\n");
    let answers = [
        workspace.json("impact")["dangling"].to_string(),
        workspace.json("impact --format breaks")["breaks"].to_string(),
        workspace.succeed("impact --format sarif"),
        workspace.succeed("hook claude --after-edit --wait 600"),
    ];
    for answer in answers {
        assert!(answer.contains("ghp_[masked]/lib.ts::rate") || answer.contains(r"\\[masked\\]"), "{answer}");
        assert!(!answer.contains(secret), "{answer}");
    }
}

/// The check asks git only about the files that it has seen written, so each way past that must be noticed.
#[test]
fn repeated_checks_follow_edits_commits_and_resets() {
    let workspace = committed(SHOP);
    let rename = || replace(&workspace, "shop/tax.py", "def rate", "def vat");
    let steps: [(&dyn Fn(), bool); 8] = [
        (&|| (), false),
        (&rename, true),
        (&|| replace(&workspace, "shop/tax.py", "def vat", "def rate"), false),
        (&|| workspace.write("shop/new.py", "from .tax import nothing\n"), true),
        (&|| workspace.git("clean -qf"), false),
        (&rename, true),
        (&|| workspace.git("commit -qam rename"), false),
        (&|| workspace.git("reset -q --soft HEAD~1"), true),
    ];
    for (number, (step, is_broken)) in steps.into_iter().enumerate() {
        step();
        for _ in 0..2 {
            let status = workspace.run("impact --format breaks --check").status;
            assert_eq!(status, Some(is_broken.into()), "step {number}");
        }
    }
}
