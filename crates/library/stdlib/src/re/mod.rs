//! `re`, on the engine of [`montane_regex`].

mod errors;
mod flags;
mod found;
mod pattern;
mod replace;
mod scan;
mod subject;

use std::cell::RefCell;

use montane_regex::Matcher;
use montane_vm::prelude::mapping::Entry;
use montane_vm::prelude::text::hash_text;
use montane_vm::prelude::*;

use self::pattern::Pattern;

module!(RE = ModuleDef::new("re").doc("Regular expressions.").package().lazy(&[("_re_scanner", &["Scanner"])]));

/// How many compiled patterns the module's functions remember.
const CACHED_PATTERNS: usize = 512;

#[derive(Default, State)]
struct Engine {
    /// Each `RegexFlag` that exists, by its value.
    flags: RefCell<Table>,
    /// Sources and their patterns, oldest first, under a hash that covers the flags.
    #[state(cache)]
    patterns: RefCell<Table>,
    #[state(skip)]
    matcher: RefCell<Matcher>,
}

class!(ENGINE: Engine = ClassDef::new("@re").hidden());

/// The pattern that the first argument of the module's functions stands for.
fn pattern_for(vm: &mut Vm, source: &Value, flags: u32) -> PyResult<Ref<Pattern>> {
    let hash = match (source.downcast::<Str>(), source.downcast::<Bytes>(), source.exact::<Pattern>()) {
        (Some(text), ..) => text.hash(),
        (_, Some(bytes), _) => hash_text(bytes),
        (.., Some(pattern)) if flags == 0 => return Ok(pattern.clone()),
        (.., Some(_)) => return Err(value_error!("cannot process flags argument with a compiled pattern")),
        _ => {
            vm.hash(source)?;
            return Err(type_error!("first argument must be string or compiled pattern"));
        }
    } ^ i64::from(flags);
    let engine = vm.state::<Engine>();
    let mut probe = engine.patterns.borrow().probe(hash);
    while let Some((_, entry)) = engine.patterns.borrow().next_match(&mut probe) {
        if let Some(pattern) = entry.value.exact::<Pattern>().filter(|pattern| pattern.was_made_from(source, flags)) {
            return Ok(pattern.clone());
        }
    }
    let pattern = Pattern::compile(vm, source, flags)?;
    let mut patterns = engine.patterns.borrow_mut();
    if patterns.len() >= CACHED_PATTERNS {
        patterns.pop_first();
    }
    patterns.push(Entry { hash, key: source.clone(), value: pattern.to_value() })?;
    Ok(pattern)
}

/// Takes the last two parameters of `sub`, `subn` and `split`, which should no longer be given by position.
fn count_and_flags<'a>(
    vm: &mut Vm,
    (function, count_name, required): (&str, &str, usize),
    positional: &'a [Value],
    mut values: [Option<&'a Value>; 2],
) -> PyResult<(i64, u32)> {
    for ((keyword, name), value) in values.iter_mut().zip([count_name, "flags"]).zip(positional) {
        if keyword.replace(value).is_some() {
            return Err(type_error!("{function}() got multiple values for argument '{name}'"));
        }
    }
    if positional.len() > 2 {
        let (most, given) = (required + 2, required + positional.len());
        return Err(type_error!(
            "{function}() takes from {required} to {most} positional arguments but {given} were given"
        ));
    }
    if !positional.is_empty() {
        vm.warn(&exc::DEPRECATION_WARNING, &format!("'{count_name}' is passed as positional argument"))?;
    }
    let [count, flags] = values;
    Ok((count.map_or(Ok(0), |count| vm.to_i64(count))?, flags::bits(Given(flags))?))
}

#[members(RE)]
impl Functions {
    /// Compile a regular expression.
    #[alias("_compile")]
    fn compile(vm: &mut Vm, #[named] pattern: &Value, #[named] flags: Given<&Value>) -> PyResult<Ref<Pattern>> {
        pattern_for(vm, pattern, flags::bits(flags)?)
    }

    /// Return the parts of the string between the matches, and the groups of each match.
    fn split(
        vm: &mut Vm,
        #[named] pattern: &Value,
        #[named] string: &Value,
        #[rest] args: &[Value],
        #[keyword] maxsplit: Given<&Value>,
        #[keyword] flags: Given<&Value>,
    ) -> PyResult<HeapVec<Value>> {
        let (limit, flags) = count_and_flags(vm, ("split", "maxsplit", 2), args, [maxsplit.0, flags.0])?;
        let pattern = pattern_for(vm, pattern, flags)?;
        scan::split(vm, &pattern, string, limit)
    }

    /// Replace each match by a template, or by what a function returns for it.
    fn sub(
        vm: &mut Vm,
        #[named] pattern: &Value,
        #[named] repl: &Value,
        #[named] string: &Value,
        #[rest] args: &[Value],
        #[keyword] count: Given<&Value>,
        #[keyword] flags: Given<&Value>,
    ) -> Step {
        let (limit, flags) = count_and_flags(vm, ("sub", "count", 3), args, [count.0, flags.0])?;
        let pattern = pattern_for(vm, pattern, flags)?;
        replace::start(vm, &pattern, repl, string, limit, false)
    }

    /// Do as sub does, and return the new string with the number of replacements.
    fn subn(
        vm: &mut Vm,
        #[named] pattern: &Value,
        #[named] repl: &Value,
        #[named] string: &Value,
        #[rest] args: &[Value],
        #[keyword] count: Given<&Value>,
        #[keyword] flags: Given<&Value>,
    ) -> Step {
        let (limit, flags) = count_and_flags(vm, ("subn", "count", 3), args, [count.0, flags.0])?;
        let pattern = pattern_for(vm, pattern, flags)?;
        replace::start(vm, &pattern, repl, string, limit, true)
    }

    /// Escape the characters that are special in a pattern.
    fn escape(vm: &mut Vm, #[named] pattern: &Value) -> PyResult<Value> {
        let text = pattern.downcast::<Str>();
        let source = match text {
            Some(text) => Buffer::borrowed(text.as_bytes()),
            None => Buffer::of(vm, pattern)?.ok_or_else(|| {
                type_error!("decoding to str: need a bytes-like object, {} found", pattern.type_name())
            })?,
        };
        vm.charge_items(source.len())?;
        let mut escaped = Vec::new();
        escaped.grow(source.len().saturating_mul(2))?;
        montane_regex::escape(&source, &mut escaped);
        if text.is_some() { new_str(&escaped).map(Value::from) } else { Bytes::new(&escaped).map(Value::from) }
    }

    /// Forget the patterns that were compiled.
    fn purge(vm: &mut Vm) {
        vm.state::<Engine>().patterns.borrow_mut().clear();
    }

    #[constant]
    fn error() -> &'static Class {
        &errors::PATTERN_ERROR
    }

    #[constant]
    fn __all__() -> Vec<&'static str> {
        RE.names().filter(|name| !name.starts_with('_') && !["DEBUG", "Scanner"].contains(name)).collect()
    }
}

#[members(RE)]
impl Submodules {
    /// CPython's parser of patterns, for the packages that analyse them. Matching does not use it.
    fn __getattr__(vm: &mut Vm, name: &Ref<Str>) -> PyResult<Value> {
        match name.as_str() {
            Some("_constants" | "_parser") => vm.import_module(&format!("re.{name}")),
            _ => Err(RE.no_attribute(vm, name)),
        }
    }
}
