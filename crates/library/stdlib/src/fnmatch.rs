//! `fnmatch`, which matches text without compiling a regular expression, and the filter behind `Path.glob`.

use std::collections::BTreeMap;

use montane_text::glob::{Entry, Glob, Kind, Pattern, Tree};
use montane_vm::prelude::*;

const LIBRARY: &str = "_library_fnmatch";

module!(
    FNMATCH = ModuleDef::new("fnmatch")
        .doc("Filename matching with shell patterns.")
        .lazy(&[(LIBRARY, &["translate", "_translate"])])
);

crate::os::public_names!(FNMATCH, FnmatchNames);

fn compile(vm: &mut Vm, pattern: &Str, case_sensitive: bool) -> PyResult<Pattern> {
    vm.charge_items(pattern.byte_len())?;
    reserve(pattern.byte_len().saturating_mul(40))?;
    Ok(Pattern::new(pattern.as_bytes(), case_sensitive))
}

fn matches(vm: &mut Vm, compiled: &Pattern, pattern: &Str, name: &Str) -> PyResult<bool> {
    let comparisons = name.byte_len().saturating_mul(pattern.byte_len());
    vm.charge_ahead(1 + comparisons / 64, std::time::Duration::from_nanos(comparisons as u64))?;
    Ok(compiled.matches(name.as_bytes()))
}

/// Bytes, path-like objects and wrong arguments are left to CPython's own module.
fn in_library(vm: &mut Vm, name: &Ref<Str>, args: &[Value]) -> Step {
    let function = vm.import_attr(LIBRARY, name)?;
    vm.start_call(&function, args)
}

fn match_one(vm: &mut Vm, function: &Ref<Str>, name: &Value, pattern: &Value) -> Step {
    let (Some(text), Some(source)) = (name.downcast::<Str>(), pattern.downcast::<Str>()) else {
        return in_library(vm, function, &[name.clone(), pattern.clone()]);
    };
    let compiled = compile(vm, source, true)?;
    matches(vm, &compiled, source, text).map(Flow::ready)
}

fn select(vm: &mut Vm, function: &Ref<Str>, names: Items, pattern: &Value, wanted: bool) -> Step {
    let all_text = names.0.iter().all(|name| name.downcast::<Str>().is_some());
    let Some(source) = pattern.downcast::<Str>().filter(|_| all_text) else {
        return in_library(vm, function, &[names.0.into(), pattern.clone()]);
    };
    let (compiled, mut selected) = (compile(vm, source, true)?, HeapVec::default());
    for name in names.0.iter().filter_map(Value::downcast::<Str>) {
        if matches(vm, &compiled, source, name)? == wanted {
            selected.add(name.to_value())?;
        }
    }
    Ok(Flow::ready(selected))
}

/// The entries that a handler listed.
struct Listed<'a> {
    vm: &'a mut Vm,
    /// A bound on the bytes that the search holds.
    work: usize,
    /// By directory, then by name.
    directories: BTreeMap<Vec<u8>, BTreeMap<Vec<u8>, Kind>>,
}

fn split_name(path: &[u8]) -> (&[u8], &[u8]) {
    memchr::memrchr(b'/', path).map_or((b"", path), |slash| (&path[..slash], &path[slash + 1..]))
}

/// A relative path without dots, unless it leaves the root.
fn inside(path: &[u8]) -> Option<Vec<u8>> {
    let collapsed = montane_types::collapse_path(&[b"/\0/", path].concat());
    collapsed.strip_prefix(b"/\0").map(|rest| rest.get(1..).unwrap_or_default().to_vec())
}

impl Tree for Listed<'_> {
    type Error = PyErr;

    fn list(&mut self, directory: &[u8]) -> PyResult<Vec<Entry>> {
        let entries = inside(directory).and_then(|directory| self.directories.get(&directory)).into_iter().flatten();
        let named = entries.filter(|(name, _)| !name.is_empty());
        let entries: Vec<_> = named.map(|(name, &kind)| Entry { name: name.clone(), kind }).collect();
        self.vm.charge(entries.len()).map(|()| entries)
    }

    fn kind(&mut self, path: &[u8]) -> PyResult<Option<Kind>> {
        Ok(inside(path).and_then(|path| {
            let (directory, name) = split_name(&path);
            self.directories.get(directory)?.get(name).copied()
        }))
    }

    fn charge(&mut self, work: usize) -> PyResult<()> {
        self.work = self.work.saturating_add(work);
        reserve(self.work)?;
        self.vm.charge(1 + work)
    }
}

#[members(FNMATCH)]
impl Matching {
    /// Whether a name matches a pattern of `*`, `?`, `[set]` and `[!set]`.
    fn fnmatch(vm: &mut Vm, #[named] name: &Value, #[named] pat: &Value) -> Step {
        match_one(vm, s!("fnmatch"), name, pat)
    }

    fn fnmatchcase(vm: &mut Vm, #[named] name: &Value, #[named] pat: &Value) -> Step {
        match_one(vm, s!("fnmatchcase"), name, pat)
    }

    /// The names that match.
    fn filter(vm: &mut Vm, #[named] names: Items, #[named] pat: &Value) -> Step {
        select(vm, s!("filter"), names, pat, true)
    }

    /// The names that do not match.
    fn filterfalse(vm: &mut Vm, #[named] names: Items, #[named] pat: &Value) -> Step {
        select(vm, s!("filterfalse"), names, pat, false)
    }

    fn _match_part(vm: &mut Vm, name: &Ref<Str>, pattern: &Ref<Str>, case_sensitive: bool) -> PyResult<bool> {
        let compiled = compile(vm, pattern, case_sensitive)?;
        matches(vm, &compiled, pattern, name)
    }

    /// The matches of a glob among the entries of a `Path.scan` reply.
    fn _select_matches(
        vm: &mut Vm,
        entries: Items,
        parts: Items,
        case_sensitive: Option<bool>,
        recurse_symlinks: bool,
    ) -> PyResult<Vec<Ref<Str>>> {
        let mut directories = BTreeMap::<_, BTreeMap<_, _>>::new();
        for entry in &entries.0 {
            let [path, is_dir, is_file, is_symlink] = &vm.collect(entry)?[..] else {
                return Err(type_error!("each entry of a Path.scan reply must have four items"));
            };
            let kind =
                Kind { is_dir: vm.truth(is_dir)?, is_file: vm.truth(is_file)?, is_symlink: vm.truth(is_symlink)? };
            let path = vm.str(path)?;
            let (directory, name) = split_name(path.as_bytes());
            directories.entry(directory.to_vec()).or_default().insert(name.to_vec(), kind);
        }
        // A reply may leave out the root itself.
        directories.entry(Vec::new()).or_default().entry(Vec::new()).or_insert(Kind::DIRECTORY);
        let parts: Vec<_> = parts.0.iter().filter_map(Value::downcast::<Str>).map(|part| part.as_bytes()).collect();
        reserve(parts.iter().fold(0, |bytes: usize, part| bytes.saturating_add(part.len().saturating_mul(40))))?;
        let found =
            Glob::new(parts, case_sensitive, recurse_symlinks).select(&mut Listed { vm, work: 0, directories })?;
        Ok(found.iter().map(|path| Str::from_text(path)).collect())
    }
}
