//! What MSBuild's files say of each project. They are read as plain XML, and every condition is taken to hold.

use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;

use crate::toolkit::layout::{Problems, Sources};
use crate::toolkit::paths;

/// What a project takes in unasked, from the nearest folder that has it.
const IMPLIED: [&str; 2] = ["Directory.Build.props", "Directory.Build.targets"];
/// No more files are taken into one project.
const MAX_IMPORTS: usize = 64;

pub(super) fn is_project(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("csproj"))
}

pub(super) fn is_build_file(path: &str) -> bool {
    is_project(path) || paths::has_ending(path, "props targets projitems")
}

/// A project, with all that it imports.
#[derive(Debug, Default)]
pub(super) struct Project<'f> {
    pub(super) path: &'f str,
    /// The projects, packages and assemblies that it refers to. A project's path may hold variables.
    pub(super) references: Vec<String>,
    /// The namespaces that all its files import.
    pub(super) usings: Vec<String>,
    /// It imports a class's members or gives an alias, so any name may be meant.
    pub(super) has_unread_usings: bool,
    /// The patterns of the files that it compiles beside those below its folder.
    pub(super) compiled: Vec<String>,
    /// Some other assembly may see its `internal` members.
    pub(super) has_friends: bool,
    /// Its SDKs and the packages that it refers to, in lower case and without versions.
    pub(super) packages: Vec<String>,
    /// With those of its own file first.
    properties: Vec<Property<'f>>,
}

#[derive(Debug)]
struct Property<'f> {
    file: &'f str,
    name: String,
    value: String,
}

impl Project<'_> {
    pub(super) fn property(&self, name: &str) -> Option<&str> {
        self.find(name).map(|property| property.value.as_str())
    }

    /// A property that the project's own file sets.
    pub(super) fn own_property(&self, name: &str) -> Option<&str> {
        self.find(name).filter(|property| property.file == self.path).map(|property| property.value.as_str())
    }

    fn find(&self, name: &str) -> Option<&Property<'_>> {
        self.properties.iter().find(|property| property.name.eq_ignore_ascii_case(name))
    }
}

/// An item, an import or a property.
struct Element {
    name: String,
    /// Its `Include`, the `Project` that it imports, the SDK that it names, or its text.
    target: String,
    /// It gives a `Using` another meaning than a namespace's.
    is_qualified: bool,
}

/// In the order of their paths.
pub(super) fn all<'f>(sources: &Sources<'f>, problems: &mut Problems) -> Vec<Project<'f>> {
    let manifests = sources.manifests(is_build_file);
    let files: FxHashMap<_, _> = manifests.iter().map(|&(path, xml)| (path, elements(path, xml, problems))).collect();
    manifests.into_iter().filter(|(path, _)| is_project(path)).map(|(path, _)| project(path, &files)).collect()
}

fn project<'f>(path: &'f str, files: &FxHashMap<&'f str, Vec<Element>>) -> Project<'f> {
    let mut project = Project { path, ..Project::default() };
    let nearest = |from: &str, name: &str| {
        paths::folders(from).find_map(|folder| Some(*files.get_key_value(paths::join(folder, name).as_str())?.0))
    };
    let mut imported = vec![path];
    imported.extend(IMPLIED.iter().filter_map(|name| nearest(path, name)));
    for index in 0..MAX_IMPORTS {
        let Some(&file) = imported.get(index) else { break };
        for Element { name, target, is_qualified } in &files[file] {
            let targets = target.split(';').map(str::trim).filter(|target| !target.is_empty());
            match name.as_str() {
                "Import" => {
                    // The usual way to a file further up is a function of MSBuild's, so its name has to do.
                    let above = || {
                        let name =
                            target.split(['/', '\\', '\'', ')', '(', ',', ' ']).rfind(|part| is_build_file(part));
                        nearest(paths::split(file).0, name?)
                    };
                    let exact = files.get_key_value(located(target, file, file).as_str()).map(|(&found, _)| found);
                    imported.extend(exact.or_else(above).filter(|found| !imported.contains(found)));
                }
                "ProjectReference" => project.references.extend(targets.map(|target| located(target, file, path))),
                "Project" | "Sdk" => project.packages.extend(targets.map(package_name)),
                "PackageReference" | "GlobalPackageReference" | "Reference" => {
                    project.packages.extend(targets.clone().map(package_name));
                    project
                        .references
                        .extend(targets.filter_map(|name| Some(format!("{}.csproj", name.split(',').next()?))));
                }
                "Using" if *is_qualified => project.has_unread_usings = true,
                "Using" => project.usings.extend(targets.map(str::to_owned)),
                "Compile" => project.compiled.extend(targets.map(|target| located(target, file, path))),
                "InternalsVisibleTo" | "AssemblyAttribute" => project.has_friends = true,
                _ => project.properties.push(Property { file, name: name.clone(), value: target.clone() }),
            }
        }
    }
    project
}

/// Of `MSTest.Sdk/4.0.2` or `nunit.framework, Version=3.0`.
fn package_name(written: &str) -> String {
    written.split(['/', ',']).next().unwrap_or(written).to_lowercase()
}

/// A path in `file`. It starts at the folder of `base`, unless it names that of `file`.
fn located(target: &str, file: &str, base: &str) -> String {
    match target.strip_prefix("$(MSBuildThisFileDirectory)") {
        Some(rest) => paths::join(paths::split(file).0, rest),
        None => paths::join(paths::split(base).0, target.trim_start_matches("$(MSBuildProjectDirectory)")),
    }
}

/// A broken file is reported, and read up to its fault.
fn elements(path: &str, xml: &str, problems: &mut Problems) -> Vec<Element> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut elements = Vec::new();
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => {
                let after = xml.get(reader.buffer_position() as usize..).unwrap_or_default();
                elements.extend(element(&tag, after.split('<').next().unwrap_or_default().trim()));
            }
            Ok(Event::Eof) => return elements,
            Err(error) => {
                // Other tools have files with the endings of the imported ones.
                if is_project(path) {
                    let before = xml.as_bytes().iter().take(reader.error_position() as usize);
                    let line = before.filter(|&&byte| byte == b'\n').count() + 1;
                    problems.push((path.to_owned(), format!("invalid XML at line {line}: {error}")));
                }
                return elements;
            }
            Ok(_) => {}
        }
    }
}

fn element(tag: &BytesStart<'_>, text: &str) -> Option<Element> {
    let attribute = |name: &str| {
        Some(String::from_utf8_lossy(tag.try_get_attribute(name).ok()??.value.as_ref().as_ref()).into_owned())
    };
    let named = ["Include", "Project", "Sdk", "Name"].into_iter().find_map(attribute);
    Some(Element {
        name: String::from_utf8_lossy(tag.local_name().as_ref().as_ref()).into_owned(),
        target: named.or_else(|| (!text.is_empty()).then(|| text.to_owned()))?,
        is_qualified: attribute("Static").or_else(|| attribute("Alias")).is_some(),
    })
}
