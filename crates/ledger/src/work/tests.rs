//! Seeded sequences of commands by several actors, between edits of the code.

use fastrand::Rng;
use lodemap_model::{AnchorHash, CodeHash};

use super::*;
use crate::{Baseline, Event};

const FILES: [&str; 2] = ["a.py", "b.py"];
const CRITERIA: [&str; 2] = ["fast", "right"];

/// A piece of work, and what really happened to it, kept apart from the rules.
struct World {
    work: Work,
    /// How often each file has been edited.
    edits: [u64; 2],
    /// Those who planned, reported progress or claimed.
    doers: Vec<String>,
    /// For each pass since the claim: its criterion, and the state of the files that its evidence was about.
    passes: Vec<(Option<String>, Hashes)>,
}

impl World {
    fn freshness(&self, evidence: &Evidence) -> Freshness {
        match &evidence.anchors[..] {
            _ if !evidence.is_admissible() => Freshness::Inadmissible,
            [] => Freshness::Unbound,
            anchors if self.holds(anchors) => Freshness::Reusable,
            _ => Freshness::Stale,
        }
    }

    fn state_of(&self, file: usize) -> (String, AnchorHash) {
        (FILES[file].into(), AnchorHash::new(CodeHash::flat(self.edits[file])))
    }

    fn holds(&self, anchors: &[(String, AnchorHash)]) -> bool {
        anchors.iter().all(|anchor| (0..FILES.len()).any(|file| self.state_of(file) == *anchor))
    }

    fn command(&self, rng: &mut Rng, by: &Stamp) -> Result<Change, Refusal> {
        let (work, reason) = (&self.work, None);
        let criterion = rng.choice(&work.criteria).filter(|_| rng.bool()).cloned();
        match rng.u8(..40) {
            0 => work.step(Change::Amended {
                criteria: CRITERIA[..rng.usize(..3)].iter().map(|&it| it.into()).collect(),
                reason,
            }),
            1 | 2 => work.step(Change::Planned { scope: Vec::new(), steps: Vec::new(), contract: None }),
            3 => work.step(Change::Progressed { text: String::new(), finished: Vec::new() }),
            4 => work.step(Change::Paused { reason }),
            5 => work.step(Change::Blocked { reason }),
            6..9 => work.step(Change::Resumed { reason }),
            9 => work.accept(
                Approval { waived: Vec::from_iter(criterion), reason, has_changed: false },
                |it| self.freshness(it),
                by,
            ),
            10 => work.reject(reason, by),
            11..16 => work.step(Change::Claimed { text: None, receipt: None, footprint: None }),
            16..24 => {
                let anchors: Hashes = (0..FILES.len()).filter(|_| rng.bool()).map(|file| self.state_of(file)).collect();
                work.step(Change::Evidenced(Evidence {
                    id: rng.u64(..).to_string(),
                    command: rng.choice(["test", "lint", ""]).filter(|it| !it.is_empty()).map(Into::into),
                    exit_code: Some(i32::from(rng.u8(..4) == 0)),
                    covers: anchors.iter().map(|(file, _)| file.clone()).collect(),
                    anchors,
                    ..Evidence::default()
                }))
            }
            _ => {
                let result =
                    *rng.choice([&[Outcome::Pass; 5], Outcome::ALL].concat().iter().collect::<Vec<_>>()).unwrap();
                work.verify(
                    Verdict { criterion, result, observed: String::new(), code: Vec::new() },
                    |it| self.freshness(it),
                    by,
                )
            }
        }
    }

    fn check_pass(&mut self, check: &Check, by: &Stamp) {
        assert!(by.role == Role::Verifier && !self.doers.contains(&by.actor));
        let support: Vec<&Evidence> =
            self.work.current_evidence().filter(|it| it.passed() && !it.covers.is_empty()).collect();
        assert!(!support.is_empty() && support.iter().all(|evidence| self.holds(&evidence.anchors)));
        self.passes.push((check.criterion.clone(), support.iter().flat_map(|it| it.anchors.clone()).collect()));
        if check.assurance == Assurance::Verified {
            for criterion in &self.work.criteria {
                let mut passes = self.passes.iter().filter(|(it, _)| it.as_ref().is_none_or(|it| it == criterion));
                assert!(passes.any(|(_, anchors)| self.holds(anchors)));
            }
        }
    }
}

#[test]
fn nothing_is_verified_without_an_independent_verifier_and_fresh_evidence() {
    let mut verified = 0;
    for seed in 0..2000 {
        let rng = &mut Rng::with_seed(seed);
        let actor = |rng: &mut Rng| {
            let role = *rng.choice(Role::ALL).unwrap();
            Stamp { actor: if rng.bool() { role.to_string() } else { rng.u8(..4).to_string() }, role, time: 0 }
        };
        let (criteria, baseline) = (CRITERIA.map(Into::into).into(), Baseline::default());
        let terms =
            Terms { request: String::new(), kind: *rng.choice(Kind::ALL).unwrap(), criteria, baseline, contract: None };
        let mut world =
            World { work: Work::new("w-1".into(), terms, &actor(rng)), edits: [0; 2], doers: vec![], passes: vec![] };
        for _ in 0..80 {
            world.edits[rng.usize(..2)] += u64::from(rng.u8(..8) == 0);
            let (by, before) = (actor(rng), world.work.clone());
            let Ok(decided) = world.command(rng, &by) else { continue };
            let event = Event::of_work("w-1", decided);
            let Some(crate::Change::Work(change)) = Event::open(&event.seal("salt".into())).map(|it| it.change) else {
                panic!()
            };
            match &change {
                Change::Verified(check) if check.result == Outcome::Pass => world.check_pass(check, &by),
                Change::Planned { .. } | Change::Progressed { .. } => world.doers.push(by.actor.clone()),
                Change::Claimed { .. } => _ = (world.doers.push(by.actor.clone()), world.passes.clear()),
                _ => {}
            }
            world.work.apply(change.clone(), &by);
            let Work { state, assurance, .. } = world.work;
            assert!(before.state.after(change.action().unwrap()).contains(&state), "seed {seed}");
            assert_eq!(
                state == State::Closed,
                matches!(assurance, Assurance::Verified | Assurance::Accepted),
                "seed {seed}"
            );
            if assurance == Assurance::Verified {
                assert!(matches!(change, Change::Verified(Check { result: Outcome::Pass, .. })), "seed {seed}");
                verified += 1;
            }
        }
    }
    assert!(verified > 100, "only {verified} sequences were verified");
}

#[test]
fn nothing_is_sent_while_it_may_have_happened_and_nothing_closes_without_it() {
    use effect::{Advance, Intent, Outcome, Step};
    let (mut repeats, mut closed) = (0, 0);
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        let by = Stamp { actor: "ada/cli".into(), role: Role::Person, time: 0 };
        let (criteria, baseline) = Default::default();
        let mut work = Work::new(
            "w-1".into(),
            Terms { request: String::new(), kind: Kind::Change, criteria, baseline, contract: None },
            &by,
        );
        work.apply(Change::EffectIntended(Intent { key: "k".into(), text: String::new(), required: true }), &by);
        // Whether it was authorised, and the last word on it since it was last sent.
        let (mut authorised, mut sent, mut word) = (false, false, None);
        while work.state.is_open() && rng.u8(..60) > 0 {
            let step = *rng.choice(Step::ALL).unwrap();
            let outcome = step.is_report().then(|| *rng.choice(Outcome::ALL).unwrap());
            let decided = match rng.u8(..8) {
                0 => work.step(Change::Claimed { text: None, receipt: None, footprint: None }),
                1 => work.accept(Approval::default(), |_| Freshness::Reusable, &by),
                _ => work.step(Change::EffectAdvanced(Advance { key: "k".into(), step, outcome, text: None })),
            };
            let Ok(change) = decided else { continue };
            match (&change, step) {
                (Change::EffectAdvanced(_), Step::Authorise) => authorised = true,
                (Change::EffectAdvanced(_), Step::Dispatch) => {
                    assert!(
                        authorised && (!sent || matches!(word, Some(Outcome::Failed | Outcome::NotExecuted))),
                        "seed {seed}"
                    );
                    (repeats, sent, word) = (repeats + usize::from(sent), true, None);
                }
                (Change::EffectAdvanced(_), _) => word = outcome,
                _ => {}
            }
            work.apply(change, &by);
        }
        assert!(work.state.is_open() || sent && word == Some(Outcome::Confirmed), "seed {seed}");
        closed += usize::from(!work.state.is_open());
    }
    assert!(repeats > 100 && closed > 100, "{repeats} {closed}");
}
