//! The builtin exceptions that have attributes of their own.
//!
//! Native code makes exceptions from their arguments alone, so an attribute that is unset is read from `args`.

use super::Exception;
use super::base::{reduction, refuse_keywords, set_args, start_str};
use crate::builtins::bytes::{Buffer, Bytes};
use crate::prelude::*;

/// What a member is by the constructor's arguments.
type FromArguments = fn(&[Value], usize) -> Option<Value>;

const IMPORT_MESSAGE: usize = 3;
/// Of a `SyntaxError`.
pub(super) const MESSAGE: usize = 0;
/// The member of `print_file_and_line`, which nothing reads. The compiler keeps there, in a tuple, the source in which
/// to look for a mistyped keyword.
pub(crate) const SOURCE_SO_FAR: usize = 7;

const DERIVED: [(&Class, FromArguments); 8] = [
    (&exc::STOP_ITERATION, |args, _| args.first().cloned()),
    (&exc::OS_ERROR, super::os::from_arguments),
    (&exc::SYSTEM_EXIT, |args, _| {
        if args.len() > 1 { Tuple::from_slice(args).ok().map(Value::from) } else { args.first().cloned() }
    }),
    (&exc::IMPORT_ERROR, |args, member| args.first().filter(|_| member == IMPORT_MESSAGE && args.len() == 1).cloned()),
    (&exc::SYNTAX_ERROR, |args, member| match (args, member) {
        ([message, ..], 0) => Some(message.clone()),
        ([_, location], _) => location.downcast::<Tuple>()?.get(member - 1).cloned(),
        _ => None,
    }),
    (&exc::UNICODE_ENCODE_ERROR, |args, member| args.get(member).filter(|_| args.len() == 5).cloned()),
    (&exc::UNICODE_DECODE_ERROR, |args, member| args.get(member).filter(|_| args.len() == 5).cloned()),
    (&exc::UNICODE_TRANSLATE_ERROR, |args, member| {
        args.get(member.checked_sub(1)?).filter(|_| args.len() == 4).cloned()
    }),
];

fn derivation(exception: &Value) -> Option<(usize, FromArguments)> {
    DERIVED
        .iter()
        .find(|(class, _)| exception.is_instance(class))
        .map(|&(class, derive)| (class.member_count(), derive))
}

pub(super) fn detail(exception: &Value, member: usize) -> Value {
    let derived = || derivation(exception)?.1(&exception.downcast::<Exception>()?.args.get(), member);
    exception.member(member).or_else(derived).unwrap_or_default()
}

fn fill(exception: &Value, value: impl Fn(FromArguments, usize) -> Value) {
    if let Some((count, derive)) = derivation(exception) {
        (0..count).for_each(|member| drop(exception.set_member(member, Some(value(derive, member)))));
    }
}

/// Makes every attribute `None`, as it is until `__init__` runs.
pub(super) fn clear(exception: &Value) {
    fill(exception, |_, _| Value::none());
}

/// Stops the attributes from following `args`.
pub(super) fn settle(exception: &Value) {
    fill(exception, |_, member| detail(exception, member));
}

/// Sets the attributes from the constructor's arguments.
pub(super) fn assign(exception: &Value, args: &[Value]) {
    fill(exception, |derive, member| derive(args, member).unwrap_or_default());
}

fn initialize(this: &Ref<Exception>, args: Args<'_>) -> PyResult<()> {
    refuse_keywords(this.as_value(), args)?;
    assign(this.as_value(), args.values());
    set_args(this, args.values())
}

/// Declares attributes, by the members that hold them.
macro_rules! attributes {
    ($class:path: $($name:literal = $member:expr),*) => {$(
        const _: () = {
            #[members($class)]
            impl Attribute {
                #[getter]
                #[name($name)]
                fn get(this: &Value) -> Value {
                    detail(this, $member)
                }

                #[setter]
                #[name($name)]
                fn set(this: &Value, value: Given<Value>) {
                    this.set_member($member, Some(value.0.unwrap_or_default()));
                }
            }
        };
    )*};
}
pub(super) use attributes;

attributes!(exc::STOP_ITERATION: "value" = exc::VALUE);
attributes!(exc::SYSTEM_EXIT: "code" = 0);
attributes!(exc::NAME_ERROR: "name" = exc::NAME);
attributes!(exc::ATTRIBUTE_ERROR: "name" = exc::NAME, "obj" = exc::OBJ);
attributes!(exc::IMPORT_ERROR: "name" = exc::NAME, "path" = exc::PATH, "name_from" = exc::NAME_FROM, "msg" = IMPORT_MESSAGE);
attributes!(exc::SYNTAX_ERROR:
    "msg" = 0, "filename" = 1, "lineno" = 2, "offset" = 3, "text" = 4, "end_lineno" = 5, "end_offset" = 6);
attributes!(exc::UNICODE_ENCODE_ERROR: "encoding" = 0, "object" = 1, "start" = 2, "end" = 3, "reason" = 4);
attributes!(exc::UNICODE_DECODE_ERROR: "encoding" = 0, "object" = 1, "start" = 2, "end" = 3, "reason" = 4);
attributes!(exc::UNICODE_TRANSLATE_ERROR: "encoding" = 0, "object" = 1, "start" = 2, "end" = 3, "reason" = 4);

#[members(exc::STOP_ITERATION)]
impl StopIterationMethods {
    fn __init__(this: &Ref<Exception>, args: Args<'_>) -> PyResult<()> {
        initialize(this, args)
    }
}

#[members(exc::SYSTEM_EXIT)]
impl SystemExitMethods {
    fn __init__(this: &Ref<Exception>, args: Args<'_>) -> PyResult<()> {
        initialize(this, args)
    }
}

#[members(exc::KEY_ERROR)]
impl KeyErrorMethods {
    fn __str__(vm: &mut Vm, this: &Ref<Exception>) -> Step {
        if let [key] = &this.args.get()[..] { vm.start_repr(key) } else { start_str(vm, this) }
    }
}

fn initialize_named<const N: usize>(
    this: &Ref<Exception>,
    args: &[Value],
    members: [Option<Value>; N],
) -> PyResult<()> {
    members.into_iter().enumerate().for_each(|(member, value)| drop(this.as_value().set_member(member, value)));
    set_args(this, args)
}

#[members(exc::NAME_ERROR)]
impl NameErrorMethods {
    fn __init__(this: &Ref<Exception>, #[rest] args: &[Value], #[keyword] name: Option<Value>) -> PyResult<()> {
        initialize_named(this, args, [name])
    }
}

#[members(exc::ATTRIBUTE_ERROR)]
impl AttributeErrorMethods {
    fn __init__(
        this: &Ref<Exception>,
        #[rest] args: &[Value],
        #[keyword] name: Option<Value>,
        #[keyword] obj: Given<Value>,
    ) -> PyResult<()> {
        initialize_named(this, args, [name, obj.0])
    }

    fn __reduce__(this: &Ref<Exception>) -> PyResult<Value> {
        reduction(this, this.args.get(), &[(s!("name"), exc::NAME)])
    }
}

#[members(exc::IMPORT_ERROR)]
impl ImportErrorMethods {
    fn __init__(
        this: &Ref<Exception>,
        #[rest] args: &[Value],
        #[keyword] name: Option<Value>,
        #[keyword] path: Option<Value>,
        #[keyword] name_from: Option<Value>,
    ) -> PyResult<()> {
        assign(this.as_value(), args);
        initialize_named(this, args, [name, path, name_from])
    }

    fn __str__(vm: &mut Vm, this: &Ref<Exception>) -> Step {
        let message = detail(this.as_value(), IMPORT_MESSAGE);
        if message.exact::<Str>().is_some() { Ok(Flow::ready(message)) } else { start_str(vm, this) }
    }

    fn __reduce__(this: &Ref<Exception>) -> PyResult<Value> {
        reduction(
            this,
            this.args.get(),
            &[(s!("name"), exc::NAME), (s!("path"), exc::PATH), (s!("name_from"), exc::NAME_FROM)],
        )
    }
}

#[members(exc::SYNTAX_ERROR)]
impl SyntaxErrorMethods {
    fn __init__(vm: &mut Vm, this: &Ref<Exception>, args: Args<'_>) -> PyResult<()> {
        initialize(this, args)?;
        let [message, location] = args.values() else { return Ok(()) };
        let location = vm.collect(location)?;
        match location.len() {
            given @ ..=3 => return Err(type_error!("function takes at least 4 arguments ({given} given)")),
            5 => return Err(type_error!("end_offset must be provided when end_lineno is provided")),
            given @ 8.. => return Err(type_error!("function takes at most 7 arguments ({given} given)")),
            given => assign(this.as_value(), &[message.clone(), Tuple::from_slice(&location[..given.min(6)])?.into()]),
        }
        Ok(())
    }

    #[getter]
    fn print_file_and_line(this: &Value) -> Option<Value> {
        this.member(SOURCE_SO_FAR).filter(|held| held.exact::<Tuple>().is_none())
    }

    #[setter]
    fn set_print_file_and_line(this: &Value, value: Given<Value>) {
        this.set_member(SOURCE_SO_FAR, Some(value.0.unwrap_or_default()));
    }

    /// The message and the columns with which a traceback points at a mistyped keyword, or `None`.
    fn _keyword_typo(vm: &mut Vm, this: &Value) -> Option<Ref<Tuple>> {
        super::typos::keyword_typo(vm, this).map(|typo| tuple![typo.message, typo.column, typo.end_column])
    }

    fn __str__(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        let (message, filename) = (vm.str(&detail(this, 0))?, detail(this, 1));
        let filename = filename
            .downcast::<Str>()
            .map(|path| path.to_str_lossy().rsplit('/').next().unwrap_or_default().to_owned());
        let place: Vec<String> =
            filename.into_iter().chain(detail(this, 2).as_small_int().map(|line| format!("line {line}"))).collect();
        Ok(if place.is_empty() { message.into() } else { format!("{message} ({})", place.join(", ")).into() })
    }
}

/// Checks `(encoding, object, start, end, reason)`. The encoding is absent for a translation.
fn initialize_unicode(vm: &mut Vm, this: &Ref<Exception>, args: Args<'_>, count: usize, is_text: bool) -> PyResult<()> {
    refuse_keywords(this.as_value(), args)?;
    let mut values = args.values().to_vec();
    if values.len() != count {
        return Err(type_error!("function takes exactly {count} arguments ({} given)", values.len()));
    }
    for (position, value) in values.iter_mut().enumerate() {
        match count - position {
            2 | 3 => *value = vm.to_i64(value)?.into(),
            4 if !is_text && value.downcast::<Bytes>().is_none() => {
                let not_bytes = || type_error!("a bytes-like object is required, not '{}'", value.type_name());
                let copy = Bytes::new(&Buffer::of(vm, value)?.ok_or_else(not_bytes)?)?;
                *value = copy.into();
            }
            4 if !is_text => {}
            _ if value.downcast::<Str>().is_none() => {
                let given = if value.is_none() { "None".into() } else { value.type_name() };
                return Err(type_error!("argument {} must be str, not {given}", position + 1));
            }
            _ => {}
        }
    }
    assign(this.as_value(), &values);
    set_args(this, args.values())
}

fn describe_unicode(vm: &mut Vm, this: &Ref<Exception>, verb: &str) -> Step {
    let [encoding, object, start, end, reason] = std::array::from_fn(|member| detail(this.as_value(), member));
    if object.is_none() {
        // A host's exception may have nothing but a message.
        return if this.args.get().len() == 1 { start_str(vm, this) } else { Ok(Flow::ready("")) };
    }
    let (start, end, reason) = (vm.to_i64(&start)?, vm.to_i64(&end)?, vm.str(&reason)?);
    let codec = if verb == "translate" { String::new() } else { format!("'{}' codec ", vm.str(&encoding)?) };
    let only = usize::try_from(start).ok().filter(|_| start.checked_add(1) == Some(end));
    let (unit, one) = match (object.downcast::<Bytes>(), object.downcast::<Str>()) {
        (Some(bytes), _) if verb == "decode" => {
            ("byte", only.and_then(|at| bytes.get(at)).map(|byte| format!("{byte:#04x}")))
        }
        (_, Some(text)) if verb != "decode" => {
            let escape = |point| match point {
                ..=0xff => format!("'\\x{point:02x}'"),
                0x100..=0xffff => format!("'\\u{point:04x}'"),
                _ => format!("'\\U{point:08x}'"),
            };
            ("character", only.and_then(|at| text.char_at(at)).map(escape))
        }
        _ => {
            let wanted = if verb == "decode" { "a bytes" } else { "a string" };
            return Err(type_error!("UnicodeError 'object' attribute must be {wanted}"));
        }
    };
    Ok(Flow::ready(match one {
        Some(one) => format!("{codec}can't {verb} {unit} {one} in position {start}: {reason}"),
        None => format!("{codec}can't {verb} {unit}s in position {start}-{}: {reason}", end.saturating_sub(1)),
    }))
}

macro_rules! unicode_errors {
    ($($block:ident($class:path): $verb:literal, $count:literal, $is_text:literal;)*) => {$(
        #[members($class)]
        impl $block {
            fn __init__(vm: &mut Vm, this: &Ref<Exception>, args: Args<'_>) -> PyResult<()> {
                initialize_unicode(vm, this, args, $count, $is_text)
            }

            fn __str__(vm: &mut Vm, this: &Ref<Exception>) -> Step {
                describe_unicode(vm, this, $verb)
            }
        }
    )*};
}

unicode_errors! {
    EncodeErrorMethods(exc::UNICODE_ENCODE_ERROR): "encode", 5, true;
    DecodeErrorMethods(exc::UNICODE_DECODE_ERROR): "decode", 5, false;
    TranslateErrorMethods(exc::UNICODE_TRANSLATE_ERROR): "translate", 4, true;
}
