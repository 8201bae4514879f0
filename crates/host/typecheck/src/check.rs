//! The check of one feed, which may have to ask the host about modules.

use crate::context::{Context, Feed, Origin};
use crate::engine::Engine;
use crate::inputs;
use crate::modules::{self, Library, Module, Modules};
use crate::outline::{ClassKind, Outline};
use crate::source::Source;
use crate::stub_classes;
use montane_types::{Answer, Call, MontyObject, OsFunction, RequestKind};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Each search is a pause. Modules beyond this many go unchecked.
const MAX_SEARCHES: usize = 100;

/// The session, as a feed finds it. Dumps hold this, so its fields never change.
#[derive(Clone, Serialize, Deserialize)]
pub struct Surroundings {
    pub script_name: String,
    pub feed_number: u64,
    pub globals: BTreeSet<String>,
    /// The keys of `sys.modules`.
    pub imported: BTreeSet<String>,
    /// Where an import looks for files.
    pub directories: Vec<String>,
}

/// Dumps hold this, so its fields never change.
#[derive(Clone, Serialize, Deserialize)]
pub struct Check {
    pub(crate) source: Arc<Source>,
    pub(crate) surroundings: Surroundings,
    inputs: BTreeMap<String, Origin>,
    host_names: BTreeSet<String>,
    /// The feed is only read, for the sake of later ones.
    is_skipped: bool,
    /// What this check has found out.
    modules: Modules,
    /// The top-level names that the host has been asked for stubs of, and the classes that it has been asked for.
    not_of_host: BTreeSet<String>,
    searches: usize,
    /// What the open question is about.
    asked: Option<Question>,
}

/// Dumps hold this, so it only grows at the end.
#[derive(Clone, Serialize, Deserialize)]
enum Question {
    Stubs(Vec<String>),
    Search(String),
    /// Whether the host has a class that the stubs declare. One that answers snapshots has no list of its names.
    Class(String),
}

pub enum Outcome {
    /// Make this request, and advance the check with its answer.
    Ask(Check, RequestKind),
    /// The report. The context stays as it was.
    Rejected(String),
    /// Run the feed, in this new context.
    Accepted(Context),
}

impl Check {
    pub fn new(feed: &montane_types::Feed, surroundings: Surroundings) -> Self {
        Self {
            source: Arc::new(Source::new(&feed.code)),
            surroundings,
            // The interpreter reports inputs that are malformed.
            inputs: inputs::origins(&feed.inputs).unwrap_or_default(),
            host_names: feed.host_names.iter().cloned().collect(),
            is_skipped: feed.skip_type_check,
            modules: Modules::new(),
            not_of_host: BTreeSet::new(),
            searches: 0,
            asked: None,
        }
    }

    /// `answer` is the host's answer to the last [`Outcome::Ask`].
    pub fn advance(mut self, answer: Option<Answer>, mut context: Context, engine: &mut Engine) -> Outcome {
        let source = self.source.clone();
        // A syntax error is for the compiler to report.
        let Some(outline) = source.outline() else { return Outcome::Accepted(context) };
        self.asked.take().zip(answer).into_iter().for_each(|(question, answer)| self.learn(question, answer));
        // A module that is not imported yet may have changed since it was last read.
        context.modules.retain(|name, _| self.surroundings.imported.contains(name));
        context.modules.extend(self.modules.clone());
        if !self.is_skipped
            && let Some(call) = self.next_question(outline, &mut context.modules, engine.library)
        {
            return Outcome::Ask(self, RequestKind::Os(call));
        }
        let is_kept = |name: &String| self.surroundings.globals.contains(name) && !self.inputs.contains_key(name);
        context.origins.retain(|name, _| is_kept(name));
        context.rebound.retain(is_kept);
        context.host_names.extend(self.host_names.intersection(&outline.mentioned).cloned());
        if let Some(name) = self.next_class(outline, &context) {
            return Outcome::Ask(self, RequestKind::Lookup { name, object: None });
        }
        let borrowed =
            outline.mentioned.iter().filter_map(|it| Some((it.clone(), self.origin(it, outline, &context)?)));
        let feed = Arc::new(Feed { borrowed: borrowed.collect(), source: source.clone() });
        let misuses = stub_classes::misuses(&feed, outline, &context, |name| self.has(name));
        if !self.is_skipped
            && let Some(report) = engine.report(&feed, outline, &self.surroundings, &context, &misuses)
        {
            return Outcome::Rejected(report);
        }
        context.remember(self.surroundings.feed_number, feed, &self.surroundings.globals, !self.is_skipped);
        Outcome::Accepted(context)
    }

    fn has(&self, name: &str) -> bool {
        self.surroundings.globals.contains(name) || self.inputs.contains_key(name)
    }

    fn next_class(&mut self, outline: &Outline, context: &Context) -> Option<String> {
        let mut classes = stub_classes::evaluated(outline, context).filter(|it| it.kind == ClassKind::Other);
        let class = classes.find(|it| !self.is_skipped && !self.has(it.name) && !self.not_of_host.contains(it.name))?;
        self.not_of_host.insert(class.name.to_owned());
        self.asked = Some(Question::Class(class.name.to_owned()));
        Some(class.name.to_owned())
    }

    /// `None` if only the feed itself, or a builtin, can define the name.
    fn origin(&self, name: &str, outline: &Outline, context: &Context) -> Option<Origin> {
        let is_declared = context.stubs.as_ref().and_then(|it| it.outline()).is_some_and(|stubs| stubs.declares(name));
        let is_global = self.surroundings.globals.contains(name);
        let origin = match (context.origins.get(name), self.inputs.get(name)) {
            (Some(&number), _) => Origin::Feed(number),
            _ if is_declared && !context.rebound.contains(name) => Origin::Stubs,
            (_, Some(input)) => input.clone(),
            // ty knows the types of the names that every module has.
            _ if is_global && matches!(name, "__name__" | "__file__") => return None,
            _ if is_global || is_declared || context.host_names.contains(name) => Origin::Unknown,
            _ if outline.rebound_by_calls.contains(name) || context.volatile.contains(name) => Origin::Unknown,
            _ => return None,
        };
        // In a function, ty would take a name that is bound twice to have both types.
        let is_rebound = outline.bound.contains_key(name) || outline.rebound_by_calls.contains(name);
        Some(if is_rebound || context.volatile.contains(name) { Origin::Unknown } else { origin })
    }

    fn learn(&mut self, question: Question, answer: Answer) {
        match (question, answer) {
            (Question::Stubs(_), Answer::Return(reply)) => self.modules.extend(Module::of_host(&reply)),
            (Question::Stubs(_) | Question::Class(_), Answer::NotFound) => {}
            (Question::Class(name), _) => _ = self.host_names.insert(name),
            (Question::Search(name), Answer::Return(reply)) => _ = self.modules.insert(name, Module::found(&reply)),
            (Question::Search(name), Answer::NotFound) => _ = self.modules.insert(name, Module::Absent),
            // The import itself will raise the error, where the program can catch it.
            (Question::Stubs(names), _) => self.modules.extend(names.into_iter().map(|name| (name, Module::Opaque))),
            (Question::Search(name), _) => _ = self.modules.insert(name, Module::Opaque),
        }
    }

    /// Enters in `known` all that needs no question.
    fn next_question(&mut self, outline: &Outline, known: &mut Modules, library: Library) -> Option<Call> {
        let wanted = wanted_modules(outline, known, library);
        let is_new = |name: &str| !known.contains_key(name) && !self.surroundings.imported.contains(name);
        let mut names: Vec<_> = wanted.iter().filter(|name| !name.contains('.') && is_new(name)).cloned().collect();
        names.retain(|name| self.not_of_host.insert(name.clone()));
        if !names.is_empty() {
            let list = MontyObject::List(names.iter().map(|name| name.as_str().into()).collect());
            return self.ask(Question::Stubs(names), OsFunction::ImportStubs, vec![list]);
        }
        for name in wanted {
            if known.contains_key(&name) {
                continue;
            }
            let directories = match name.rsplit_once('.').and_then(|(parent, _)| known.get(parent)) {
                Some(Module::Opaque) => None,
                _ if self.surroundings.imported.contains(&name) || self.searches >= MAX_SEARCHES => None,
                Some(parent) => Some(Vec::from_iter(parent.directory().map(str::to_owned))),
                None => Some(self.surroundings.directories.clone()),
            };
            match directories {
                None => known.insert(name, Module::Opaque),
                Some(directories) if directories.is_empty() => known.insert(name, Module::Absent),
                Some(directories) => {
                    self.searches += 1;
                    let directories = MontyObject::List(directories.into_iter().map(Into::into).collect());
                    let args = vec![name.as_str().into(), directories];
                    return self.ask(Question::Search(name), OsFunction::Import, args);
                }
            };
        }
        None
    }

    fn ask(&mut self, question: Question, function: OsFunction, args: Vec<MontyObject>) -> Option<Call> {
        self.asked = Some(question);
        Some(Call::new(function.name(), MontyObject::Tuple(args).pack()))
    }
}

/// The modules, other than bundled ones, that the feed imports, and those that give a file its attributes: the rest of
/// its package, and what it imports everything from. Each comes after its package.
fn wanted_modules(feed: &Outline, known: &Modules, library: Library) -> Vec<String> {
    let (mut wanted, mut seen) = (Vec::<String>::new(), BTreeSet::new());
    let (mut importer, mut done) = (Some((String::new(), feed, false)), 0);
    loop {
        if let Some((name, outline, is_package)) = importer.take() {
            for import in &outline.imports {
                let Some(module) = modules::absolute_name(import, &name, is_package) else { continue };
                let top = modules::top_level(&module);
                let matters = name.is_empty() || import.is_star() || top == modules::top_level(&name);
                if !matters || library.has(top) {
                    continue;
                }
                let package = known.get(&module).filter(|it| it.directory().is_some()).and_then(Module::outline);
                let may_be_module = |member: &str| member != "*" && package.is_some_and(|it| !it.declares(member));
                let members = import.names.iter().filter(|(member, _)| may_be_module(member));
                let members = members.map(|(member, _)| format!("{module}.{member}"));
                let all = modules::lineage(&module).map(str::to_owned).chain(members);
                wanted.extend(all.filter(|name| seen.insert(name.clone())));
            }
        }
        let Some(name) = wanted.get(done) else { return wanted };
        if let Some(module @ Module::File { is_package, .. }) = known.get(name) {
            importer = module.outline().map(|outline| (name.clone(), outline, *is_package));
        }
        done += 1;
    }
}
