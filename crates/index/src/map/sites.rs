//! Where in its lines a file makes each link.

use lodemap_model::SiteLinks;

use super::{Changed, Map};
use crate::update::Workspace;

impl Map {
    /// This resolves the file again, since only the page asks, and of one file at a time.
    pub fn sites(&self, path: &str) -> Result<Vec<SiteLinks>, Changed> {
        let pool = crate::pool().map_err(|_| Changed::Cache)?;
        let sites = pool.install(|| Workspace::new(&self.contents).sites(path));
        if self.contents.is_damaged() { Err(Changed::Cache) } else { Ok(sites) }
    }
}
