//! What the groups around a route, and the calls chained to it, say of its path and its middleware.

use lodemap_model::Name;
use lodemap_model::facts::{Expr, Facts, Role};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::Guarding;

use crate::fold::{Folder, Foreign, Kind, Value, last_name};

/// The next call of a chain is looked for among so many sites, which are those of its arguments.
const MAX_SITES_BETWEEN: usize = 64;
/// Groups that lie further out are not read.
const MAX_NESTING: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Group<'a> {
    pub(super) prefix: String,
    /// The class whose methods the routes name by themselves.
    pub(super) controller: Option<Value<'a>>,
    /// Where a controller is that a string names, with a backslash after each segment.
    pub(super) namespace: String,
    middleware: Vec<Value<'a>>,
    waived: Vec<Value<'a>>,
}

impl<'a> Group<'a> {
    pub(super) fn of(prefix: String, middleware: Value<'a>) -> Group<'a> {
        Group { prefix, middleware: vec![middleware], ..Group::default() }
    }

    /// That of the closures around a site. The call that takes a closure is the first site after it.
    pub(super) fn around(folder: &mut Folder<'_, 'a>, facts: &'a Facts, site: usize) -> Group<'a> {
        let frame = folder.frame_of(facts);
        let closures = facts.values.bodies.iter().filter(|body| body.def.is_none());
        let ranges = closures.map(|body| body.sites.start as usize..(body.sites.start + body.sites.len) as usize);
        let takers = ranges.filter(|range| range.contains(&site)).filter_map(|range| facts.sites.get(range.end));
        let is_group = |expr| match facts.expr(expr) {
            Expr::Call { callee, .. } => last_name(facts, callee) == Some(Name::of("group")),
            _ => false,
        };
        let calls: Vec<_> = takers.map(|taker| taker.expr).filter(|&expr| is_group(expr)).take(MAX_NESTING).collect();
        calls.into_iter().rev().fold(Group::default(), |group, call| match folder.fold(frame, call).foreign() {
            Some(call) => group.with(folder, call),
            None => group,
        })
    }

    /// With what a chain of calls adds.
    pub(super) fn with(mut self, folder: &mut Folder<'_, 'a>, last: &'a Foreign<'a>) -> Group<'a> {
        const SETTINGS: &str = "prefix middleware withoutMiddleware controller namespace";
        for link in Vec::from_iter(last.chain()).into_iter().rev() {
            if let Some(setting) = link.among(SETTINGS) {
                link.args.positional().for_each(|value| self.set(setting, value));
            } else if link.is("can") {
                self.set("middleware", folder.text(&format!("can:{}", link.args.at(0).text_or_hole())).into());
            }
            for options in link.args.positional().filter(|value| matches!(value.kind, Kind::Fields(..))) {
                for setting in SETTINGS.split(' ').filter(|_| link.is("group get post put patch delete any match")) {
                    folder.get(options, setting).into_iter().for_each(|value| self.set(setting, value));
                }
            }
        }
        self
    }

    fn set(&mut self, setting: &str, value: Value<'a>) {
        match setting {
            "prefix" => self.prefix += &pattern::prefix(value.text_or_hole()),
            "middleware" => self.middleware.extend(value.items()),
            "withoutMiddleware" => self.waived.extend(value.items()),
            "controller" => self.controller = Some(value),
            _ => self.namespace.extend(value.word().into_iter().flat_map(|path| [path, "\\"])),
        }
    }

    /// Its own middleware, and then `more`.
    pub(super) fn guards(&self, folder: &mut Folder<'_, 'a>, more: &[Value<'a>]) -> Vec<Guarding> {
        let waived: Vec<_> = self.waived.iter().flat_map(|&value| guards_of(folder, value)).collect();
        let all = self.middleware.iter().chain(more).flat_map(|&value| guards_of(folder, value));
        let kept: Vec<_> = all.filter(|guard| !waived.contains(guard)).collect();
        // The file may be mounted below one of them.
        let names = waived.iter().filter_map(|guard| Some(Guarding::Waived(guard.library()?.to_owned())));
        kept.into_iter().chain(names).collect()
    }
}

/// An alias is known by its name, without the parameters after it.
fn guards_of<'a>(folder: &mut Folder<'_, 'a>, middleware: Value<'a>) -> Vec<Guarding> {
    if let Some(text) = middleware.text() {
        let alias = Value::from(Kind::Text(text.split(':').next().unwrap_or(text))).word();
        return Vec::from_iter(alias.map(|alias| Guarding::Library(alias.to_owned())));
    }
    let handle = middleware.class().and_then(|_| folder.get(middleware, "handle"));
    folder.guards_in([handle.unwrap_or(middleware)])
}

/// The last call of the chain that goes on from the call at a site, as `->middleware(…)` does.
pub(super) fn with_later_calls<'a>(
    folder: &mut Folder<'_, 'a>,
    facts: &'a Facts,
    mut site: usize,
) -> Option<&'a Foreign<'a>> {
    let is_called_on = |later: usize, earlier: usize| {
        let (Role::Call, Expr::Call { callee, .. }) = (facts.sites[later].role, facts.expr(facts.sites[later].expr))
        else {
            return false;
        };
        matches!(facts.expr(callee), Expr::Member { base, .. } if base == facts.sites[earlier].expr)
    };
    while let Some(next) = (site + 1..facts.sites.len()).take(MAX_SITES_BETWEEN).find(|&next| is_called_on(next, site))
    {
        site = next;
    }
    let frame = folder.frame_of(facts);
    folder.fold(frame, facts.sites[site].expr).foreign()
}

/// Whether the `only` and `except` of a chain of calls, or of the options in it, leave an action in.
pub(super) fn admits<'a>(folder: &mut Folder<'_, 'a>, last: &'a Foreign<'a>, action: &str) -> bool {
    let mut lists: Vec<(&str, Vec<Value<'a>>)> = Vec::new();
    for link in last.chain() {
        lists.extend(link.among("only except").map(|word| (word, link.args.positional().collect())));
        for word in ["only", "except"] {
            let option = folder.get(link.args.last(), word).filter(|_| link.args.last().class().is_none());
            lists.extend(option.or(link.args.keyword(word)).map(|list| (word, vec![list])));
        }
    }
    lists.into_iter().all(|(word, lists)| {
        lists.into_iter().flat_map(Value::items).any(|name| name.text() == Some(action)) == (word == "only")
    })
}
