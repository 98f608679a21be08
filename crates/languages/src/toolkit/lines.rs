//! From a byte of a text to its line.

/// Where each line starts.
pub(crate) struct Lines(Vec<u32>);

impl Lines {
    pub(crate) fn of(source: &str) -> Lines {
        Lines(std::iter::once(0).chain(source.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect())
    }

    /// The same lines in a text that was made from this one. The first still starts it.
    pub(crate) fn map(mut self, moved: impl Fn(u32) -> u32) -> Lines {
        self.0.iter_mut().skip(1).for_each(|start| *start = moved(*start));
        self
    }

    pub(crate) fn start_of(&self, line: u32) -> u32 {
        self.0.get((line as usize).saturating_sub(1)).or(self.0.last()).copied().unwrap_or_default()
    }

    pub(crate) fn at(&self, byte: u32) -> u32 {
        self.0.partition_point(|&start| start <= byte) as u32
    }
}
