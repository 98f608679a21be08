//! Many short lists, side by side in memory. They are quick to build, and to read in any order.

use lodemap_model::Name;
use rustc_hash::FxHashMap;

/// A list for each number below a count.
pub(crate) struct Groups<T> {
    items: Vec<T>,
    /// Where each list starts, and at the end the number of items.
    starts: Vec<u32>,
}

/// A list for each name.
pub(crate) struct ByName<T> {
    numbers: FxHashMap<Name, u32>,
    groups: Groups<T>,
}

impl<T: Copy> Groups<T> {
    /// Each item comes with the number of its list. A list has its last item first.
    pub(crate) fn reversing(count: usize, numbered: impl Iterator<Item = (usize, T)> + Clone) -> Groups<T> {
        let mut starts = vec![0; count + 1];
        numbered.clone().for_each(|(number, _)| starts[number] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Each list is filled from its end, which leaves `starts` at the starts.
        let mut items = numbered.clone().next().map_or_else(Vec::new, |(_, any)| vec![any; total as usize]);
        numbered.for_each(|(number, item)| {
            starts[number] -= 1;
            items[starts[number] as usize] = item;
        });
        Groups { items, starts }
    }

    pub(crate) fn get(&self, number: usize) -> &[T] {
        &self.items[self.starts[number] as usize..self.starts[number + 1] as usize]
    }
}

impl<T: Copy> ByName<T> {
    pub(crate) fn new(named: impl Iterator<Item = (Name, T)>) -> ByName<T> {
        let mut numbers = FxHashMap::default();
        let mut number_of = |name| {
            let next = numbers.len() as u32;
            *numbers.entry(name).or_insert(next)
        };
        let numbered: Vec<_> = named.map(|(name, item)| (number_of(name), item)).collect();
        let backwards = numbered.iter().rev().map(|&(number, item)| (number as usize, item));
        ByName { groups: Groups::reversing(numbers.len(), backwards), numbers }
    }

    /// In the order in which they were given.
    pub(crate) fn get(&self, name: Name) -> &[T] {
        self.numbers.get(&name).map_or(&[], |&number| self.groups.get(number as usize))
    }
}
