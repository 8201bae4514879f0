//! Exceptions, to and from the host.

use montane_types::{ExceptionInfo, Frame, MontyException, OsErrorInfo};

use super::{Boundary, empty_subclass, pack, stand_in, unpack};
use crate::builtins::BUILTINS;
use crate::builtins::assertion::annotated_message;
use crate::builtins::class::TYPE;
use crate::builtins::exception::{Exception, report, typos};
use crate::prelude::*;

/// How many exceptions from the host are known again when they go back uncaught.
const REMEMBERED: usize = 32;

pub(super) fn builtin_base(class: &Ref<Type>) -> Ref<Type> {
    let is_builtin = |class: &Ref<Type>| class.def().is_some_and(|def| !def.name.contains('.'));
    let base = class.mro().into_iter().find(|base| is_builtin(base) && base.is_subclass(&exc::BASE_EXCEPTION));
    base.unwrap_or_else(|| Ref::clone(&exc::BASE_EXCEPTION))
}

fn os_error_info(vm: &mut Vm, error: &PyErr) -> Option<OsErrorInfo> {
    let exception = error.is(&exc::OS_ERROR).then(|| error.exception().as_value())?;
    let errno = vm.get_attr(exception, s!("errno")).ok()?.as_small_int()?.try_into().ok()?;
    let mut text = |name| {
        let value = vm.get_attr(exception, name).ok().filter(|value| !value.is_none())?;
        vm.str(&value).ok().map(|text| text.to_string())
    };
    Some(OsErrorInfo {
        errno,
        strerror: text(s!("strerror"))?,
        filename: text(s!("filename")),
        filename2: text(s!("filename2")),
    })
}

/// The place that a `SyntaxError` points at, which is in no frame.
fn syntax_error_frame(vm: &mut Vm, error: &PyErr) -> Option<Frame> {
    let exception = error.is(&exc::SYNTAX_ERROR).then(|| error.exception().as_value())?;
    let mut number = |name| u32::try_from(vm.get_attr(exception, name).ok()?.as_small_int()?).ok();
    let (line, column) = (number(s!("lineno"))?, number(s!("offset")).unwrap_or(1));
    let (end_line, end_column) = (number(s!("end_lineno")).unwrap_or(line), number(s!("end_offset")).unwrap_or(column));
    let mut text = |name| Some(vm.get_attr(exception, name).ok()?.downcast::<Str>()?.to_string());
    let source_line = text(s!("text")).map(|line| line.trim_end_matches('\n').to_owned());
    Some(Frame {
        filename: text(s!("filename"))?,
        line,
        column,
        end_line,
        end_column,
        function_name: None,
        source_line,
    })
}

/// An exception as the host sees it. This can run the `__str__` of a class of the program.
pub fn export_exception(vm: &mut Vm, error: &PyErr) -> MontyException {
    let exception = error.exception();
    typos::adopt_keyword_typo(vm, exception);
    let (class, base) = (exception.as_value().class(), builtin_base(&exception.as_value().class()));
    // The host rebuilds the exception as its base, where only the message can speak for a `__str__` of the program's.
    let prints_as_base = class.lookup(s!("__str__")).zip(base.lookup(s!("__str__"))).is_some_and(|(a, b)| a.is(&b));
    let (plain, mut rendered) = (report::message(vm, exception), report::render(vm, exception));
    let message = annotated_message(vm, exception.as_value(), plain.clone());
    if let Some(operands) = message.strip_prefix(&plain).filter(|operands| !operands.is_empty()) {
        rendered =
            format!("{}{}{operands}\n", rendered.trim_end_matches('\n'), if plain.is_empty() { ": " } else { "" });
    }
    let args_say_it_all = prints_as_base && message == plain && message.len() <= report::MAX_MESSAGE_CHARS;
    let args = if args_say_it_all { pack(vm, exception.args.get().as_value()).ok() } else { None };
    let host_id = |boundary: Ref<Boundary>| {
        boundary.exceptions.borrow().iter().find(|(known, _)| known.is(exception.as_value())).map(|&(_, id)| id)
    };
    ExceptionInfo {
        type_name: report::type_name(&class),
        base: base.name().to_string(),
        message,
        args: args.unwrap_or_default(),
        os: os_error_info(vm, error).filter(|_| args_say_it_all),
        frames: report::frames(exception).into_iter().chain(syntax_error_frame(vm, error)).collect(),
        rendered,
        host_id: vm.existing_state().and_then(host_id),
        ..ExceptionInfo::default()
    }
    .into()
}

/// An instance of `base`, or of a class called `type_name` that stands for the host's own. `base` is a builtin class, or
/// `module.Class` of the bundled library.
pub(super) fn instantiate(
    vm: &mut Vm,
    type_name: &Ref<Str>,
    base: &Ref<Str>,
    args: Ref<Tuple>,
) -> PyResult<Ref<Exception>> {
    let is_exception = |class: &Ref<Type>| class.is_subclass(&exc::BASE_EXCEPTION);
    let path = base.to_string();
    let found = match path.rsplit_once('.') {
        Some((module, name)) => Some(vm.import_attr(module, &Str::new(name))?),
        None => BUILTINS.resolve(vm, base)?,
    };
    let found = found.and_then(|class| class.into_ref().ok()).filter(is_exception);
    let mut class = found.unwrap_or_else(|| Ref::clone(&exc::EXCEPTION));
    if !class.name().equals(type_name) {
        let make = |_: &mut Vm| empty_subclass(&TYPE, type_name, &class).map(Value::from);
        class = stand_in(vm, tuple!["exception", type_name, base], make)?.into_ref().unwrap_or(class);
    }
    // The `__init__` of a class of the library takes other things than the `args` that it leaves.
    if path.contains('.') {
        return Ok(PyErr::with_args(&class, args).into_exception());
    }
    match vm.call(class.as_value(), &args).map(Value::into_ref) {
        Ok(Ok(exception)) => Ok(exception),
        Err(error) if vm.is_aborting() => Err(error),
        // The class refuses these arguments, as `UnicodeDecodeError` does a lone message.
        _ => Ok(PyErr::with_args(&class, args).into_exception()),
    }
}

fn arguments(vm: &mut Vm, info: &ExceptionInfo) -> PyResult<Ref<Tuple>> {
    if let Some(OsErrorInfo { errno, strerror, filename, filename2 }) = &info.os {
        let all = [
            (*errno).into(),
            strerror.as_str().into(),
            filename.as_deref().into(),
            Value::none(),
            filename2.as_deref().into(),
        ];
        return Tuple::from_slice(&all[..if filename.is_some() { 5 } else { 2 }]);
    }
    let from_message = || if info.message.is_empty() { Tuple::empty() } else { tuple![info.message.as_str()] };
    Ok(unpack(vm, &info.args)?.into_ref().unwrap_or_else(|_| from_message()))
}

/// An exception of the host's, to be raised in the program.
pub fn import_exception(vm: &mut Vm, exception: &MontyException) -> PyErr {
    let (type_name, base) = (Str::new(&exception.type_name), Str::new(&exception.base));
    let error = arguments(vm, exception).and_then(|args| instantiate(vm, &type_name, &base, args));
    let error = error.map_or_else(|failure| failure, PyErr::from);
    if let Some(id) = exception.host_id {
        let boundary = vm.state::<Boundary>();
        let mut known = boundary.exceptions.borrow_mut();
        if known.len() >= REMEMBERED {
            known.remove(0);
        }
        known.push((error.exception().to_value(), id));
    }
    error
}
