//! When each entry is taken to have been written, given that a writer's clock may have been wrong.
//!
//! Entries that were written to a log happened in its order, and none in the future. The clocks that agree best with
//! that are believed, and every other entry is dated by its neighbours. Merged entries are in no order, so they are
//! only kept from lying ahead.

use serde::{Deserialize, Serialize};

use crate::{Entry, Head, Time};

/// How far two clocks may differ and both be right.
const SKEW: Time = 60 * 1000;

/// What it takes to date a log's next entry.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timeline {
    /// No entry is dated later.
    pub latest: Time,
    /// Some entry's clock lay in the future. Once that time has come, it may prove right: the reader's was slow.
    has_future: bool,
    /// The last entries were dated by the reader's clock, for want of a later one.
    ends_in_guess: bool,
}

impl Timeline {
    /// Dates a whole log.
    pub fn of(entries: &[Entry], now: Time) -> (Timeline, Vec<Time>) {
        let mut times: Vec<Time> = entries.iter().map(|entry| entry.stamp().time).collect();
        let mut timeline =
            Timeline { has_future: times.iter().any(|&time| is_ahead(time, now)), ..Timeline::default() };
        let native: Vec<usize> = (0..entries.len()).filter(|&index| !entries[index].is_merged()).collect();
        let plausible = native.iter().copied().filter(|&index| !is_ahead(times[index], now));
        let mut believed = longest_rising(plausible, &times);

        let (mut ceiling, mut is_guess) = (now, true);
        for (index, time) in times.iter_mut().enumerate().rev() {
            if believed.pop_if(|last| *last == index).is_some() {
                (ceiling, is_guess) = (*time, false);
            } else if is_ahead(*time, ceiling) {
                // Each a moment before the next, since records are listed by their times.
                ceiling = ceiling.saturating_sub(1);
                *time = ceiling;
                timeline.ends_in_guess |= is_guess;
            }
        }
        for pair in native.windows(2) {
            if times[pair[1]] < times[pair[0]] {
                times[pair[1]] = times[pair[0]].saturating_add(1);
            }
        }
        timeline.latest = times.iter().copied().max().unwrap_or_default();
        (timeline, times)
    }

    /// Dates the next entry, unless it casts doubt on those before, so that the whole log must be dated again.
    pub fn push(&mut self, entry: &Entry, now: Time) -> Option<Time> {
        let mut time = entry.stamp().time;
        if is_ahead(time, now) {
            time = now.max(self.latest.saturating_add(1));
            (self.has_future, self.ends_in_guess) = (true, true);
        } else if (self.ends_in_guess || time < self.latest) && !entry.is_merged() {
            return None;
        }
        self.latest = self.latest.max(time);
        Some(time)
    }

    /// Whether the dates of the log up to `head` still stand, now that the clock says `now`.
    pub fn holds(&self, head: &Head, now: Time) -> bool {
        let future_has_come = self.has_future && head.time <= now;
        !is_ahead(self.latest, now) && !future_has_come
    }
}

/// Whether `time` is later than `now` by more than clocks differ.
pub fn is_ahead(time: Time, now: Time) -> bool {
    time > now.saturating_add(SKEW)
}

/// The most of `indexes` whose times rise strictly, so entries that were all dragged to one time have one vote.
fn longest_rising(indexes: impl Iterator<Item = usize>, times: &[Time]) -> Vec<usize> {
    // For each length, the end of the run of that length that ends earliest.
    let mut ends: Vec<usize> = Vec::new();
    let mut before = vec![None; times.len()];
    for index in indexes {
        let length = ends.partition_point(|&end| times[end] < times[index]);
        before[index] = ends[..length].last().copied();
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let mut run: Vec<usize> = std::iter::successors(ends.last().copied(), |&index| before[index]).collect();
    run.reverse();
    run
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Author, Draft, Role};

    const HOUR: Time = 60 * SKEW;

    fn log(hours: &[Time]) -> Vec<Entry> {
        let author = Author { actor: "ada/cli".into(), role: Role::Worker, channel: "cli".into() };
        let draft = Draft { author, key: None, request: String::new() };
        let mut entries: Vec<Entry> = Vec::new();
        for hour in hours {
            let head = entries.last().map(Entry::head).unwrap_or_default();
            entries.push(Entry::new(&head, &draft, "key", hour.saturating_mul(HOUR), &[], String::new));
        }
        entries
    }

    fn dated(clocks: &[Time], now: Time) -> Vec<Time> {
        Timeline::of(&log(clocks), now * HOUR).1.iter().map(|time| (time + HOUR / 2) / HOUR).collect()
    }

    #[test]
    fn a_wrong_clock_is_outvoted_before_and_after_its_time_has_come() {
        assert_eq!(dated(&[1, 90, 90], 5), [1, 5, 5]);
        assert_eq!(dated(&[1, 90, 90, 3, 4], 5), [1, 3, 3, 3, 4]);
        assert_eq!(dated(&[1, 90, 90, 3, 4, 95], 99), [1, 3, 3, 3, 4, 95]);
        assert_eq!(dated(&[50, 51, 2, 52], 60), [50, 51, 51, 52]);
        assert_eq!(dated(&[1, Time::MAX, 2], 5), [1, 2, 2]);
    }

    #[test]
    fn dates_keep_the_logs_order_and_never_lie_ahead() {
        let mut compared = 0;
        for seed in 0..300 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let entries = log(&(0..rng.usize(1..9)).map(|_| rng.i64(1..12)).collect::<Vec<_>>());
            let now = rng.i64(1..12) * HOUR;
            let (timeline, times) = Timeline::of(&entries, now);
            assert!(times.is_sorted() && timeline.holds(&entries.last().unwrap().head(), now), "seed {seed}");

            let mut stepwise = Timeline::default();
            if let Some(pushed) = entries.iter().map(|entry| stepwise.push(entry, now)).collect::<Option<Vec<_>>>() {
                assert!(pushed.iter().zip(&times).all(|(a, b)| (a - b).abs() < SKEW), "seed {seed}");
                compared += usize::from(pushed.len() > 1);
            }
        }
        assert!(compared > 10, "only {compared} logs of several entries were dated step by step");
    }
}
