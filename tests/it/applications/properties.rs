//! The wiring of an updated map is that of a clean build.

use super::{SHOP, routes};
use crate::harness::Workspace;

/// Each edit can be made and taken back, whichever others stand.
const EDITS: [[&str; 3]; 7] = [
    ["api/main.py", "PREFIX = \"/api\"", "PREFIX = \"/v2\""],
    ["api/main.py", "app.include_router", "app.drop_router"],
    ["api/orders.py", "prefix=\"/orders\"", "prefix=\"/carts\""],
    ["api/orders.py", "router.delete", "router.patch"],
    ["api/orders.py", "from fastapi", "from slowapi"],
    ["api/models.py", "from sqlalchemy", "from columns"],
    ["web/client.ts", "BASE = \"/api\"", "BASE = \"/v2\""],
];

#[test]
fn edits_in_any_order_give_the_map_of_a_clean_build() {
    let mut random = fastrand::Rng::with_seed(18);
    let workspace = Workspace::new(SHOP);
    let mut tables = vec![routes(&workspace)];
    for step in 0..24 {
        let [path, one, other] = EDITS[random.usize(..EDITS.len())];
        let text = workspace.read(path);
        workspace.write(path, if text.contains(one) { text.replace(one, other) } else { text.replace(other, one) });
        let clean = Workspace::new(SHOP);
        EDITS.iter().for_each(|[path, ..]| clean.write(path, workspace.read(path)));
        assert_eq!(workspace.succeed("export"), clean.succeed("export"), "step {step}");
        tables.push(routes(&workspace));
    }
    tables.sort();
    tables.dedup();
    assert!(tables.len() > 4, "the edits hardly changed the routes");
}
