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
    /// Pushes the frame of a call and returns [`Self::go_on`]; or returns the generator that the call makes.
    #[inline]
    pub(crate) fn enter_function(&mut self, function: &Ref<Function>, args: Args<'_>, link: Link) -> Step {
        let code = function.code();
        let body = code.body(self)?;
        self.charge(1)?;
        if body.bytecode.kind != CodeKind::Plain {
            let mut registers = HeapVec::with_capacity(body.registers);
            registers.extend(std::iter::repeat_with(Value::empty).take(body.registers));
            bind(function, body, args, &mut registers)?;
            return Ok(Flow::ready(Generator::new(function.clone(), code.clone(), Slot::wrap_all(registers))?));
        }
        let registers = self.stack.push_function(function.clone(), body, link)?;
        bind(function, body, args, registers).inspect_err(|_| drop(self.stack.pop()))?;
        Self::go_on()
    }
}

/// Fills the parameters among `registers`, which are unbound.
#[inline(always)]
fn bind(function: &Function, body: &Body, args: Args<'_>, registers: &mut [Value]) -> PyResult<()> {
    let (params, given) = (body.bytecode.params, args.positional());
    let positional = params.positional as usize;
    registers.iter_mut().zip(given).take(positional).for_each(|(register, value)| *register = value.clone());
    if given.len() == params.count() && given.len() == positional && !args.has_keywords() {
        return Ok(());
    }
    if body.plain_params == positional
        && given.len() < positional
        && !args.has_keywords()
        && let Some(defaults) = function.defaults.get()
        && let Some(skipped) = (given.len() + defaults.len()).checked_sub(positional)
    {
        registers[given.len()..]
            .iter_mut()
            .zip(&defaults[skipped..])
            .for_each(|(register, default)| *register = default.clone());
        return Ok(());
    }
    bind_rest(function, body, args, registers)
}

fn bind_rest(function: &Function, body: &Body, args: Args<'_>, registers: &mut [Value]) -> PyResult<()> {
    let (params, given, names) = (body.bytecode.params, args.positional(), &*body.param_names);
    let (positional, first_named) = (params.positional as usize, params.positional_only as usize);
    if params.star_args {
        registers[names.len()] = Tuple::from_slice(given.get(positional..).unwrap_or_default())?.into();
    }
    let extra = params.star_kwargs.then(Dict::empty);
    for (keyword, value) in args.keyword_names().iter().zip(&args.values()[given.len()..]) {
        let nameable = &names[first_named..];
        let by_text = || nameable.iter().position(|name| name.hash() == keyword.hash() && name.equals(keyword));
        match (nameable.iter().position(|name| name.is(keyword)).or_else(by_text), &extra) {
            (Some(index), _) if registers[first_named + index].is_empty() => {
                registers[first_named + index] = value.clone()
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
        registers[params.count() - 1] = extra.into();
    }
    if given.len() > positional && !params.star_args {
        return Err(too_many(function, body, given.len(), registers));
    }
    if given.len() < positional {
        let defaults = function.defaults.get();
        let pairs =
            registers[given.len()..positional].iter_mut().rev().zip(defaults.iter().flat_map(|all| all.iter().rev()));
        pairs.filter(|(register, _)| register.is_empty()).for_each(|(register, default)| *register = default.clone());
        check_missing(function, "positional", &names[..positional], registers)?;
    }
    if names.len() > positional {
        if let Some(defaults) = function.keyword_defaults.get() {
            for (register, name) in registers.iter_mut().zip(names).skip(positional).filter(|(it, _)| it.is_empty()) {
                *register = defaults.get_name(name).unwrap_or_else(Value::empty);
            }
        }
        check_missing(function, "keyword-only", &names[positional..], &registers[positional..])?;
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

#[inline(always)]
fn check_missing(function: &Function, kind: &str, names: &[Ref<Str>], registers: &[Value]) -> PyResult<()> {
    if registers[..names.len()].iter().any(Value::is_empty) {
        Err(missing(function, kind, names, registers))
    } else {
        Ok(())
    }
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
