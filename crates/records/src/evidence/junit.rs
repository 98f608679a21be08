//! Reading a JUnit report: how its tests ended, and which of them passed.

use std::collections::BTreeSet;

use lodemap_analysis::clip;
use lodemap_languages::Case;
use lodemap_ledger::work::TestRun;
use quick_xml::events::{BytesStart, Event};

const NAMED_FAILURES: usize = 10;

pub struct Report {
    pub run: TestRun,
    pub passed: BTreeSet<Case>,
    /// All cases, however they ended.
    pub listed: BTreeSet<Case>,
}

/// Runners disagree about the totals in a suite's attributes, so the cases themselves are counted.
pub fn parse(xml: &str) -> Result<Report, String> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut run = TestRun::default();
    let mut depth = 0_usize;
    let mut has_root = false;
    let mut passed = BTreeSet::new();
    let mut listed = BTreeSet::new();
    // The open case, until it is known to have failed or been skipped.
    let mut case = None;
    loop {
        match reader.read_event().map_err(|cause| format!("{cause}, at byte {}", reader.error_position()))? {
            Event::Start(tag) => {
                match (tag.local_name().as_ref(), depth) {
                    ("testsuites" | "testsuite", _) => has_root = true,
                    (_, 0) => return Err("it does not start with `testsuites` or `testsuite`".into()),
                    ("testcase", _) => {
                        let opened = case_of(&tag)?;
                        let is_skipped = was_not_run(&tag)?;
                        listed.insert(opened.clone());
                        run.skipped += u32::from(is_skipped);
                        case = (!is_skipped).then_some(opened);
                    }
                    ("skipped", _) => run.skipped += u32::from(case.take().is_some()),
                    ("failure" | "error", _) => {
                        run.failed += 1;
                        run.failures.extend(case.take().filter(|_| run.failures.len() < NAMED_FAILURES).map(name_of));
                    }
                    _ => {}
                }
                depth += 1;
            }
            Event::End(tag) => {
                depth = depth.saturating_sub(1);
                if let Some(case) = case.take_if(|_| tag.local_name().as_ref() == "testcase") {
                    run.passed += 1;
                    passed.insert(case);
                }
            }
            Event::Eof if depth > 0 => return Err("it is cut off".into()),
            Event::Eof if !has_root => return Err("it has no `testsuite`".into()),
            Event::Eof => return Ok(Report { run, passed, listed }),
            _ => {}
        }
    }
}

fn case_of(tag: &BytesStart<'_>) -> Result<Case, String> {
    Ok(Case { classname: attribute(tag, "classname")?, name: attribute(tag, "name")?, file: attribute(tag, "file")? })
}

/// GoogleTest and CTest say it in an attribute, and give no `skipped` element.
fn was_not_run(tag: &BytesStart<'_>) -> Result<bool, String> {
    Ok(matches!(attribute(tag, "status")?.as_str(), "notrun" | "disabled" | "skipped"))
}

/// Empty if there is none.
fn attribute(tag: &BytesStart<'_>, key: &str) -> Result<String, String> {
    let Some(attribute) = tag.try_get_attribute(key).map_err(|cause| cause.to_string())? else {
        return Ok(String::new());
    };
    attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0).map(String::from).map_err(|cause| cause.to_string())
}

fn name_of(Case { classname, name, .. }: Case) -> String {
    let parts: Vec<_> = [classname, name].into_iter().filter(|part| !part.is_empty()).collect();
    clip(&parts.join("."), 200).into_owned()
}
