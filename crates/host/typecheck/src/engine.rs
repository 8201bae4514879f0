//! Runs ty on a feed, and keeps the findings that are mistakes in this sandbox.

use crate::check::Surroundings;
use crate::context::{Context, Feed};
use crate::database::{Database, ROOT};
use crate::doubt::Doubter;
use crate::modules::{self, Library, Module};
use crate::outline::{Import, Outline};
use crate::project::{self, CHECKED_FILE};
use crate::report::Report;
use crate::rules;
use crate::stub_classes::Misuse;
use ruff_db::diagnostic::Diagnostic;
use ruff_db::files::system_path_to_file;
use ruff_db::system::SystemPathBuf;
use ruff_text_size::TextRange;
use ty_python_semantic::Db;

const MAX_FINDINGS: usize = 100;

/// A database keeps all that it has learnt, some hundred bytes for each of source. It is replaced after this much.
const SOURCE_PER_DATABASE: usize = 1 << 20;
/// What a check costs beside its source.
const SOURCE_PER_CHECK: usize = 1 << 10;

/// What outlasts a session: ty's knowledge of typeshed, which makes later checks quick.
pub struct Engine {
    pub(crate) library: Library,
    on_progress: fn(),
    database: Option<Database>,
    /// Also names the directory of the next check.
    source_seen: usize,
}

impl Engine {
    /// ty calls `on_progress` all the time. It need not return.
    pub fn new(is_bundled: fn(&str) -> bool, on_progress: fn()) -> Self {
        Self { library: Library(is_bundled), on_progress, database: None, source_seen: 0 }
    }

    /// `None` for a feed without mistakes.
    pub(crate) fn report(
        &mut self,
        feed: &Feed,
        outline: &Outline,
        at: &Surroundings,
        context: &Context,
        misuses: &[Misuse<'_>],
    ) -> Option<String> {
        if self.source_seen > SOURCE_PER_DATABASE {
            (self.database, self.source_seen) = (None, 0);
        }
        // To hide one of CPython's, a module must be in the root, which is only read once.
        let hides_typeshed =
            |(name, module): (&String, &Module)| !matches!(module, Module::Absent) && modules::is_in_typeshed(name);
        let mut private = context.modules.iter().any(hides_typeshed).then(|| Database::new(self.on_progress));
        let (database, directory) = match &mut private {
            Some(database) => (database, SystemPathBuf::from(ROOT)),
            None => (
                self.database.get_or_insert_with(|| Database::new(self.on_progress)),
                format!("{ROOT}/{}", self.source_seen).into(),
            ),
        };
        let files = project::files(feed, outline, &at.script_name, context);
        self.source_seen += SOURCE_PER_CHECK;
        for (path, file) in &files {
            let text = &file.rewritten.text;
            self.source_seen += text.len();
            database.memory().write_file_all(directory.join(path), text).expect("no path is a file and a directory");
        }
        let checked = system_path_to_file(database, directory.join(CHECKED_FILE)).expect("it was just written");
        // Only now, since resolving any import reads the root.
        if database.checked.replace(checked).is_none() {
            database.read_ahead();
        }

        let mut report = Report::new(database, &directory, &files);
        let findings = mistakes(database, &mut report, outline, context, self.library, misuses);
        let text = (!findings.is_empty()).then(|| report.render(&findings, &context.options));
        database.memory().remove_all();
        database.memory().create_directory_all(ROOT).expect("the file system is empty");
        text
    }
}

fn mistakes(
    database: &Database,
    report: &mut Report<'_>,
    outline: &Outline,
    context: &Context,
    library: Library,
    misuses: &[Misuse<'_>],
) -> Vec<Diagnostic> {
    let Some(checked) = database.checked else { return Vec::new() };
    let any_name_may_exist = outline.imports.iter().any(|it| it.is_star() && !has_known_names(it, context, library))
        || context.stubs.as_ref().is_some_and(|stubs| stubs.outline().is_none_or(Outline::has_star_import));
    let doubter = Doubter::new(database, checked, outline, context);
    let found = database.check_file(checked).into_iter().filter(|it| {
        let is_about_a_name = it.id().is_lint_named(rules::UNRESOLVED_REFERENCE);
        let is_unfounded = any_name_may_exist && is_about_a_name || mistakes_a_module(it, context);
        rules::is_for_ty_to_judge(it) && !is_unfounded && !doubter.doubts(it)
    });
    let found = found.filter_map(|mut it| (report.relocate(&mut it) && !is_excused(&it, outline)).then_some(it));
    let mut mistakes: Vec<_> = found.take(MAX_FINDINGS).collect();
    let imports = outline.imports.iter().filter(|import| import.level == 0 && !outline.may_add_modules);
    let absent = imports.flat_map(|import| absent_modules(import, context, library));
    let absent = absent.map(|(name, range)| report.absent_module(&name, range));
    mistakes.extend(absent.filter(|it| !is_excused(it, outline)).take(MAX_FINDINGS));
    mistakes.extend(misuses.iter().map(|it| report.stub_class(it)).filter(|it| !is_excused(it, outline)));
    mistakes.sort_by_key(|it| it.range().map(TextRange::start));
    mistakes.truncate(MAX_FINDINGS);
    mistakes
}

/// ty lets nothing hide a module that is built into CPython, such as `select`, even if the sandbox has another.
fn mistakes_a_module(finding: &Diagnostic, context: &Context) -> bool {
    let name = finding.headline_message().strip_prefix("Module `").and_then(|rest| rest.split('`').next());
    name.is_some_and(|name| context.modules.contains_key(name) && ruff_python_stdlib::sys::is_builtin_module(14, name))
}

fn is_excused(finding: &Diagnostic, outline: &Outline) -> bool {
    let Some(range) = finding.range() else { return false };
    outline.excuses.iter().any(|(within, excuse)| within.contains_range(range) && excuse.covers(finding.id().as_str()))
}

fn absent_modules(import: &Import, context: &Context, library: Library) -> Vec<(String, TextRange)> {
    if let Some(name) = modules::missing(&import.module, &context.modules, library) {
        return vec![(name.to_owned(), import.range)];
    }
    // ty would find the submodules that CPython has.
    let members = import.names.iter().map(|(member, range)| (format!("{}.{member}", import.module), *range));
    members
        .filter(|(name, _)| library.has(&import.module) && !library.has(name) && modules::is_in_typeshed(name))
        .collect()
}

fn has_known_names(import: &Import, context: &Context, library: Library) -> bool {
    match context.modules.get(&import.module) {
        Some(Module::Host { .. }) => true,
        Some(module) => module.outline().is_some_and(|outline| !outline.has_star_import()),
        None => library.has(&import.module) && modules::is_in_typeshed(&import.module),
    }
}
