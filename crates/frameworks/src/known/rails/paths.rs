//! Rails' spelling of a path as patterns.

use lodemap_wiring::pattern;

/// Further optional parts count as written.
const MAX_VARIANTS: usize = 16;

/// One with and one without each optional part in brackets. The format that any route may end in is left out.
pub(super) fn patterns(path: &str) -> Vec<String> {
    // The variants of each group that is open, the outermost first.
    let mut open = vec![vec![String::new()]];
    for c in path.replace("(.:format)", "").chars() {
        match c {
            '(' => open.push(vec![String::new()]),
            ')' if open.len() > 1 => close(&mut open),
            _ => open.last_mut().into_iter().flatten().for_each(|variant| variant.push(c)),
        }
    }
    open.swap_remove(0).iter().map(|variant| pattern_of(variant)).collect()
}

fn close(open: &mut Vec<Vec<String>>) {
    let (Some(group), Some(outer)) = (open.pop(), open.last_mut()) else { return };
    let with_group = outer.iter().flat_map(|start| group.iter().map(move |rest| format!("{start}{rest}")));
    *outer = with_group.chain(outer.iter().cloned()).take(MAX_VARIANTS).collect();
}

fn pattern_of(path: &str) -> String {
    // A parameter may also start inside a word, as in `v:version`.
    let parts = |segment: &str| {
        let starts = segment.match_indices([':', '*']).map(|(at, _)| at).chain([segment.len()]);
        let mut start = 0;
        starts.map(|end| pattern::of_path(&segment[std::mem::replace(&mut start, end)..end])).collect::<String>()
    };
    path.split('/').filter(|segment| !segment.is_empty()).map(|segment| format!("/{}", parts(segment))).collect()
}
