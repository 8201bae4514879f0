//! From Python's values to SQLite's and back, with the program's adapters and converters.

use montane_vm::prelude::*;

use crate::constants::{PARSE_COLNAMES, PARSE_DECLTYPES};
use crate::datum::{Data, Datum};
use crate::errors::PROGRAMMING_ERROR;
use crate::native::{Columns, Shape};
use crate::{SQLITE, Settings};

class!(PREPARE_PROTOCOL(OBJECT): Object = ClassDef::new("sqlite3.PrepareProtocol").hidden());

#[members(PREPARE_PROTOCOL)]
impl ProtocolMembers {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Object>> {
        Ref::with_class(cls, Object)
    }
}

#[members(SQLITE)]
impl Registry {
    #[constant]
    fn PrepareProtocol() -> &'static Class {
        &PREPARE_PROTOCOL
    }

    #[constant]
    fn adapters(vm: &mut Vm) -> Ref<Dict> {
        vm.state::<Settings>().adapters.clone()
    }

    #[constant]
    fn converters(vm: &mut Vm) -> Ref<Dict> {
        vm.state::<Settings>().converters.clone()
    }

    /// Register a function to adapt Python objects to SQLite values.
    fn register_adapter(vm: &mut Vm, r#type: &Value, adapter: Value) -> PyResult<()> {
        let (settings, plain) = (vm.state::<Settings>(), [&INT, &FLOAT, &STR, &BYTES, &BOOL, &objects::NONE_TYPE]);
        settings.adapts_plain_types.update(|before| before || plain.iter().any(|class| r#type.is(class.as_value())));
        settings.adapters.set(vm, &tuple![r#type, &PREPARE_PROTOCOL].into(), adapter)
    }

    /// Register a function to convert SQLite values to Python objects.
    fn register_converter(vm: &mut Vm, typename: &Ref<Str>, converter: Value) -> PyResult<()> {
        let name = vm.call_method(typename.as_value(), s!("upper"), &[])?;
        vm.state::<Settings>().converters.set(vm, &name, converter)
    }

    /// Adapt given object to given protocol.
    fn adapt(vm: &mut Vm, obj: &Value, proto: Given<Value>, alt: Given<Value>) -> PyResult<Value> {
        let (settings, protocol) = (vm.state::<Settings>(), proto.0.unwrap_or_else(|| PREPARE_PROTOCOL.to_value()));
        adapted(vm, &settings, obj, &protocol)?.or(alt.0).ok_or_else(|| error!(PROGRAMMING_ERROR, "can't adapt"))
    }
}

fn adapted(vm: &mut Vm, settings: &Settings, value: &Value, protocol: &Value) -> PyResult<Option<Value>> {
    if let Some(adapter) = settings.adapters.get(vm, &tuple![value.class(), protocol].into())? {
        return vm.call(&adapter, std::slice::from_ref(value)).map(Some);
    }
    for (owner, name, argument) in [(protocol, s!("__adapt__"), value), (value, s!("__conform__"), protocol)] {
        let Some(method) = vm.find_attr(owner, name)? else { continue };
        match vm.call(&method, std::slice::from_ref(argument)) {
            Ok(result) if result.is_none() => {}
            Err(error) if error.is(&exc::TYPE_ERROR) => {}
            outcome => return outcome.map(Some),
        }
    }
    Ok(None)
}

pub fn to_int(vm: &mut Vm, value: &Value) -> PyResult<i32> {
    vm.to_clamped_i64(value)?.try_into().map_err(|_| overflow_error!("Python int too large to convert to C int"))
}

/// Text must be UTF-8.
pub fn value_of(datum: Datum<'_>) -> PyResult<Value> {
    Ok(match datum {
        Datum::Null => Value::none(),
        Datum::Integer(number) => number.into(),
        Datum::Real(number) => number.into(),
        Datum::Text(text) => match std::str::from_utf8(text) {
            Ok(_) => new_str(text)?.into(),
            Err(error) => {
                let (start, len) = (error.valid_up_to(), error.error_len().unwrap_or(1));
                let args = tuple!["utf-8", Bytes::new(text)?, start, start + len, "invalid start byte"];
                return Err(PyErr::with_args(&exc::UNICODE_DECODE_ERROR, args));
            }
        },
        Datum::Blob(bytes) => Bytes::new(bytes)?.into(),
    })
}

/// False if SQLite has no such type.
pub fn push_value(vm: &mut Vm, out: &mut Data, value: &Value) -> PyResult<bool> {
    let mut push_bytes = |vm: &mut Vm, datum, len: usize| {
        vm.charge_bytes(len).and_then(|()| reserve(len)).map(|()| out.push(datum)).map(|()| true)
    };
    if let Some(text) = value.downcast::<Str>() {
        let text = if text.is_ascii() { text.as_bytes() } else { text.to_str()?.as_bytes() };
        return push_bytes(vm, Datum::Text(text), text.len());
    }
    out.push(match (value.as_small_int(), value.as_float()) {
        (Some(number), _) => Datum::Integer(number),
        (_, Some(number)) => Datum::Real(number),
        _ if value.is_none() => Datum::Null,
        _ if value.is_instance(&INT) => Datum::Integer(
            value.as_i64().ok_or_else(|| overflow_error!("Python int too large to convert to SQLite INTEGER"))?,
        ),
        _ => {
            let Some(buffer) = Buffer::of(vm, value)? else { return Ok(false) };
            vm.charge_bytes(buffer.len()).and_then(|()| reserve(buffer.len()))?;
            out.push(Datum::Blob(&buffer));
            return Ok(true);
        }
    });
    Ok(true)
}

fn push_parameter(vm: &mut Vm, settings: &Settings, out: &mut Data, value: &Value, number: usize) -> PyResult<()> {
    let is_plain =
        value.is_inline() || value.exact::<Str>().is_some() || value.has_class(&FLOAT) || value.has_class(&BYTES);
    let is_adaptable = !is_plain || settings.adapts_plain_types.get();
    let adapted = if is_adaptable { adapted(vm, settings, value, PREPARE_PROTOCOL.as_value())? } else { None };
    let value = adapted.as_ref().unwrap_or(value);
    if push_value(vm, out, value)? {
        return Ok(());
    }
    Err(error!(PROGRAMMING_ERROR, "Error binding parameter {number}: type '{}' is not supported", value.type_name()))
}

/// Appends a value for each of the statement's parameters.
pub fn push_parameters(vm: &mut Vm, settings: &Settings, out: &mut Data, shape: &Shape, given: &Value) -> PyResult<()> {
    let (tuple, names) = (given.exact::<Tuple>(), shape.parameters.iter().map(Option::as_deref).zip(1..));
    if tuple.is_none() && given.downcast::<Dict>().is_some() {
        return names.into_iter().try_for_each(|(name, number)| {
            named_parameter(vm, given, name, number).and_then(|value| push_parameter(vm, settings, out, &value, number))
        });
    }
    if tuple.is_none() && given.class().lookup(s!("__getitem__")).is_none() {
        return Err(error!(PROGRAMMING_ERROR, "parameters are of unsupported type"));
    }
    let (wanted, supplied) = (shape.parameters.len(), tuple.map_or_else(|| vm.len(given), |tuple| Ok(tuple.len()))?);
    if wanted != supplied {
        let problem = format!("The current statement uses {wanted}, and there are {supplied} supplied.");
        return Err(error!(PROGRAMMING_ERROR, "Incorrect number of bindings supplied. {problem}"));
    }
    for (name, number) in names {
        let value =
            tuple.map_or_else(|| vm.get_item(given, &(number - 1).into()), |tuple| Ok(tuple[number - 1].clone()))?;
        if let Some(name) = name.filter(|name| !name.starts_with('?')) {
            let problem = "but you supplied a sequence which requires nameless (qmark) placeholders.";
            return Err(error!(PROGRAMMING_ERROR, "Binding {number} ('{name}') is a named parameter, {problem}"));
        }
        push_parameter(vm, settings, out, &value, number)?;
    }
    Ok(())
}

fn named_parameter(vm: &mut Vm, given: &Value, name: Option<&str>, number: usize) -> PyResult<Value> {
    let name = name.and_then(|name| name.get(1..)).ok_or_else(|| {
        error!(PROGRAMMING_ERROR, "Binding {number} has no name, but you supplied a dictionary (which has only names).")
    })?;
    vm.get_item(given, &name.into()).map_err(|error| match error.is(&exc::LOOKUP_ERROR) {
        true => error!(PROGRAMMING_ERROR, "You did not supply a value for binding parameter :{name}."),
        false => error,
    })
}

/// The converter of each column, or `None`.
pub fn converters(settings: &Settings, columns: &Columns, detect_types: i32) -> Vec<Value> {
    let find = |name: &str| settings.converters.get_name(&Str::new(&name.to_uppercase()));
    let converter = |(name, declared): (&String, &Option<String>)| {
        let in_name = name.split_once(']').and_then(|(before, _)| Some(before.rsplit_once('[')?.1));
        let declared = declared.as_deref().and_then(|declared| declared.split([' ', '(']).next());
        let detected = |kind: i32, name: Option<&str>| name.filter(|_| detect_types & kind != 0).and_then(find);
        detected(PARSE_COLNAMES, in_name).or_else(|| detected(PARSE_DECLTYPES, declared)).unwrap_or_default()
    };
    columns.names.iter().zip(&columns.declared_types).map(converter).collect()
}

/// A column's name, without the type that may follow it.
pub fn column_name(name: &str, detect_types: i32) -> &str {
    match name.split_once('[').filter(|_| detect_types & PARSE_COLNAMES != 0) {
        Some((before, _)) => before.strip_suffix(' ').unwrap_or(before),
        None => name,
    }
}
