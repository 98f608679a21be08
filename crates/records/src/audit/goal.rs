//! What the words of an audit's goal say of where it should go.

/// A goal with one of these words asks what some code does, unless it has one of those that ask about its users.
const DEEDS: &str = "access call calls delete deletes do does happens leak leaks log logs modify open raise raises reach \
    reaches read reads run runs send sends store stores throw throws touch touches write writes";
const USERS: &str = "affect affects break breaks called caller callers passed passes used who";

/// Whether a goal is about what code does, which its callees tell.
pub fn asks_what_code_does(goal: &str) -> bool {
    let goal = goal.to_lowercase();
    let has = |list: &str| lodemap_languages::words(&goal).any(|word| list.split(' ').any(|listed| listed == word));
    has(DEEDS) && !has(USERS)
}
