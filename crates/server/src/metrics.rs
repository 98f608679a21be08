//! What Prometheus scrapes. No label takes its value from a request's text.

use std::time::Duration;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Labels = Vec<(&'static str, String)>;

pub(crate) struct Metrics {
    registry: Registry,
    calls: Family<Labels, Counter>,
    seconds: Family<Labels, Histogram>,
    bytes: Family<Labels, Counter>,
    refusals: Family<Labels, Counter>,
    in_flight: Gauge,
}

impl Default for Metrics {
    fn default() -> Metrics {
        let mut metrics = Metrics {
            registry: Registry::with_prefix("lodemap"),
            calls: Family::default(),
            // From a millisecond to about half a minute.
            seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 2.0, 16))),
            bytes: Family::default(),
            refusals: Family::default(),
            in_flight: Gauge::default(),
        };
        let registry = &mut metrics.registry;
        registry.register("calls", "Calls, by tool and by OK or the error's code", metrics.calls.clone());
        registry.register("call_seconds", "Time to answer, with the wait for a thread", metrics.seconds.clone());
        registry.register("served_bytes", "Bytes of answers", metrics.bytes.clone());
        registry.register("refusals", "Requests that reached no tool", metrics.refusals.clone());
        registry.register(
            "requests_in_flight",
            "Requests that are admitted and not yet answered",
            metrics.in_flight.clone(),
        );
        metrics
    }
}

impl Metrics {
    pub(crate) fn count_call(&self, tool: &str, code: &str, bytes: usize, elapsed: Duration) {
        let by_tool = vec![("tool", tool.to_owned())];
        self.calls.get_or_create(&vec![("tool", tool.to_owned()), ("code", code.to_owned())]).inc();
        self.seconds.get_or_create(&by_tool).observe(elapsed.as_secs_f64());
        self.bytes.get_or_create(&by_tool).inc_by(bytes as u64);
    }

    pub(crate) fn count_refusal(&self, code: &str) {
        self.refusals.get_or_create(&vec![("code", code.to_owned())]).inc();
    }

    pub(crate) fn text(&self, in_flight: usize) -> String {
        self.in_flight.set(in_flight as i64);
        let mut text = String::new();
        _ = encode(&mut text, &self.registry);
        text
    }
}
