//! Compiles the modules of `library.txt` and `python/`, and writes the table that `lib.rs` includes.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use montane_bytecode::{Code, Source, Span, Unit};
use montane_compiler::{Options, compile};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;
type Files = BTreeMap<String, PathBuf>;

fn main() -> Result {
    println!("cargo::rerun-if-changed=library.txt\ncargo::rerun-if-changed=patches\ncargo::rerun-if-changed=python");
    let (mut library, mut own) = (Files::new(), Files::new());
    for entry in fs::read_to_string("library.txt")?.lines().filter(|line| !line.starts_with('#')) {
        let name = entry.trim_end_matches(".*");
        let path = Path::new(rustpython_pylib::LIB_PATH).join(name.replace('.', "/"));
        if name != entry {
            discover(&path, name, &mut library)?;
        } else {
            library
                .insert(name.into(), if path.is_dir() { path.join("__init__.py") } else { path.with_extension("py") });
        }
    }
    discover(Path::new("python"), "", &mut own)?;
    let tables = table("LIBRARY", &library, false)? + &table("OWN", &own, true)?;
    Ok(fs::write(out_dir()?.join("modules.rs"), tables)?)
}

fn out_dir() -> Result<PathBuf> {
    Ok(std::env::var("OUT_DIR")?.into())
}

fn discover(directory: &Path, package: &str, found: &mut Files) -> Result {
    for entry in fs::read_dir(directory)? {
        let path = entry?.path();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = if stem == "__init__" { package.into() } else { format!("{package}.{stem}") };
        let name = name.trim_start_matches('.');
        if path.is_dir() {
            discover(&path, name, found)?;
        } else if path.extension().is_some_and(|extension| extension == "py") && stem != "__main__" {
            found.insert(name.into(), path);
        }
    }
    Ok(())
}

fn table(table: &str, files: &Files, is_own: bool) -> Result<String> {
    let mut rows = String::new();
    for (name, path) in files {
        let is_package = path.ends_with("__init__.py");
        let text = fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let text = if is_own { text } else { patched(name, text)? };
        let file = format!("{table}.{name}");
        let filename = format!("<stdlib>/{}{}.py", name.replace('.', "/"), if is_package { "/__init__" } else { "" });
        unless_current(&file, &text, || {
            let unit = compile(&text, &filename, Options { erase_annotations: is_own, ..Options::default() })?;
            let hidden = is_own && name.split('.').any(|part| part.starts_with('_'));
            let mut unit =
                Unit { source: Arc::new(Source { filename: filename.into(), text: "".into(), hidden }), ..unit };
            keep_only_lines(&mut unit.code);
            Ok(postcard::to_allocvec(&unit).map_err(|error| error.to_string())?)
        })?;
        writeln!(rows, r#"Module::new("{name}", {is_package}, include_bytes!(concat!(env!("OUT_DIR"), "/{file}"))),"#)?;
    }
    Ok(format!("static {table}: [Module; {}] = [\n{rows}];\n", files.len()))
}

/// Writes a file, unless this very program has already made it of the same text.
fn unless_current(file: &str, text: &str, make: impl FnOnce() -> Result<Vec<u8>>) -> Result {
    let mut hasher = DefaultHasher::new();
    (text, std::env::current_exe()?.metadata()?.modified()?).hash(&mut hasher);
    let (stamp, stamp_path) = (hasher.finish().to_le_bytes(), out_dir()?.join(format!("{file}.stamp")));
    if fs::read(&stamp_path).is_ok_and(|old| old == stamp) {
        return Ok(());
    }
    fs::write(out_dir()?.join(file), make().map_err(|error| error.to_string())?)?;
    Ok(fs::write(stamp_path, stamp)?)
}

fn patched(name: &str, mut text: String) -> Result<String> {
    let Ok(patch) = fs::read_to_string(format!("patches/{name}.txt")) else { return Ok(text) };
    for block in patch.split("<<<<\n").skip(1) {
        let (old, new) =
            block.split(">>>>").next().and_then(|it| it.split_once("\n====\n")).ok_or("a patch has no ====")?;
        let old = &format!("{old}\n");
        if text.matches(old).count() != 1 {
            return Err(format!("patches/{name}.txt: not found exactly once: {old}").into());
        }
        text = text.replace(old, new);
    }
    Ok(text)
}

/// The text is not embedded, so ranges of it would only take room.
fn keep_only_lines(code: &mut Arc<Code>) {
    let code = Arc::make_mut(code);
    code.spans.iter_mut().for_each(|span| *span = Span { line: span.line, ..Span::default() });
    code.children.iter_mut().for_each(keep_only_lines);
}
