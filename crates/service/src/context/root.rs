//! Whether a caller has to be told which root its answer is about.

use std::env;
use std::path::Path;

use lodemap_answer::Channel;
use lodemap_records::WorkTree;
use lodemap_system::RealPath;

use super::Call;

impl Call<'_> {
    /// False if the root is the one folder that the caller named, or the one that it is in.
    pub(super) fn may_mistake_root(&self) -> bool {
        let root = self.workspace.root();
        match (&self.options.named_roots[..], self.channel) {
            ([_], _) => false,
            ([], Channel::Cli) => !is_current(root),
            // A host starts its server where its agent begins, but the agent may since have gone to another worktree.
            ([], Channel::Mcp) => {
                self.options.caller.channel.is_some() || !is_current(root) || WorkTree::new(root).has_worktrees()
            }
            _ => true,
        }
    }
}

fn is_current(root: &Path) -> bool {
    env::current_dir().and_then(|current| current.real_path()).is_ok_and(|current| current == root)
}
