//! Progress and cancellation of a refresh.

use std::sync::Arc;
use std::time::Instant;

use crate::Error;

/// The caller's hold on a refresh. The default reports nothing and never cancels.
#[derive(Clone, Default)]
pub struct Control {
    progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    cancelled: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
    asked: Option<Instant>,
}

/// Files done in the current phase. While scanning, both numbers are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub phase: Phase,
    pub done: usize,
    pub total: usize,
}

/// In the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Scanning,
    Parsing,
    Resolving,
}

impl Control {
    /// For a question that may have to wait. Any refresh that begins meanwhile will do for it.
    pub fn asked_now() -> Control {
        Control { asked: Some(Instant::now()), ..Control::default() }
    }

    pub(crate) fn asked(&self) -> Instant {
        self.asked.unwrap_or_else(Instant::now)
    }

    /// `report` is called from several threads, once for each file, so reports may overtake each other.
    pub fn on_progress(self, report: impl Fn(Progress) + Send + Sync + 'static) -> Control {
        Control { progress: Some(Arc::new(report)), ..self }
    }

    /// `cancelled` is asked before each file.
    pub fn cancel_when(self, cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Control {
        Control { cancelled: Some(Arc::new(cancelled)), ..self }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.as_ref().is_some_and(|cancelled| cancelled())
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn report(&self, phase: Phase, done: usize, total: usize) {
        if let Some(report) = &self.progress {
            report(Progress { phase, done, total });
        }
    }
}

impl Phase {
    pub fn as_str(self) -> &'static str {
        match self {
            Phase::Scanning => "scanning",
            Phase::Parsing => "parsing",
            Phase::Resolving => "resolving",
        }
    }
}
