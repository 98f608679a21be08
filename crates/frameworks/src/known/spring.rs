//! Spring: its controllers, its clients and its events.

use lodemap_model::{EdgeKind, Flags, Language, Layout, Name};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::{Endpoint, Guarding, HOLE};

use super::common::{VERBS, method_of, methods_of, verb, with_holes};
use super::framework::Framework;
use crate::Def;
use crate::fold::{Folder, Foreign, Value};

const MAPPINGS: &str = "RequestMapping GetMapping PostMapping PutMapping PatchMapping DeleteMapping";

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[
        Layout::import("org.springframework.web.bind.annotation"),
        Layout::import("org.springframework.web.client"),
        Layout::import("org.springframework.web.reactive.function.client"),
        Layout::import("org.springframework.context"),
        Layout::import("org.springframework.context.event"),
        Layout::import("org.springframework.scheduling.annotation"),
        Layout::import("org.springframework.transaction.event"),
        Layout::import("org.springframework.cloud.openfeign"),
        Layout::import("org.springframework.boot.test.web.client"),
        Layout::import("org.springframework.test.web.servlet.request"),
        Layout::import("org.springframework.test.web.reactive.server"),
        Layout::import("io.restassured"),
        Layout::import("io.restassured.module.mockmvc"),
    ],
    verbs: "RequestMapping GetMapping PostMapping PutMapping PatchMapping DeleteMapping EventListener \
        TransactionalEventListener Scheduled publishEvent get post put patch delete head options multipart uri exchange \
        getForObject getForEntity postForObject postForEntity postForLocation patchForObject",
    nouns: "RequestMethod ModelAttribute InitBinder FeignClient RestTemplate RestClient WebClient ApplicationEventPublisher given when",
    call,
    ..Framework::of(Language::Java)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let word = call.among(FRAMEWORK.verbs)?;
    let args = call.args;
    let method = match word {
        _ if call.is(MAPPINGS) => return mapping(folder, call, word),
        "EventListener" | "TransactionalEventListener" => {
            let listener = folder.decorated()?;
            let event = folder.parameters(listener).first()?.class()?;
            folder.provide(event_key(event), listener.symbol());
            return Some(());
        }
        "Scheduled" => return folder.flag(folder.decorated()?, Flags::JOB),
        "publishEvent" => {
            let event = folder.class_of_argument(0)?;
            for class in folder.lineage(event).into_iter().filter_map(Value::class) {
                folder.consume(event_key(class), EdgeKind::Calls);
            }
            return Some(());
        }
        "uri" => call.on.foreign()?.among(VERBS),
        "exchange" => method_of(args.at(1)),
        "multipart" => Some("POST"),
        _ => word.split("For").next(),
    };
    let url = folder.text(&with_holes(args.at(0).text()?));
    folder.request(method, None, url.into())
}

fn mapping<'a>(folder: &mut Folder<'_, 'a>, mark: &'a Foreign<'a>, word: &str) -> Option<()> {
    let method = folder.decorated()?;
    let handler = folder.value_of(method);
    handler.class().is_none().then_some(())?;
    let mut methods = verb(word.trim_end_matches("Mapping"));
    methods.extend(methods_of(mark.args.keyword("method")));
    let classes: Vec<_> = folder.lineage(method.parent()).into_iter().filter_map(Value::class).collect();
    let outer = classes.into_iter().find_map(|class| folder.mark(class, "RequestMapping"));
    let client = folder.mark(method.parent(), "FeignClient");
    let guards = [preparations(folder, method.parent()), folder.annotations_around(method.parent(), method)].concat();
    for start in paths(outer) {
        for end in paths(Some(mark)) {
            let path = format!("{start}{end}");
            if let Some(client) = client {
                let url = folder.text(&with_holes(&path));
                folder.request(methods.first().copied(), client.args.keyword("path"), url.into());
            } else {
                let router = folder.root_named("spring");
                folder.endpoints(
                    &methods,
                    Endpoint { router, path, handler: handler.code, guards: guards.clone(), ..Endpoint::default() },
                );
            }
        }
    }
    Some(())
}

/// The methods that Spring runs before each handler of their controller.
fn preparations<'a>(folder: &mut Folder<'_, 'a>, controller: Def<'a>) -> Vec<Guarding> {
    let mut prepares = folder.marked_members(controller);
    prepares.retain(|&member| {
        folder.mark(member, "ModelAttribute InitBinder").is_some() && folder.mark(member, MAPPINGS).is_none()
    });
    prepares.into_iter().filter_map(|member| folder.value_of(member).code).map(Guarding::Own).collect()
}

fn paths(mark: Option<&Foreign<'_>>) -> Vec<String> {
    let given = mark.and_then(|mark| mark.args.get(0, "value").or(mark.args.keyword("path")));
    let paths =
        given.into_iter().flat_map(Value::items).map(|path| pattern::slashed(&with_defaults(path.text_or_hole())));
    Some(paths.collect::<Vec<_>>()).filter(|paths| !paths.is_empty()).unwrap_or(vec![String::new()])
}

/// Puts its default, or else a hole, in the place of each `${property:default}`.
fn with_defaults(path: &str) -> String {
    let mut pieces = path.split("${");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |path, piece| {
        let (property, rest) = piece.split_once('}').unwrap_or((piece, ""));
        let default = property.split_once(':').map_or(HOLE.to_string(), |(_, default)| default.to_owned());
        format!("{path}{default}{rest}")
    })
}

fn event_key(class: Def<'_>) -> Name {
    Name::of("spring event").and(Name(class.get().key.0))
}
