//! The documents that say how a repository's code is to be: told by their names and folders alone.

use std::fmt::{self, Display};

use lodemap_analysis::paths::lies_in;
use lodemap_graph::CodeGraph;
use lodemap_model::file_name;
use serde::Serialize;

const ENDINGS: [&str; 5] = ["md", "markdown", "mdx", "mdc", "rst"];
const INSTRUCTION_FILES: [&str; 10] = [
    "agents.md",
    "agent.md",
    "claude.md",
    "gemini.md",
    "conventions.md",
    "copilot-instructions.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".rules",
];
const INSTRUCTION_FOLDERS: [&str; 7] = [
    ".cursor/rules/",
    ".claude/rules/",
    ".windsurf/rules/",
    ".clinerules/",
    ".kiro/steering/",
    ".github/instructions/",
    ".junie/",
];
const SPECIFICATION_WORDS: [&str; 7] =
    ["spec", "specs", "specification", "specifications", "requirements", "prd", "rfcs"];
const DECISION_FOLDERS: [&str; 6] =
    ["adr", "adrs", "decisions", "decision-records", "architecture-decisions", "architecture-decision-records"];
/// In a folder of records, these only introduce the others.
const PREFACES: [&str; 3] = ["readme", "index", "template"];
const FOREIGN_FOLDERS: [&str; 6] = ["vendor", "third_party", "node_modules", "fixtures", "testdata", "examples"];
/// How many documents of a kind its line names.
const NAMED: usize = 3;

/// Each list has the documents nearest the top first.
#[derive(Default, Serialize)]
pub struct Governing {
    instructions: Vec<String>,
    specifications: Vec<String>,
    decisions: Vec<String>,
}

impl Governing {
    pub fn of(graph: &CodeGraph) -> Governing {
        let files = graph.files().map(|(file, _)| graph.file_symbol(file));
        let mut paths: Vec<_> = files.filter(|file| file.language().is_none()).map(|file| file.path()).collect();
        paths.sort_by_key(|path| path.matches('/').count());

        let mut found = Governing::default();
        for path in paths {
            if let Some(list) = found.list_for(&path.to_lowercase()) {
                list.push(path.to_owned());
            }
        }
        found
    }

    /// The one that is likeliest to be worth binding.
    pub fn foremost(&self) -> Option<&String> {
        self.specifications.iter().chain(&self.instructions).chain(&self.decisions).next()
    }

    /// `path` is in lower case.
    fn list_for(&mut self, path: &str) -> Option<&mut Vec<String>> {
        let name = file_name(path);
        let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
        let is_document = ENDINGS.contains(&ending);
        let words: Vec<&str> = stem.split(['-', '_', '.', ' ']).collect();
        let is_record = is_document && !words.iter().any(|word| PREFACES.contains(word));
        let is_among_instructions = INSTRUCTION_FOLDERS.iter().any(|folder| path.contains(folder));

        if lies_in(path, &FOREIGN_FOLDERS) {
            None
        } else if INSTRUCTION_FILES.contains(&name) || is_document && is_among_instructions {
            Some(&mut self.instructions)
        } else if is_record && (lies_in(path, &DECISION_FOLDERS) || words[0] == "adr" || stem == "decisions") {
            Some(&mut self.decisions)
        } else if is_record && (lies_in(path, &SPECIFICATION_WORDS) || is_named_as_specification(&words)) {
            Some(&mut self.specifications)
        } else {
            None
        }
    }
}

/// `system-requirements.md` says what a machine needs, so that word counts only by itself.
fn is_named_as_specification(words: &[&str]) -> bool {
    words == ["requirements"] || words.iter().any(|word| *word != "requirements" && SPECIFICATION_WORDS.contains(word))
}

/// A line for each kind that there is.
impl Display for Governing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [
            ("agent instructions", &self.instructions),
            ("specifications", &self.specifications),
            ("decision records", &self.decisions),
        ];
        for (kind, paths) in kinds.into_iter().filter(|(_, paths)| !paths.is_empty()) {
            write!(f, "{kind}: {}", paths[..paths.len().min(NAMED)].join(" "))?;
            if paths.len() > NAMED {
                write!(f, " and {} more", paths.len() - NAMED)?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
