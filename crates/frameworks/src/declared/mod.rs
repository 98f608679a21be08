//! How frameworks pass the workspace's types through, as declarations that the resolver reads in place of a package.

use lodemap_model::{Language, Layout, Name};

/// A name is looked up in them whichever module of the packages it comes from, and any other name stays foreign.
pub struct Declarations {
    /// The first of its family.
    pub language: Language,
    /// What an import of it starts with.
    pub packages: &'static [Name],
    /// One that no file has, with the language's ending.
    pub path: &'static str,
    pub text: &'static str,
    /// The class that a string stands for, where a constructor takes a class.
    pub label: fn(&str) -> Option<Label>,
}

pub enum Label {
    /// The class that has the constructed value as an attribute.
    Holder,
    /// A name of the file that has the string.
    Local(Name),
    /// A name in a module of a package, which lies at the top or beside a package around that file.
    Elsewhere { package: Name, module: Name, name: Name },
}

impl Declarations {
    /// A class's first type parameter of this name stands for the class that has the value as an attribute, if nothing
    /// else says what it is and that class is within its bound.
    pub const HOLDER: Name = Name::of("Holder");

    pub const ALL: &'static [Declarations] = &[
        Declarations {
            language: Language::TypeScript,
            packages: &[Layout::import("@angular/core"), Layout::import("@angular/core/testing")],
            path: "<angular>.ts",
            text: include_str!("angular.ts.txt"),
            label: |_| None,
        },
        Declarations {
            language: Language::Python,
            packages: &[Name::of("django")],
            path: "<django>.py",
            text: include_str!("django.pyi"),
            label: model_label,
        },
    ];
}

fn model_label(label: &str) -> Option<Label> {
    Some(match label.split_once('.') {
        Some((app, model)) => {
            Label::Elsewhere { package: Name::of(app), module: Name::of("models"), name: Name::of(model) }
        }
        None if label == "self" => Label::Holder,
        None => Label::Local(Name::of(label)),
    })
}
