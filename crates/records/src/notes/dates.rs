//! Dates as people write them. One without a zone is in UTC, so that every machine reads it alike.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::fmt::rfc2822;
use jiff::tz::TimeZone;
use lodemap_analysis::clip;
use lodemap_ledger::Time;
use lodemap_ledger::memory::Terms;

use crate::{Error, Result, instant};

const FORMS: [&str; 8] =
    ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"];
/// Which of the day and the month comes first depends on the country.
const EITHER_WAY: [&str; 4] = ["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"];
/// A short year would be taken for one of the first century.
const FIRST_YEAR: i16 = 1000;
/// How much of a bad date its refusal repeats.
const MAX_QUOTED_CHARS: usize = 60;

pub fn optional(given: &Option<String>) -> Result<Option<Time>> {
    given.as_deref().map(parse).transpose()
}

pub fn parse(given: &str) -> Result<Time> {
    let text = given.trim();
    let zoned = || rfc2822::parse(text).map(|zoned| zoned.timestamp());
    if let Ok(time) = text.parse::<Timestamp>().or_else(|_| zoned()) {
        return Ok(time.as_millisecond());
    }

    let plain = given.replace(',', " ").split_whitespace().collect::<Vec<_>>().join(" ");
    let read =
        |form: &&str| Date::strptime(form, &plain).ok().filter(|date| date.year() >= FIRST_YEAR).map(DateTime::from);
    let mut readings: Vec<DateTime> = match text.parse().ok().or_else(|| FORMS.iter().find_map(read)) {
        Some(time) => vec![time],
        None => EITHER_WAY.iter().filter_map(read).collect(),
    };
    readings.dedup();

    let refusal = |cause: &str| Error::BadDate(format!("`{}` {cause}", clip(text, MAX_QUOTED_CHARS)));
    match readings[..] {
        [time] => Ok(TimeZone::UTC.to_timestamp(time).map_err(|_| refusal("is out of range"))?.as_millisecond()),
        [] => Err(refusal("is no date")),
        _ => Err(refusal("could have the day or the month first")),
    }
}

pub fn check_period(terms: &Terms) -> Result<()> {
    match terms.valid_from.zip(terms.valid_until) {
        Some((from, until)) if until <= from => {
            Err(Error::BadDate(format!("the note would end at {} and begin at {}", instant(until), instant(from))))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_time_or_the_cause() {
        for spelling in [
            "2024-03-31",
            "2024-3-31",
            "2024/03/31",
            "31.03.2024",
            "31/03/2024",
            "3/31/2024",
            "March 31, 2024",
            "31 mar 2024",
            "2024-03-31 00:00",
            "2024-03-31T02:00:00+02:00",
            "Sun, 31 Mar 2024 00:00:00 +0000",
        ] {
            assert_eq!(parse(spelling).map(instant).unwrap(), "2024-03-31T00:00:00Z", "{spelling}");
        }
        let causes = ["2023-02-29", "31/03/24", "soon", "01/02/2024"].map(|text| parse(text).unwrap_err().to_string());
        assert!(causes[..3].iter().all(|cause| cause.ends_with("is no date")), "{causes:?}");
        assert_eq!(causes[3], "`01/02/2024` could have the day or the month first");
    }
}
