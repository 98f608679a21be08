//! What a `pom.xml` says of its modules, and of which tests are run.

use quick_xml::events::Event;

use crate::toolkit::paths;

/// Properties by which a build passes without its tests, each with the value that takes it back.
const SKIPPING_PROPERTIES: [(&str, &str); 6] = [
    ("skipTests", "false"),
    ("maven.test.skip", "false"),
    ("maven.test.failure.ignore", "false"),
    ("groups", ""),
    ("excludedGroups", ""),
    ("surefire.excludedGroups", ""),
];

#[derive(Debug, Default)]
pub(super) struct Pom {
    /// Their folders.
    pub(super) modules: Vec<String>,
    /// Those that only a profile lists, each with its id.
    pub(super) in_profiles: Vec<(String, String)>,
    /// A run that names no test may leave some out, by Surefire's patterns or with a profile's modules.
    pub(super) chooses_tests: bool,
    /// The options that take back its skipping properties.
    pub(super) overrides: Vec<String>,
}

impl Pom {
    /// A broken file is read up to its fault.
    pub(super) fn read(folder: &str, xml: &str) -> Pom {
        let mut pom = Pom::default();
        let mut reader = quick_xml::Reader::from_str(xml);
        let mut open: Vec<String> = Vec::new();
        let (mut is_surefire, mut profile) = (false, None);
        loop {
            match reader.read_event() {
                Ok(Event::Start(tag)) => {
                    open.push(String::from_utf8_lossy(tag.local_name().as_ref().as_ref()).into_owned())
                }
                Ok(Event::End(_)) => _ = open.pop(),
                Ok(Event::Text(text)) => {
                    let text = String::from_utf8_lossy((*text).as_ref());
                    let around: Vec<_> = open.iter().rev().take(3).map(String::as_str).collect();
                    match (&around[..], text.trim()) {
                        (_, "") => {}
                        (["module", "modules", owner], module) => {
                            let module = paths::join(folder, module.trim_end_matches("pom.xml"));
                            let is_only_there = *owner == "profile" && !pom.modules.contains(&module);
                            pom.in_profiles
                                .extend(profile.clone().filter(|_| is_only_there).map(|id| (module.clone(), id)));
                            pom.modules.push(module);
                            pom.chooses_tests |= *owner == "profile";
                        }
                        (["id", "profile", _], id) => profile = Some(id.to_owned()),
                        (["artifactId", "plugin", _], plugin) => is_surefire = plugin == "maven-surefire-plugin",
                        (["include" | "exclude" | "includesFile" | "excludesFile", ..], _) => {
                            pom.chooses_tests |= is_surefire && open.iter().rev().take(6).any(|name| name == "plugin");
                        }
                        ([name, "properties", "project"], value) => pom.overrides.extend(override_of(name, value)),
                        _ => {}
                    }
                }
                Ok(Event::Eof) | Err(_) => return pom,
                Ok(_) => {}
            }
        }
    }
}

fn override_of(property: &str, value: &str) -> Option<String> {
    let (_, harmless) = SKIPPING_PROPERTIES.iter().find(|(name, harmless)| *name == property && *harmless != value)?;
    Some(format!("-D{property}={harmless}"))
}
