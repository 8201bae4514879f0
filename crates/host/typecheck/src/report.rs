//! Findings as text, with the names and positions of the source as it was given.

use crate::database::Database;
use crate::outline::ClassKind;
use crate::project::{CHECKED_FILE, ProjectFile};
use crate::rules::UNRESOLVED_IMPORT;
use crate::stub_classes::Misuse;
use montane_types::{TypeCheck, TypeCheckFormat};
use ruff_db::diagnostic::{
    Annotation, Diagnostic, DiagnosticFormat, DiagnosticId, DisplayDiagnosticConfig, DisplayDiagnostics, FileResolver,
    HyperlinkMode, Input, Severity, Span, UnifiedFile,
};
use ruff_db::files::File;
use ruff_db::system::SystemPath;
use ruff_notebook::NotebookIndex;
use ruff_source_file::{SourceFile, SourceFileBuilder};
use ruff_text_size::TextRange;
use std::collections::BTreeMap;
use std::path::Path;

pub struct Report<'a> {
    database: &'a Database,
    directory: &'a SystemPath,
    files: &'a BTreeMap<String, ProjectFile>,
    /// The files that findings refer to, as they are shown.
    shown: BTreeMap<&'a str, SourceFile>,
}

impl<'a> Report<'a> {
    pub fn new(database: &'a Database, directory: &'a SystemPath, files: &'a BTreeMap<String, ProjectFile>) -> Self {
        Self { database, directory, files, shown: BTreeMap::new() }
    }

    fn show(&mut self, path: &'a str) -> SourceFile {
        let file = &self.files[path];
        let text = file.source.as_ref().map_or("", |source| source.text());
        self.shown.entry(path).or_insert_with(|| SourceFileBuilder::new(&*file.label, text).finish()).clone()
    }

    /// Gives false for a place in text that is not shown.
    fn relocate_annotation(&mut self, annotation: &mut Annotation) -> bool {
        let UnifiedFile::Ty(file) = annotation.get_span().file() else { return true };
        let path = file.path(self.database).as_system_path().and_then(|path| path.strip_prefix(self.directory).ok());
        let path = path.map(|path| path.as_str().replace('\\', "/"));
        let Some((path, file)) = path.and_then(|path| self.files.get_key_value(&path)) else { return true };
        let shown = self.show(path);
        let range = annotation.get_span().range().and_then(|range| file.rewritten.original(range));
        annotation.set_span(Span::from(shown).with_range(range.unwrap_or_default()));
        annotation.hide_snippet(range.is_none());
        range.is_some()
    }

    /// Gives false for a finding about what the checker itself wrote.
    pub fn relocate(&mut self, finding: &mut Diagnostic) -> bool {
        finding.remove_fix();
        let mut is_shown = true;
        for annotation in finding.annotations_mut() {
            is_shown &= self.relocate_annotation(annotation) || !annotation.is_primary();
        }
        for detail in finding.sub_diagnostics_mut() {
            detail.annotations_mut().for_each(|annotation| _ = self.relocate_annotation(annotation));
        }
        is_shown
    }

    pub fn absent_module(&mut self, name: &str, range: TextRange) -> Diagnostic {
        let mut finding = self.finding(UNRESOLVED_IMPORT, format!("Cannot resolve imported module `{name}`"), range);
        finding.info("This sandbox has no such module");
        finding
    }

    pub fn stub_class(&mut self, Misuse { rule, name, kind, range }: &Misuse<'_>) -> Diagnostic {
        let advice = match kind {
            ClassKind::TypedDict => "write a plain dict, and name the class only in annotations",
            ClassKind::Hint | ClassKind::Other => "name it only in annotations",
        };
        self.finding(rule, format!("`{name}` exists only in the stubs, and not when the code runs: {advice}"), *range)
    }

    fn finding(&mut self, rule: &'static str, message: String, range: TextRange) -> Diagnostic {
        let mut finding = Diagnostic::new(DiagnosticId::lint(rule), Severity::Error, message);
        finding.annotate(Annotation::primary(Span::from(self.show(CHECKED_FILE)).with_range(range)));
        finding
    }

    pub fn render(&self, findings: &[Diagnostic], options: &TypeCheck) -> String {
        let format = match options.format {
            TypeCheckFormat::Full => DiagnosticFormat::Full,
            TypeCheckFormat::Concise => DiagnosticFormat::Concise,
            TypeCheckFormat::Azure => DiagnosticFormat::Azure,
            TypeCheckFormat::Json => DiagnosticFormat::Json,
            TypeCheckFormat::JsonLines => DiagnosticFormat::JsonLines,
            TypeCheckFormat::Rdjson => DiagnosticFormat::Rdjson,
            TypeCheckFormat::Pylint => DiagnosticFormat::Pylint,
            TypeCheckFormat::Gitlab => DiagnosticFormat::Gitlab,
            TypeCheckFormat::Github => DiagnosticFormat::Github,
        };
        let config = DisplayDiagnosticConfig::new("ty").format(format).color(options.color);
        DisplayDiagnostics::new(self, &config.hyperlinks(HyperlinkMode::Never), findings).to_string()
    }
}

/// The database's own resolver knows only its own files.
impl FileResolver for Report<'_> {
    fn path(&self, file: File) -> &str {
        self.database.path(file)
    }

    fn input(&self, file: File) -> Input {
        self.database.input(file)
    }

    fn notebook_index(&self, _: &UnifiedFile) -> Option<NotebookIndex> {
        None
    }

    fn is_notebook(&self, _: &UnifiedFile) -> bool {
        false
    }

    fn current_directory(&self) -> &Path {
        Path::new("")
    }
}
