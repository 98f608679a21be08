//! What one answer is written on: its form and budget, and what it has to tell its caller beside the result.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use lodemap_analysis::{Gaps, clip, count};
use lodemap_graph::FileId;

use crate::{Channel, Form, Quotable, Step};

const MAX_PATH_CHARS: usize = 100;
/// A stored text may take an eighth of the budget, and never has to be shorter than the least.
const TEXT_SHARE: usize = 8;
const LEAST_TEXT_BYTES: usize = 200;

pub struct Sheet<'a> {
    pub form: Form,
    /// What the answer does not know.
    pub gaps: &'a Gaps,
    pub root: &'a Path,
    pub(crate) revision: OnceCell<String>,
    /// Whether the text ends with the root and the revision.
    pub(crate) names_root: Cell<bool>,
    pub(crate) steps: RefCell<Vec<Suggestion>>,
    /// The gaps that any answer from this map has.
    map_gaps: RefCell<Vec<String>>,
    bears_map_gaps: Cell<bool>,
    /// The files that have been quoted.
    pub(crate) quoted: RefCell<BTreeMap<FileId, Rc<Quotable>>>,
}

pub(crate) struct Suggestion {
    pub(crate) step: Step,
    pub(crate) is_obvious: bool,
}

impl<'a> Sheet<'a> {
    pub fn new(form: Form, root: &'a Path, gaps: &'a Gaps) -> Sheet<'a> {
        Sheet {
            form,
            gaps,
            root,
            revision: OnceCell::new(),
            names_root: Cell::new(false),
            steps: RefCell::default(),
            map_gaps: RefCell::default(),
            bears_map_gaps: Cell::new(true),
            quoted: RefCell::default(),
        }
    }

    /// Names the revision of the map that the answer is about. The first stays.
    pub fn set_revision(&self, revision: &str) {
        self.revision.get_or_init(|| revision.to_owned());
    }

    /// Has the text say which root it is about, as JSON always does.
    pub fn name_root(&self) {
        self.names_root.set(true);
    }

    /// Adds a gap that any answer from this map has, such as that some files were skipped.
    pub fn add_map_gap(&self, gap: String) {
        self.gaps.add(&gap);
        self.map_gaps.borrow_mut().push(gap);
    }

    /// Leaves those out of the text, since what the map lacks cannot alter this answer or is said more exactly.
    pub fn waive_map_gaps(&self) {
        self.bears_map_gaps.set(false);
    }

    /// Adds a request to the answer's `next`.
    pub fn suggest(&self, step: Step) {
        self.steps.borrow_mut().push(Suggestion { step, is_obvious: false });
    }

    /// Like [`Sheet::suggest`], for a request that any reader would think of. Only JSON has it.
    pub fn suggest_obvious(&self, step: Step) {
        self.steps.borrow_mut().push(Suggestion { step, is_obvious: true });
    }

    /// Takes back all that was suggested.
    pub fn forget_steps(&self) {
        self.steps.borrow_mut().clear();
    }

    /// A step as this caller would make it.
    pub fn spell(&self, step: Step) -> String {
        step.repeating(self.form.request.as_ref()).within(&self.form.named_roots).spell(self.form.spelling())
    }

    /// The most bytes that the answer may take.
    pub fn budget(&self) -> usize {
        if self.form.budget == 0 { usize::MAX } else { self.form.budget }
    }

    /// JSON on the command line is for programs, so there the budget bounds only source, and `--limit` lists.
    pub fn budget_bounds_lists(&self) -> bool {
        !self.form.json || self.form.channel == Channel::Mcp
    }

    /// A stored text, cut to its share of the budget.
    pub fn shortened(&self, text: &str) -> String {
        let most = (self.budget() / TEXT_SHARE).max(LEAST_TEXT_BYTES);
        if text.len() <= most || !self.budget_bounds_lists() {
            return text.to_owned();
        }
        self.gaps.add("long texts are shortened; with a budget of 0, the record's status has them whole");
        format!("{}…", &text[..text.floor_char_boundary(most)])
    }

    /// The answer's gaps, with one for the files in which it has masked something. Text has only those that bear on it.
    pub(crate) fn all_gaps(&self) -> Vec<String> {
        let mut gaps = self.gaps.to_vec();
        let is_waived = |gap: &String| !self.bears_map_gaps.get() && self.map_gaps.borrow().contains(gap);
        gaps.retain(|gap| self.form.json || !(self.gaps.is_minor(gap) || is_waived(gap)));

        let quoted = self.quoted.borrow();
        let mut masked = quoted.values().filter(|file| file.has_withheld());
        if let Some(first) = masked.next() {
            let others = match masked.count() {
                0 => String::new(),
                others => format!(" and {}", count(others, "other file")),
            };
            let path = clip(first.source().path(), MAX_PATH_CHARS);
            gaps.push(format!("credentials in {path}{others} are masked with *, unless you ask for the file's source"));
        }
        gaps
    }
}
