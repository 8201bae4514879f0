//! What programs see of code objects: everything but their instructions.

use std::sync::Arc;

use montane_bytecode::{CodeKind, Local, Scope, Unit, Verified};

use crate::builtins::exception::excerpt::Lines;
use crate::builtins::frame::INSTRUCTION_BYTES;
use crate::interp::CODE;
use crate::prelude::*;

fn names<'a>(names: impl Iterator<Item = &'a str>) -> PyResult<Ref<Tuple>> {
    Tuple::from_items(names.collect::<Vec<_>>())
}

fn is_visible(local: &Local) -> bool {
    !local.name.starts_with('.') || matches!(&*local.name, ".0" | ".format")
}

/// The parameters, then the variables that no closure shares.
fn variables(code: &Code) -> impl Iterator<Item = &str> {
    let (locals, params) = (code.bytecode.locals.iter().enumerate(), code.bytecode.params.count());
    locals.filter(move |(at, local)| is_visible(local) && (*at < params || !local.is_cell)).map(|(_, it)| &*it.name)
}

#[members(CODE)]
impl CodeAttributes {
    fn __new__(_cls: &Value, _args: Args<'_>) -> PyResult<()> {
        Err(type_error!("code objects cannot be built from bytecode in this sandbox; use compile()"))
    }

    fn __repr__(this: &Ref<Code>) -> String {
        let (code, file, id) = (&this.bytecode, &this.source.filename, this.as_value().id());
        format!("<code object {} at {id:#x}, file \"{file}\", line {}>", code.name, code.first_line)
    }

    fn __eq__(vm: &mut Vm, this: &Ref<Code>, other: &Value) -> PyResult<Value> {
        let Some(other) = other.exact::<Code>() else { return Ok(Value::not_implemented()) };
        vm.charge_items(this.bytecode.instrs.len())?;
        if this.bytecode.packaged().or(other.bytecode.packaged()).is_some() {
            return Ok((this.whole_bytecode()? == other.whole_bytecode()?).into());
        }
        Ok((Arc::ptr_eq(&this.bytecode, &other.bytecode) || *this.bytecode == *other.bytecode).into())
    }

    fn __hash__(this: &Ref<Code>) -> i64 {
        (crate::builtins::str::hash_text(this.bytecode.qualname.as_bytes()) >> 3) ^ i64::from(this.bytecode.first_line)
    }

    /// Return a copy of the code object with new values for the specified fields.
    #[alias("__replace__")]
    fn replace(vm: &mut Vm, this: &Ref<Code>, #[kwargs] changes: Keywords<'_>) -> PyResult<Ref<Code>> {
        vm.charge(this.bytecode.instrs.len())?;
        let (mut code, mut source) = (this.whole_bytecode()?, this.source.clone());
        for (field, value) in changes.iter() {
            let text = || match value.downcast::<Str>() {
                Some(text) => text.to_str().map(Box::from),
                None => Err(type_error!("replace() argument '{field}' must be str, not {}", value.type_name())),
            };
            match field.to_str()? {
                "co_name" => code.name = text()?,
                "co_qualname" => code.qualname = text()?,
                "co_filename" => Arc::make_mut(&mut source).filename = text()?,
                _ => return Err(error!(exc::NOT_IMPLEMENTED_ERROR, "{field} cannot be replaced in this sandbox")),
            }
        }
        let unit = Verified::new(Unit { source, code: Arc::new(code) }).map_err(|error| value_error!("{error}"))?;
        Ok(Code::new(&unit))
    }

    /// The line, end line, column and end column of each instruction.
    fn co_positions(vm: &mut Vm, this: &Ref<Code>) -> Step {
        let (spans, lines) = (&this.bytecode.spans, Lines::new(vm, this.text())?);
        vm.charge(spans.len())?;
        let positions = Tuple::from_items(spans.iter().map(|&span| match lines.locate(span) {
            Some([(line, column), (end_line, end_column)]) => tuple![line, end_line, column, end_column],
            None => tuple![span.line, span.line, (), ()],
        }));
        vm.start_iter(positions?.as_value())
    }

    fn co_lines(vm: &mut Vm, this: &Ref<Code>) -> Step {
        vm.charge(this.bytecode.spans.len())?;
        let mut end = 0;
        let runs = this.bytecode.spans.chunk_by(|a, b| a.line == b.line).map(|run| {
            let start = end;
            end += run.len() * INSTRUCTION_BYTES as usize;
            (start, end, run[0].line)
        });
        vm.start_iter(&runs.collect::<Vec<_>>().into())
    }

    #[getter]
    #[alias("co_lnotab")]
    #[alias("co_linetable")]
    #[alias("co_exceptiontable")]
    fn co_code(_this: &Value) -> PyResult<()> {
        Err(attribute_error!("bytecode is not available in this sandbox"))
    }

    #[getter]
    fn co_name(this: &Ref<Code>) -> Value {
        (*this.bytecode.name).into()
    }

    #[getter]
    fn co_qualname(this: &Ref<Code>) -> Value {
        (*this.bytecode.qualname).into()
    }

    #[getter]
    fn co_filename(this: &Ref<Code>) -> Value {
        (*this.source.filename).into()
    }

    #[getter]
    fn co_firstlineno(this: &Ref<Code>) -> u32 {
        this.bytecode.first_line
    }

    #[getter]
    fn co_argcount(this: &Ref<Code>) -> u32 {
        if this.bytecode.scope == Scope::Function { this.bytecode.params.positional } else { 0 }
    }

    #[getter]
    fn co_posonlyargcount(this: &Ref<Code>) -> u32 {
        this.bytecode.params.positional_only
    }

    #[getter]
    fn co_kwonlyargcount(this: &Ref<Code>) -> u32 {
        this.bytecode.params.keyword_only
    }

    #[getter]
    fn co_nlocals(this: &Ref<Code>) -> usize {
        variables(this).count()
    }

    #[getter]
    fn co_stacksize(this: &Ref<Code>) -> usize {
        (this.bytecode.registers as usize).saturating_sub(this.bytecode.locals.len())
    }

    /// By the numbers of `inspect.CO_OPTIMIZED` and the others.
    #[getter]
    fn co_flags(this: &Ref<Code>) -> u32 {
        let (code, is_function) = (&this.bytecode, this.bytecode.scope == Scope::Function);
        let owner = code.qualname.rsplit_once('.').map(|(owner, _)| owner).filter(|_| is_function);
        let flags = [
            (is_function, 0x3),
            (code.params.star_args, 0x4),
            (code.params.star_kwargs, 0x8),
            (owner.is_some_and(|owner| owner.contains("<locals>")), 0x10),
            (code.kind == CodeKind::Generator, 0x20),
            (code.kind == CodeKind::Coroutine, 0x80),
            (code.kind == CodeKind::AsyncGenerator, 0x200),
            (is_function && code.doc.is_some(), 0x400_0000),
            (owner.is_some_and(|owner| !owner.ends_with('>')), 0x800_0000),
        ];
        flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag).sum()
    }

    #[getter]
    fn co_consts(vm: &mut Vm, this: &Ref<Code>) -> PyResult<Ref<Tuple>> {
        Tuple::from_items(this.constants(vm)?)
    }

    #[getter]
    fn co_names(this: &Ref<Code>) -> PyResult<Ref<Tuple>> {
        names(this.bytecode.names.iter().map(|name| &**name))
    }

    #[getter]
    fn co_varnames(this: &Ref<Code>) -> PyResult<Ref<Tuple>> {
        names(variables(this))
    }

    #[getter]
    fn co_cellvars(this: &Ref<Code>) -> PyResult<Ref<Tuple>> {
        names(this.bytecode.locals.iter().filter(|local| local.is_cell && is_visible(local)).map(|local| &*local.name))
    }

    #[getter]
    fn co_freevars(this: &Ref<Code>) -> PyResult<Ref<Tuple>> {
        names(this.bytecode.free_names.iter().map(|name| &**name))
    }
}
