//! MyBatis's mapper files, which name the interface whose statements they hold.

use lodemap_model::{Layout, Name};

/// The name under which an XML file publishes its statements, if it is a mapper.
pub(crate) fn published(path: &str, text: &str) -> Option<Name> {
    path.strip_suffix(".xml")?;
    let tag = text.split_once("<mapper ")?.1.split_once('>')?.0;
    let namespace = tag.split_once("namespace")?.1.split(['"', '\'']).nth(1)?;
    Some(Layout::statements_of(Name::of(namespace.rsplit('.').next()?)))
}
