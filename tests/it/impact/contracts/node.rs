use expect_test::{Expect, expect};

use crate::harness::Workspace;

const TAX: &str = r#"exports.rate = (shape) => {
  require("fs").appendFileSync(process.env.RAN, shape + "\n");
  if (process.env.PLANTED) throw new Error(shape);
};
"#;

/// Each has a package of its own, since one title that is no literal has all of a command's files run whole.
const TITLES: &str = r#"
    //- joined/package.json
    MANIFEST
    //- joined/test/joined.test.js
    IMPORTS
    const { rate } = require("../../tax.js");
    it('long ' + 'title', () => rate("a joined title"));
    //- dashed/package.json
    MANIFEST
    //- dashed/test/dashed.test.js
    IMPORTS
    const { rate } = require("../../tax.js");
    it("--help is shown", () => rate("a title like an option"));
    it("is another", () => {});
"#;

#[track_caller]
fn check(workspace: &Workspace, expect: Expect) {
    workspace.write("tax.js", TAX);
    let modules = shlex::try_quote(concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules")).unwrap();
    let prelude =
        format!("export npm_config_offline=true npm_config_update_notifier=false; ln -sfn {modules} node_modules");
    super::check(workspace, &prelude, expect);
}

fn with_titles(script: &str, imports: &str, more: &str) -> Workspace {
    let manifest = format!(r#"{{ "scripts": {{ "test": "{script}" }} }}"#);
    let workspace = Workspace::new(&TITLES.replace("MANIFEST", &manifest).replace("IMPORTS", imports));
    workspace.add(more);
    workspace
}

#[test]
fn real_node_runs_jest_by_the_configuration_that_has_the_file() {
    let more = r#"
        //- nest/package.json
        {
          "scripts": { "test": "jest", "test:watch": "jest --watch", "smoke": "MODE=e2e jest --config ./test/jest-e2e.json" },
          "jest": { "rootDir": "src", "testRegex": ".*\\.spec\\.js$" }
        }
        //- nest/test/jest-e2e.json
        { "rootDir": ".", "testRegex": ".e2e-spec.js$" }
        //- nest/src/app.spec.js
        const { rate } = require("../../tax.js");
        it("is a unit", () => rate("a root folder"));
        //- nest/test/app.e2e-spec.js
        const { rate } = require("../../tax.js");
        it("is whole", () => { expect(process.env.MODE).toBe("e2e"); rate("another script's configuration"); });
        //- mono/package.json
        { "scripts": { "test": "jest --config=config/jest.config.js --coverage" } }
        //- mono/config/jest.config.js
        module.exports = { rootDir: "..", projects: [{ rootDir: __dirname + "/..", testMatch: ["**/*.check.js"] }] };
        //- mono/packages/a/package.json
        { "name": "a", "devDependencies": { "jest": "*" } }
        //- mono/packages/a/test/shared.js
        const { rate } = require("../../../../tax.js");
        it("is shared", () => rate("a shared test in a project"));
        //- mono/packages/a/test/a.check.js
        require("./shared.js");
    "#;
    check(
        &with_titles("jest", "", more),
        expect![[r#"
        (cd dashed && npx jest -t "\\--help is shown"'$' test/dashed.test.js)
        (cd joined && npx jest test/joined.test.js)
        (cd mono && npx jest -t 'is shared$' packages/a/test/a.check.js --config config/jest.config.js)
        (cd nest && npx jest -t 'is a unit$' src/app.spec.js)
        (cd nest && env 'MODE=e2e' npx jest -t 'is whole$' test/app.e2e-spec.js --config ./test/jest-e2e.json)

        (cd dashed && npx jest test/dashed.test.js)
        (cd joined && npx jest test/joined.test.js)
        (cd mono && npx jest packages/a/test/a.check.js --config config/jest.config.js)
        (cd nest && npx jest src/app.spec.js)
        (cd nest && env 'MODE=e2e' npx jest test/app.e2e-spec.js --config ./test/jest-e2e.json)

        (cd dashed && npx jest test)
        (cd joined && npx jest test)
        (cd mono && npx jest packages/a/test --config config/jest.config.js)
        (cd nest && npx jest src)
        (cd nest && env 'MODE=e2e' npx jest test --config ./test/jest-e2e.json)

        (cd dashed && npx jest)
        (cd joined && npx jest)
        (cd mono && npx jest --config config/jest.config.js)
        (cd nest && npx jest)
        (cd nest && env 'MODE=e2e' npx jest --config ./test/jest-e2e.json)
    "#]],
    );
}

#[test]
fn real_node_runs_vitest_by_the_configuration_that_has_the_file() {
    let more = r#"
        //- web/package.json
        { "scripts": { "test": "tsc && vitest --globals", "test:db": "vitest run -c vitest.db.config.mjs" } }
        //- web/vitest.config.mjs
        export default { test: { include: ["src/**/*.{test,spec}.?(c|m)js"], coverage: { exclude: ["src/**"] } } };
        //- web/vitest.db.config.mjs
        export default { test: { globals: true, include: ["test/**/*.js"] } };
        //- web/src/unit.test.js
        const { rate } = require("../../tax.js");
        it("is a unit", () => rate("a script's flag"));
        //- web/test/stored.js
        const { rate } = require("../../tax.js");
        it("is stored", () => rate("another script's configuration"));
    "#;
    check(
        &with_titles("vitest", "import { it } from 'vitest';", more),
        expect![[r#"
        (cd dashed && npx vitest run -t "\\--help is shown"'$' test/dashed.test.js)
        (cd joined && npx vitest run test/joined.test.js)
        (cd web && npx vitest run --globals -t 'is a unit$' src/unit.test.js)
        (cd web && npx vitest run -c vitest.db.config.mjs -t 'is stored$' test/stored.js)

        (cd dashed && npx vitest run test/dashed.test.js)
        (cd joined && npx vitest run test/joined.test.js)
        (cd web && npx vitest run --globals src/unit.test.js)
        (cd web && npx vitest run -c vitest.db.config.mjs test/stored.js)

        (cd dashed && npx vitest run test)
        (cd joined && npx vitest run test)
        (cd web && npx vitest run --globals src)
        (cd web && npx vitest run -c vitest.db.config.mjs test)

        (cd dashed && npx vitest run)
        (cd joined && npx vitest run)
        (cd web && npx vitest run --globals)
        (cd web && npx vitest run -c vitest.db.config.mjs)
    "#]],
    );
}

#[test]
fn real_node_runs_mocha_beyond_its_test_script() {
    let more = r#"
        //- api/package.json
        { "scripts": { "test": "mocha --config=test/mocha.json test/unit" } }
        //- api/test/mocha.json
        { "ui": "tdd" }
        //- api/test/unit/unit.js
        const { rate } = require("../../../tax.js");
        test("is a unit", () => rate("a configuration"));
        //- api/test/slow/slow.spec.js
        const { rate } = require("../../../tax.js");
        test("is slow", () => rate("outside the script's folder"));
    "#;
    check(
        &with_titles("mocha", "", more),
        expect![[r#"
        (cd api && npx mocha --config test/mocha.json -g 'is slow$|is a unit$' test/slow/slow.spec.js test/unit/unit.js)
        (cd dashed && npx mocha -g "\\--help is shown"'$' test/dashed.test.js)
        (cd joined && npx mocha test/joined.test.js)

        (cd api && npx mocha --config test/mocha.json test/slow/slow.spec.js test/unit/unit.js)
        (cd dashed && npx mocha test/dashed.test.js)
        (cd joined && npx mocha test/joined.test.js)

        (cd api && npx mocha --config test/mocha.json 'test/slow/*.spec.js' 'test/unit/*.js')
        (cd dashed && npx mocha 'test/*.test.js')
        (cd joined && npx mocha 'test/*.test.js')

        (cd api && npx mocha --config test/mocha.json 'test/slow/*.spec.js')
        (cd api && npm test)
        (cd dashed && npm test)
        (cd joined && npm test)
    "#]],
    );
}

#[test]
fn real_node_runs_its_own_tests_whatever_their_files_are_called() {
    let more = r#"
        //- dashed/src/odd.spec.js
        const { it } = require("node:test");
        const { rate } = require("../../tax.js");
        it("is odd", () => rate("a file of another name"));
    "#;
    check(
        &with_titles("node --test", "const { it } = require('node:test');", more),
        expect![[r#"
        (cd dashed && node --test --test-name-pattern 'is odd$|'"\\--help is shown"'$' src/odd.spec.js test/dashed.test.js)
        (cd joined && node --test test/joined.test.js)

        (cd dashed && node --test src/odd.spec.js test/dashed.test.js)
        (cd joined && node --test test/joined.test.js)

        (cd dashed && node --test src/odd.spec.js)
        (cd dashed && node --test)
        (cd joined && node --test)
    "#]],
    );
}

/// A test that asks for no page needs no browser.
#[test]
fn real_node_runs_playwright_beside_another_runner() {
    let workspace = Workspace::new(
        r#"
        //- web/package.json
        { "scripts": { "test": "jest src", "e2e": "playwright test -c e2e/playwright.config.js" } }
        //- web/e2e/playwright.config.js
        module.exports = { testDir: "./specs", projects: [{ name: "plain" }] };
        //- web/e2e/fixtures.js
        exports.test = require("@playwright/test").test.extend({});
        //- web/e2e/specs/[id]/till.spec.js
        const { test } = require("@playwright/test");
        const { rate } = require("../../../../tax.js");
        test("--rings", { tag: "@fast" }, () => rate("a tag after a title"));
        //- web/e2e/specs/cart.spec.js
        const { test } = require("../fixtures.js");
        const { rate } = require("../../../tax.js");
        test.describe("cart", () => { test("fills", () => rate("an extended test function")); });
        //- web/src/unit.test.js
        const { rate } = require("../../tax.js");
        it("is a unit", () => rate("the other runner"));
        "#,
    );
    check(
        &workspace,
        expect![[r#"
            (cd web && npx playwright test -c e2e/playwright.config.js -g "\\--rings|fills" "e2e/specs/\\[id\\]/till.spec.js" e2e/specs/cart.spec.js)
            (cd web && npx jest -t 'is a unit$' src/unit.test.js)

            (cd web && npx playwright test -c e2e/playwright.config.js "e2e/specs/\\[id\\]/till.spec.js" e2e/specs/cart.spec.js)
            (cd web && npx jest src/unit.test.js)

            (cd web && npx playwright test -c e2e/playwright.config.js "e2e/specs/\\[id\\]" e2e/specs)
            (cd web && npx jest src)

            (cd web && npx playwright test -c e2e/playwright.config.js)
            (cd web && npx jest src)
        "#]],
    );
}
