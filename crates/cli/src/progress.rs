//! A progress bar for building the map.

use std::io;
use std::io::IsTerminal;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use lodemap_service::{Control, Progress};

/// A quicker refresh shows nothing, so that most commands never flicker.
const PATIENCE: Duration = Duration::from_millis(200);

/// The bar is cleared when the control is dropped. Only a terminal gets one.
pub(crate) fn on_terminal() -> Control {
    if !io::stderr().is_terminal() {
        return Control::default();
    }
    let start = Instant::now();
    let bar = OnceLock::new();
    Control::default().on_progress(move |Progress { phase, done, total }| {
        if start.elapsed() >= PATIENCE {
            let bar = bar.get_or_init(new_bar);
            bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
            if bar.message() != phase.as_str() {
                bar.set_message(phase.as_str());
            }
        }
    })
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:9} {bar:40} {pos}/{len} files").expect("the template is valid");
    ProgressBar::no_length().with_style(style)
}
