//! ty's database, over typeshed and files in memory.
//!
//! No file ever changes, so nothing that ty has learnt of typeshed has to be verified again. Each check writes its files
//! to a directory of its own, from which no import reaches those of another.

use crate::rules;
use ruff_db::diagnostic::Diagnostic;
use ruff_db::files::{File, Files, vendored_path_to_file};
use ruff_db::system::{InMemorySystem, MemoryFileSystem, System};
use ruff_db::vendored::VendoredFileSystem;
use ruff_python_ast::PythonVersion;
use std::sync::Arc;
use ty_module_resolver::{FallibleStrategy, SearchPathSettings};
use ty_python_core::platform::PythonPlatform;
use ty_python_core::program::{Program, ProgramSettings};
use ty_python_core::{ProgramFile, semantic_index};
use ty_python_semantic::lint::{LintRegistry, RuleSelection};
use ty_python_semantic::{AnalysisSettings, Db as _, PythonVersionWithSource, default_lint_registry};

/// Modules that are directly in it come before typeshed's.
pub const ROOT: &str = "/checks";

const NEEDED_BY_BUILTINS: [&str; 7] =
    ["typing", "types", "sys/__init__", "_collections_abc", "typing_extensions", "_typeshed/__init__", "abc"];

struct Settings {
    system: InMemorySystem,
    program: ProgramSettings,
    rules: RuleSelection,
    analysis: AnalysisSettings,
}

#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    files: Files,
    settings: Arc<Settings>,
    /// The one file whose mistakes are reported.
    pub checked: Option<File>,
}

impl Database {
    pub fn new(on_progress: fn()) -> Self {
        let system = InMemorySystem::default();
        system.fs().create_directory_all(ROOT).expect("the file system is empty");
        let search_paths = SearchPathSettings::new(vec![ROOT.into()])
            .to_search_paths(&system, ty_vendored::file_system(), &FallibleStrategy)
            .expect("the root exists");
        let program = ProgramSettings {
            python_version: PythonVersionWithSource { version: PythonVersion::PY314, ..Default::default() },
            // The sandbox is none of the platforms that typeshed knows, and has a little of each.
            python_platform: PythonPlatform::All,
            search_paths,
        };
        let settings = Settings { system, program, rules: rules::selection(), analysis: AnalysisSettings::default() };
        let storage = salsa::Storage::new(Some(Box::new(move |_| on_progress())));
        let database = Self { storage, files: Files::default(), settings: Arc::new(settings), checked: None };
        database.files.freeze();
        database.settings.program.search_paths.try_register_static_roots(&database);
        database
    }

    /// Indexes on a second thread what any check will need, while the first is busy with `builtins`.
    pub fn read_ahead(&self) {
        let database = self.clone();
        let read = move || {
            for module in NEEDED_BY_BUILTINS {
                if let Ok(file) = vendored_path_to_file(&database, format!("stdlib/{module}.pyi")) {
                    semantic_index(&database, database.program_file(file));
                }
            }
        };
        // Without the thread, a check reads them when it needs them.
        _ = std::thread::Builder::new().spawn(read);
    }

    pub fn memory(&self) -> &MemoryFileSystem {
        self.settings.system.fs()
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl ruff_db::Db for Database {
    fn vendored(&self) -> &VendoredFileSystem {
        ty_vendored::file_system()
    }

    fn system(&self) -> &dyn System {
        &self.settings.system
    }

    fn files(&self) -> &Files {
        &self.files
    }
}

#[salsa::db]
impl ty_module_resolver::Db for Database {}

#[salsa::db]
impl ty_python_core::Db for Database {
    fn should_check_file(&self, file: File) -> bool {
        self.checked == Some(file)
    }
}

#[salsa::db]
impl ty_python_semantic::Db for Database {
    fn check_file(&self, file: File) -> Vec<Diagnostic> {
        ty_python_semantic::check_file_unwrap(self, self.program_file(file))
    }

    fn program_file(&self, file: File) -> ProgramFile<'_> {
        Program::from_settings(self, &self.settings.program).program_file(self, file)
    }

    fn python_version_with_source(&self, _: File) -> &PythonVersionWithSource {
        &self.settings.program.python_version
    }

    fn rule_selection(&self, _: File) -> &RuleSelection {
        &self.settings.rules
    }

    fn lint_registry(&self) -> &LintRegistry {
        default_lint_registry()
    }

    fn analysis_settings(&self, _: File) -> &AnalysisSettings {
        &self.settings.analysis
    }

    fn verbose(&self) -> bool {
        false
    }

    fn is_open_file(&self, _: File) -> bool {
        false
    }

    fn dyn_clone(&self) -> Box<dyn ty_python_semantic::Db> {
        Box::new(self.clone())
    }
}
