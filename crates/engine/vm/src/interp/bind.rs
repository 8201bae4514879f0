//! Calling a Python function: binding its arguments, with CPython's messages.

use montane_bytecode::CodeKind;

use super::Link;
use super::code::Body;
use crate::builtins::dict::Entry;
use crate::builtins::generator::Generator;
use crate::native::plural;
use crate::prelude::*;
use crate::suggest::closest;

impl Vm {
    /// [`Self::enter_function`], for any call. `first` goes before the arguments.
    #[inline(never)]
    pub(super) fn bind_call(
        &mut self,
        function: &Ref<Function>,
        first: Option<&Value>,
        args: Args<'_>,
        link: Link,
    ) -> Step {
        let code = function.code();
        let body = code.body(self)?;
        self.charge(1)?;
        if body.bytecode.kind == CodeKind::Plain {
            let registers = self.stack.push_function(function.clone(), body, link)?;
            bind(function, body, first, args, registers).inspect_err(|_| drop(self.stack.pop()))?;
            return Self::go_on();
        }
        let mut registers = HeapVec::unbound(body.registers);
        bind(function, body, first, args, &mut registers)?;
        Ok(Flow::ready(Generator::new(function.clone(), code.clone(), Slot::wrap_all(registers))?))
    }
}

/// Writes to a register that is unbound, and so has nothing to release.
#[inline(always)]
fn fill(register: &mut Value, value: Value) {
    std::mem::forget(std::mem::replace(register, value));
}

/// Fills the parameters among `registers`, which are unbound.
#[inline(always)]
fn bind(
    function: &Function,
    body: &Body,
    first: Option<&Value>,
    args: Args<'_>,
    registers: &mut [Value],
) -> PyResult<()> {
    let (params, names) = (body.bytecode.params, &*body.param_names);
    let (positional, first_named) = (params.positional as usize, params.positional_only as usize);
    let (given, named) = args.values().split_at(args.positional().len());
    let (count, mut given) = (given.len() + usize::from(first.is_some()), first.into_iter().chain(given));
    let filled = count.min(positional);
    for register in &mut registers[..filled] {
        given.next().inspect(|&value| fill(register, value.clone()));
    }
    if params.star_args {
        fill(
            &mut registers[names.len()],
            Tuple::from_fn(count - filled, |_| given.next().cloned().unwrap_or_default())?.into(),
        );
    }
    let (extra, mut unbound) = (params.star_kwargs.then(Dict::empty), names.len() - filled);
    for (keyword, value) in args.keyword_names().iter().zip(named) {
        match (index_of(&names[first_named..], keyword).map(|index| &mut registers[first_named + index]), &extra) {
            (Some(register), _) if register.is_empty() => {
                fill(register, value.clone());
                unbound -= 1;
            }
            (Some(_), _) => {
                return Err(failure(function, format_args!("got multiple values for argument '{keyword}'")));
            }
            (None, Some(extra)) => {
                extra.table_mut().push(Entry { hash: keyword.hash(), key: keyword.into(), value: value.clone() })?
            }
            (None, None) => return Err(unexpected_keyword(function, body, args, keyword)),
        }
    }
    if let Some(extra) = extra {
        fill(&mut registers[params.count() - 1], extra.into());
    }
    if count > filled && !params.star_args {
        return Err(too_many(function, body, count, registers));
    }
    if unbound > 0 { fill_defaults(function, body, filled, registers) } else { Ok(()) }
}

/// Names that are written in code are interned, so most searches compare no text.
#[inline(always)]
pub(super) fn index_of(names: &[Ref<Str>], keyword: &Ref<Str>) -> Option<usize> {
    match names.iter().position(|name| name.is(keyword)) {
        None => names.iter().position(|name| name.hash() == keyword.hash() && name.equals(keyword)),
        found => found,
    }
}

/// Fills the named parameters from `first` on that are still unbound.
#[inline(always)]
fn fill_defaults(function: &Function, body: &Body, first: usize, registers: &mut [Value]) -> PyResult<()> {
    let (positional, names) = (body.bytecode.params.positional as usize, &*body.param_names);
    if first < positional {
        let defaults = function.defaults.get();
        let mut defaults = defaults.as_deref().map_or(&[][..], |defaults| defaults).iter();
        for register in registers[first..positional].iter_mut().rev() {
            match defaults.next_back() {
                _ if !register.is_empty() => {}
                Some(default) => fill(register, default.clone()),
                None => return Err(missing(function, "positional", &names[..positional], registers)),
            }
        }
    }
    if names.len() > positional {
        let (defaults, mut is_complete) = (function.keyword_defaults.get(), true);
        for (register, name) in registers[positional..].iter_mut().zip(&names[positional..]) {
            if register.is_empty() {
                let default = defaults.as_ref().and_then(|defaults| defaults.get_name(name));
                default.map_or_else(|| is_complete = false, |default| fill(register, default));
            }
        }
        if !is_complete {
            return Err(missing(function, "keyword-only", &names[positional..], &registers[positional..]));
        }
    }
    Ok(())
}

#[cold]
fn failure(function: &Function, problem: std::fmt::Arguments<'_>) -> PyErr {
    let name = function.qualname().downcast::<Str>().map(ToString::to_string).unwrap_or_default();
    type_error!("{name}() {problem}")
}

#[cold]
fn unexpected_keyword(function: &Function, body: &Body, args: Args<'_>, keyword: &Str) -> PyErr {
    let (positional_only, nameable) = body.param_names.split_at(body.bytecode.params.positional_only as usize);
    let misused = positional_only.iter().filter(|name| args.keyword_names().iter().any(|given| given.equals(name)));
    let misused = misused.map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if !misused.is_empty() {
        return failure(
            function,
            format_args!("got some positional-only arguments passed as keyword arguments: '{misused}'"),
        );
    }
    let similar = closest(&keyword.to_str_lossy(), nameable.iter().map(|name| name.to_str_lossy()));
    let hint = similar.map(|similar| format!(". Did you mean '{similar}'?")).unwrap_or_default();
    failure(function, format_args!("got an unexpected keyword argument '{keyword}'{hint}"))
}

#[cold]
fn too_many(function: &Function, body: &Body, given: usize, registers: &[Value]) -> PyErr {
    let most = body.bytecode.params.positional as usize;
    let takes = match function.defaults.get().map_or(0, |defaults| defaults.len()) {
        0 => format!("{most} positional argument{}", plural(most)),
        defaults => format!("from {} to {most} positional arguments", most.saturating_sub(defaults)),
    };
    let were = match registers[most..body.param_names.len()].iter().filter(|register| !register.is_empty()).count() {
        0 if given == 1 => "was".to_owned(),
        0 => "were".to_owned(),
        named => {
            format!("positional argument{} (and {named} keyword-only argument{}) were", plural(given), plural(named))
        }
    };
    failure(function, format_args!("takes {takes} but {given} {were} given"))
}

#[cold]
fn missing(function: &Function, kind: &str, names: &[Ref<Str>], registers: &[Value]) -> PyErr {
    let missing = names.iter().zip(registers).filter(|(_, register)| register.is_empty());
    let missing: Vec<String> = missing.map(|(name, _)| format!("'{name}'")).collect();
    let list = match &*missing {
        [first, second] => format!("{first} and {second}"),
        [others @ .., last] if !others.is_empty() => format!("{}, and {last}", others.join(", ")),
        _ => missing.concat(),
    };
    let count = missing.len();
    failure(function, format_args!("missing {count} required {kind} argument{}: {list}", plural(count)))
}
