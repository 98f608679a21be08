//! What the boot pack finds in a repository without records.

use expect_test::expect;

use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};

on_both_stores!(the_boot_pack_names_what_could_bind_until_there_is_a_record);

const DOCUMENTS: [&str; 14] = [
    "AGENTS.md",
    "shop/Claude.MD",
    ".github/copilot-instructions.md",
    ".cursor/rules/style.mdc",
    "docs/tax spec.md",
    "specs/checkout/requirements.md",
    "docs/adr/0001-use-cents.md",
    "docs/adr/README.md",
    "docs/adr/adr-template.md",
    "docs/system-requirements.md",
    "docs/inspection.md",
    "requirements.txt",
    "spec/helper.rb",
    "vendor/lib/AGENTS.md",
];

fn the_boot_pack_names_what_could_bind_until_there_is_a_record(backend: Backend) {
    let team = Team::new(backend, SHOP);
    assert!(team.json("north").get("discovered").is_none());
    DOCUMENTS.iter().for_each(|path| team.workspace.write(path, "Totals must be in cents.\n"));
    let before = team.json("store verify");
    let pack = team.succeed("north");
    let found = pack.split("\n\n").find(|part| part.contains("bind work")).unwrap();
    expect![[r#"
        agent instructions: AGENTS.md .github/copilot-instructions.md shop/Claude.MD and 1 more
        specifications: docs/tax spec.md specs/checkout/requirements.md
        decision records: docs/adr/0001-use-cents.md
        a person can bind work to any of these: lodemap contract promote 'docs/tax spec.md'"#]]
    .assert_eq(found);
    assert_eq!(team.json("store verify"), before);

    let offered = team.json("north")["discovered"]["bind"].as_str().unwrap().replace("lodemap ", "");
    team.given(&format!("{offered} --role person"));
    assert!(team.json("north").get("discovered").is_none());
}
