//! Temperatures, by which code and records compete for one budget. They decide what is shown, never what is true.

/// From here up an item may come with its text.
const HOT: f32 = 0.55;
/// Below this a record is only counted.
const WARM: f32 = 0.2;
/// How much hotter than a line an item must be to win room for its extract, and for its whole text.
const EXTRACT_HANDICAP: f32 = 0.2;
const WHOLE_HANDICAP: f32 = 0.4;

/// How far an item can be relied on. Each number is from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    /// Who vouches for it.
    pub authority: f32,
    /// Whether the code that it is about is still as it was.
    pub freshness: f32,
    /// How much evidence it has.
    pub support: f32,
    /// It is in a conflict, or needs revalidation.
    pub urgent: bool,
    pub superseded: bool,
}

/// The parts of a temperature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heat {
    /// How well it answers the task, from 0 to 1.
    pub matching: f32,
    /// How close it is, in the graph, to what does.
    pub nearness: f32,
    pub standing: Standing,
}

/// How much of an item is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Count,
    Line,
    /// The part of its text that bears most on the task.
    Extract,
    Whole,
}

/// An item's claim on the budget.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub temperature: f32,
    /// More than [`Form::Count`] pins it.
    pub least: Form,
    pub most: Form,
}

impl Standing {
    /// Source is read as it is now, and is its own evidence.
    pub const OF_CODE: Standing =
        Standing { authority: 1.0, freshness: 1.0, support: 1.0, urgent: false, superseded: false };
}

impl Heat {
    /// From 0 to 1. Standing can only lower what relevance gives, and urgency only raise what is relevant.
    pub fn temperature(&self) -> f32 {
        let Standing { authority, freshness, support, urgent, superseded } = self.standing;
        let relevance = 1.0 - (1.0 - self.matching) * (1.0 - self.nearness);
        match (superseded, urgent) {
            (true, _) => 0.15 * relevance,
            (_, true) => relevance.sqrt(),
            _ => relevance * (0.55 + 0.15 * (authority + freshness + support)),
        }
    }

    /// The most that its temperature earns an item.
    pub fn form(&self) -> Form {
        match self.temperature() {
            HOT.. => Form::Whole,
            WARM.. => Form::Line,
            _ => Form::Count,
        }
    }
}

/// Gives each claim a form, the hottest first, for as long as `fits` allows. The pinned forms are never given up.
///
/// One that does not get its line ends the giving of lines, so that a list in order of temperature loses only its tail.
pub fn pack(claims: &[Claim], mut fits: impl FnMut(&[Form]) -> bool) -> Vec<Form> {
    let most: Vec<Form> = claims.iter().map(|claim| claim.most.max(claim.least)).collect();
    if fits(&most) {
        return most;
    }
    let steps = [(Form::Line, 0.0), (Form::Extract, EXTRACT_HANDICAP), (Form::Whole, WHOLE_HANDICAP)];
    let mut bids = Vec::new();
    for (index, claim) in claims.iter().enumerate() {
        let wanted = steps.iter().filter(|&&(form, _)| claim.least < form && form <= claim.most);
        bids.extend(wanted.map(|&(form, handicap)| (claim.temperature - handicap, index, form)));
    }
    bids.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut forms: Vec<Form> = claims.iter().map(|claim| claim.least).collect();
    let mut lines_ended = false;
    for (_, index, form) in bids {
        let before = forms[index];
        if before == Form::Count && (lines_ended || form != Form::Line) {
            continue;
        }
        forms[index] = form;
        if !fits(&forms) {
            forms[index] = before;
            lines_ended |= form == Form::Line;
        }
    }
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heat(standing: Standing) -> f32 {
        Heat { matching: 0.3, nearness: 0.5, standing }.temperature()
    }

    #[test]
    fn conflicts_heat_up_and_superseded_records_cool() {
        let weak = Standing { authority: 0.2, support: 0.0, ..Standing::OF_CODE };
        let ladder =
            [Standing { superseded: true, ..weak }, weak, Standing::OF_CODE, Standing { urgent: true, ..weak }];
        assert!(ladder.map(heat).is_sorted_by(|cooler, hotter| cooler < hotter), "{:?}", ladder.map(heat));
    }

    #[test]
    fn packing_fits_keeps_pins_and_drops_the_coldest() {
        const FORMS: [Form; 4] = [Form::Count, Form::Line, Form::Extract, Form::Whole];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let claim = |random: &mut fastrand::Rng| {
                let least = if random.u8(..5) == 0 { Form::Line } else { Form::Count };
                (Claim { temperature: random.f32(), least, most: FORMS[random.usize(1..4)] }, random.usize(1..50))
            };
            let (claims, costs): (Vec<_>, Vec<_>) = (0..random.usize(..20)).map(|_| claim(&mut random)).unzip();
            let size =
                |forms: &[Form]| forms.iter().zip(&costs).map(|(&form, cost)| form as usize * cost).sum::<usize>();
            let budget = size(&claims.iter().map(|claim| claim.least).collect::<Vec<_>>()) + random.usize(..600);

            let forms = pack(&claims, |forms| size(forms) <= budget);

            assert!(size(&forms) <= budget);
            let packed = || claims.iter().zip(&forms);
            assert!(packed().all(|(claim, form)| (claim.least..=claim.most).contains(form)));
            let dropped = packed().filter(|(_, form)| **form == Form::Count).map(|(claim, _)| claim.temperature);
            let hottest_dropped = dropped.fold(0.0, f32::max);
            let mut earned = packed().filter(|(claim, form)| claim.least == Form::Count && **form > Form::Count);
            assert!(earned.all(|(claim, _)| claim.temperature >= hottest_dropped));

            let dropped = (0..claims.len()).filter(|&at| forms[at] == Form::Count);
            if let Some(hottest) = dropped.max_by(|&a, &b| claims[a].temperature.total_cmp(&claims[b].temperature)) {
                let mut with_its_line = forms.clone();
                with_its_line[hottest] = Form::Line;
                assert!(size(&with_its_line) > budget, "a line that fits was dropped");
            }
        }
    }
}
