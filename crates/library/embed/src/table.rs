//! Compiles modules, and writes the table that `embedded_python!` includes.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use montane_bytecode::{Code, Source, Span, Unit};
use montane_compiler::Options;

use crate::Result;
use crate::declarations::Module;

type Failure = Box<dyn std::error::Error>;

pub fn write(modules: &[Module], out: &Path) -> Result {
    let mut rows = String::new();
    for module @ Module { name, is_package, is_behind_native, version, .. } in modules {
        compile_unless_current(module, out).map_err(|error| format!("{name}: {error}"))?;
        let code = format!(r#"include_bytes!(concat!(env!("OUT_DIR"), "/{name}.code"))"#);
        rows += &format!("    Embedded::new({name:?}, {is_package}, {is_behind_native}, {version}, {code}),\n");
    }
    let table = format!("static MODULES: [Embedded; {}] = unsafe {{ [\n{rows}] }};\n", modules.len());
    fs::write(out.join("modules.rs"), table).map_err(|error| error.to_string())
}

/// A module is current if this very program has already compiled the same text in the same way.
fn compile_unless_current(module: &Module, out: &Path) -> std::result::Result<(), Failure> {
    let mut hasher = DefaultHasher::new();
    (module, std::env::current_exe()?.metadata()?.modified()?).hash(&mut hasher);
    let (stamp, stamp_path) = (hasher.finish().to_le_bytes(), out.join(format!("{}.stamp", module.name)));
    if !fs::read(&stamp_path).is_ok_and(|old| old == stamp) {
        let encoded = postcard::to_allocvec(&compile(module)?).map_err(|error| error.to_string())?;
        fs::write(out.join(format!("{}.code", module.name)), encoded)?;
        fs::write(stamp_path, stamp)?;
    }
    Ok(())
}

fn compile(module: &Module) -> std::result::Result<Unit, Failure> {
    let Module { name, text, is_own, .. } = module;
    let filename =
        format!("<stdlib>/{}{}.py", name.replace('.', "/"), if module.is_package { "/__init__" } else { "" });
    let unit =
        montane_compiler::compile(text, &filename, Options { erase_annotations: *is_own, ..Options::default() })?;
    // CPython too leaves the machinery of imports out of tracebacks.
    let is_private = name.split('.').any(|part| part.starts_with('_'));
    let hidden = *is_own && is_private || name.starts_with("importlib._bootstrap");
    let mut unit =
        Unit { source: Arc::new(Source { filename: filename.into(), text: "".into(), hidden }), ..unit.into_unit() };
    keep_only_lines(&mut unit.code);
    Ok(unit)
}

/// The text is not embedded, so ranges of it would only take room.
fn keep_only_lines(code: &mut Arc<Code>) {
    let code = Arc::make_mut(code);
    code.spans.iter_mut().for_each(|span| *span = Span { line: span.line, ..Span::default() });
    code.children.iter_mut().for_each(keep_only_lines);
}
