//! Matching the parts of a name or of a path, one after the other.

use wildmatch::WildMatch;

/// Each part takes a bit of a [`Progress`], and so does the end.
pub(crate) const MAX_PARTS: usize = u64::BITS as usize - 1;

#[derive(Debug)]
pub(crate) struct Glob(Vec<Part>);

#[derive(Debug)]
enum Part {
    Literal(String),
    /// With `*` or `?`.
    Wild(WildMatch),
    /// `**`: any number of parts.
    Many,
}

/// A bit for each number of the glob's parts that can have been matched so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress(u64);

impl Glob {
    /// It takes at most [`MAX_PARTS`].
    pub(crate) fn new(parts: &[&str]) -> Glob {
        let part = |&part: &&str| match part {
            "**" => Part::Many,
            _ if part.contains(['*', '?']) => Part::Wild(WildMatch::new(part)),
            _ => Part::Literal(part.to_owned()),
        };
        Glob(parts.iter().map(part).collect())
    }

    /// Lets a match start here too.
    pub(crate) fn started(&self, progress: Progress) -> Progress {
        self.past_many(progress.0 | 1)
    }

    pub(crate) fn advanced(&self, progress: Progress, name: &str) -> Progress {
        let mut next = 0;
        for (at, part) in self.0.iter().enumerate().filter(|(at, _)| progress.0 >> at & 1 == 1) {
            next |= u64::from(part.matches(name)) << (at + usize::from(!matches!(part, Part::Many)));
        }
        self.past_many(next)
    }

    pub(crate) fn is_done(&self, progress: Progress) -> bool {
        !self.0.is_empty() && progress.0 >> self.0.len() & 1 == 1
    }

    pub(crate) fn may_end_with(&self, name: &str) -> bool {
        self.0.last().is_some_and(|part| part.matches(name))
    }

    fn past_many(&self, mut bits: u64) -> Progress {
        for (at, _) in self.0.iter().enumerate().filter(|(_, part)| matches!(part, Part::Many)) {
            bits |= (bits >> at & 1) << (at + 1);
        }
        Progress(bits)
    }
}

impl Part {
    fn matches(&self, name: &str) -> bool {
        match self {
            Part::Literal(literal) => literal == name,
            Part::Wild(wild) => wild.matches(name),
            Part::Many => true,
        }
    }
}

impl Progress {
    pub(crate) fn or(self, other: Progress) -> Progress {
        Progress(self.0 | other.0)
    }
}
