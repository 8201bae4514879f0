//! `compile`, `eval`, `exec`, `globals` and `locals`.

use std::time::Duration;

use montane_bytecode::{Scope, Verified};
use montane_compiler::tree::{self, Step as TreeStep};
use montane_compiler::{CompileError, ErrorKind, MAX_SOURCE_LEN, Mode, Options, compile_with_warnings};

use super::BUILTINS;
use super::bytes::Buffer;
use super::exception::SOURCE_SO_FAR;
use super::function::ClosureCell;
use crate::prelude::*;

const ONLY_AST: i64 = 0x400;
const TOP_LEVEL_AWAIT: i64 = 0x2000;
const FUTURE_ANNOTATIONS: i64 = 0x100_0000;
/// With those that change nothing here: type comments, other futures, and the flags of `codeop`.
const KNOWN_FLAGS: i64 = 0x1FE_F610;

/// The most that the compiler holds for a byte of dense source.
const MEMORY_PER_BYTE: usize = 64;
const UNMETERED_SOURCE: usize = 128 << 10;
const TIME_PER_BYTE: Duration = Duration::from_nanos(50);

impl Vm {
    /// `class(*args)`, for a builtin exception class whose `__init__` sets attributes.
    pub fn instantiate_error(&mut self, class: &Ref<Type>, args: &[Value]) -> PyErr {
        match self.call(class.as_value(), args).map(Value::into_ref) {
            Ok(Ok(exception)) => PyErr::from(exception),
            Ok(Err(_)) => system_error!("an exception class made no exception"),
            Err(error) => error,
        }
    }
}

pub fn compile_error(vm: &mut Vm, error: CompileError) -> PyErr {
    let CompileError { kind, message, filename, line, column, end_line, end_column, source_line, source_so_far } =
        error;
    let class = match kind {
        ErrorKind::SyntaxError => &exc::SYNTAX_ERROR,
        ErrorKind::IndentationError => &exc::INDENTATION_ERROR,
        ErrorKind::TabError => &exc::TAB_ERROR,
        ErrorKind::RecursionError => return PyErr::new(&exc::RECURSION_ERROR, &*message),
    };
    let details = tuple![&*filename, line, column, &*source_line, end_line, end_column];
    let error = vm.instantiate_error(class, &[(*message).into(), details.into()]);
    if let Some(source) = source_so_far.filter(|_| error.is(class)) {
        error.exception().as_value().set_member(SOURCE_SO_FAR, Some(tuple![&*source].into()));
    }
    error
}

/// The compiler frees what it holds at once, so under a small limit it may briefly pass it.
pub(crate) fn reserve_for_compiling(text: &str) -> PyResult<()> {
    reserve(text.len().min(MAX_SOURCE_LEN).saturating_sub(UNMETERED_SOURCE) * MEMORY_PER_BYTE)
}

/// Pays ahead for work of the compiler, which cannot be interrupted.
pub(crate) fn with_compiler<T>(vm: &mut Vm, text: &str, work: impl FnOnce() -> Result<T, CompileError>) -> PyResult<T> {
    let len = text.len().min(MAX_SOURCE_LEN);
    reserve_for_compiling(text)?;
    vm.charge_ahead(len + 100, TIME_PER_BYTE * len as u32)?;
    work().map_err(|error| compile_error(vm, error))
}

pub(crate) fn compile(vm: &mut Vm, text: &str, filename: &str, options: Options) -> PyResult<Verified> {
    let mut warnings = Vec::new();
    let unit = with_compiler(vm, text, || compile_with_warnings(text, filename, options, Some(&mut warnings)))?;
    for warning in warnings {
        let warn = vm.import_attr("warnings", s!("warn_explicit"))?;
        let args = [(*warning.message).into(), (&exc::SYNTAX_WARNING).into(), filename.into(), warning.line.into()];
        // A filter that turns the warning into an error gets the error that has a position.
        vm.call(&warn, &args)
            .map_err(|error| if error.is(&exc::SYNTAX_WARNING) { compile_error(vm, warning) } else { error })?;
    }
    Ok(unit)
}

/// The text of source that is a str or bytes-like.
pub(crate) fn source_text(vm: &mut Vm, source: &Value, filename: &str) -> PyResult<Option<Ref<Str>>> {
    if let Some(text) = source.downcast::<Str>() {
        return Ok(Some(text.clone()));
    }
    let Some(bytes) = Buffer::of(vm, source)? else { return Ok(None) };
    vm.charge_bytes(bytes.len())?;
    reserve(bytes.len().saturating_mul(4))?;
    match montane_compiler::decode_source(&bytes, filename) {
        Ok(text) => Ok(Some(Str::new(&text))),
        Err(error) => Err(compile_error(vm, error)),
    }
}

#[members(BUILTINS)]
impl DynamicCode {
    /// Compile source into a code object that exec() or eval() can run.
    #[name("compile")]
    fn compile_source(
        vm: &mut Vm,
        #[named] source: &Value,
        #[named] filename: &Value,
        #[named] mode: &str,
        #[named]
        #[default(0)]
        flags: i64,
        #[named]
        #[default(false)]
        dont_inherit: bool,
        #[named]
        #[default(-1)]
        optimize: i64,
    ) -> Step {
        _ = dont_inherit;
        let filename = match filename.downcast::<Str>() {
            Some(filename) => filename.clone(),
            None => {
                let decode = vm.import_attr("os", s!("fsdecode"))?;
                vm.call(&decode, std::slice::from_ref(filename)).and_then(|name| vm.str(&name))?
            }
        };
        let filename = &filename.to_str_lossy();
        let options = options(mode, flags, optimize)?;
        let text = match source_text(vm, source, filename)? {
            Some(text) => text,
            None if flags & ONLY_AST != 0 => {
                let check = vm.import_attr("_ast_source", s!("checked"))?;
                return vm.start_call(&check, &[source.clone(), mode.into()]);
            }
            None => {
                return Ok(Flow::ready(Code::new(&super::compile_tree::compile_tree(
                    vm, source, filename, mode, options,
                )?)));
            }
        };
        if flags & ONLY_AST != 0 {
            return start_tree(vm, text.to_str()?, filename, options.mode);
        }
        Ok(Flow::ready(Code::new(&compile(vm, text.to_str()?, filename, options)?)))
    }

    /// Evaluate an expression in the given globals and locals.
    fn eval(vm: &mut Vm, source: &Value, #[named] globals: Option<&Value>, #[named] locals: Option<&Value>) -> Step {
        if let Some(globals) = globals.filter(|globals| globals.downcast::<Dict>().is_none()) {
            let hint = if is_mapping(vm, globals)? { "real dict; try eval(expr, {}, mapping)" } else { "dict" };
            return Err(type_error!("globals must be a {hint}"));
        }
        if !locals.map_or(Ok(true), |locals| is_mapping(vm, locals))? {
            return Err(type_error!("locals must be a mapping"));
        }
        start(vm, Mode::Eval, source, globals, locals, None)
    }

    /// Run statements in the given globals and locals.
    fn exec(
        vm: &mut Vm,
        source: &Value,
        #[named] globals: Option<&Value>,
        #[named] locals: Option<&Value>,
        #[keyword] closure: Option<&Value>,
    ) -> Step {
        if let Some(globals) = globals.filter(|globals| globals.downcast::<Dict>().is_none()) {
            return Err(type_error!("exec() globals must be a dict, not {}", globals.type_name()));
        }
        if let Some(locals) = locals
            && !is_mapping(vm, locals)?
        {
            return Err(type_error!("locals must be a mapping or None, not {}", locals.type_name()));
        }
        let step = start(vm, Mode::Module, source, globals, locals, closure);
        vm.then(step, Discard)
    }

    /// The dict of the current scope's global variables.
    fn globals(vm: &mut Vm) -> Ref<Dict> {
        vm.globals()
    }

    /// The current scope's local variables: in a function, a snapshot of them.
    fn locals(vm: &mut Vm) -> PyResult<Value> {
        current_locals(vm)
    }
}

fn current_locals(vm: &Vm) -> PyResult<Value> {
    vm.all_frames().next().map_or_else(|| Ok(vm.globals().into()), |frame| frame.locals())
}

fn is_mapping(vm: &mut Vm, value: &Value) -> PyResult<bool> {
    Ok(value.downcast::<Dict>().is_some() || vm.find_attr(value, s!("__getitem__"))?.is_some())
}

fn options(mode: &str, flags: i64, optimize: i64) -> PyResult<Options> {
    if flags & !KNOWN_FLAGS != 0 {
        return Err(value_error!("compile(): unrecognised flags"));
    } else if !(-1..=2).contains(&optimize) {
        return Err(value_error!("compile(): invalid optimize value"));
    }
    let mode = match mode {
        "exec" => Mode::Module,
        "eval" => Mode::Eval,
        "single" => Mode::Single,
        _ => return Err(value_error!("compile() mode must be 'exec', 'eval' or 'single'")),
    };
    Ok(Options {
        // The code may be given locals of its own later.
        namespace: true,
        top_level_await: flags & TOP_LEVEL_AWAIT != 0,
        future_annotations: flags & FUTURE_ANNOTATIONS != 0,
        optimize: optimize.max(0) as u8,
        ..Options::new(mode)
    })
}

fn start(
    vm: &mut Vm,
    mode: Mode,
    source: &Value,
    globals: Option<&Value>,
    locals: Option<&Value>,
    closure: Option<&Value>,
) -> Step {
    let name = if mode == Mode::Eval { "eval" } else { "exec" };
    let locals = locals.or(globals).map_or_else(|| current_locals(vm), |locals| Ok(locals.clone()))?;
    let given = globals.and_then(Value::downcast::<Dict>);
    if let Some(given) = given.filter(|given| given.get_name(s!("__builtins__")).is_none()) {
        let inherited = vm.globals().get_name(s!("__builtins__"));
        given.set_name(s!("__builtins__"), inherited.unwrap_or_else(|| vm.builtins_module().into()))?;
    }
    let globals = given.cloned().unwrap_or_else(|| vm.globals());
    let code = match source.exact::<Code>() {
        Some(code) => code.clone(),
        None => {
            let text = source_text(vm, source, "<string>")?;
            let text = text.ok_or_else(|| type_error!("{name}() arg 1 must be a string, bytes or code object"))?;
            if closure.is_some() {
                return Err(type_error!("closure can only be used when source is a code object"));
            }
            let text = if mode == Mode::Eval { text.to_str()?.trim_start_matches([' ', '\t']) } else { text.to_str()? };
            // A subclass of dict must see its own stores.
            let namespace = locals
                .exact::<Dict>()
                .filter(|_| locals.has_class(&super::dict::DICT))
                .is_none_or(|it| !it.is(&globals));
            Code::new(&compile(vm, text, "<string>", Options { namespace, ..Options::new(mode) })?)
        }
    };
    let closure = checked_closure(&code, closure, mode)?;
    let namespace = (code.bytecode.scope == Scope::Namespace).then_some(locals);
    vm.start_call(Function::new(Code::bind(&code, &globals), closure).as_value(), namespace.as_slice())
}

fn checked_closure(code: &Code, closure: Option<&Value>, mode: Mode) -> PyResult<Option<Ref<Tuple>>> {
    let needed = code.bytecode.free_names.len();
    let fits =
        |cells: &&Ref<Tuple>| cells.len() == needed && cells.iter().all(|it| it.exact::<ClosureCell>().is_some());
    match closure {
        None if needed == 0 => Ok(None),
        _ if needed == 0 => Err(type_error!("cannot use a closure with this code object")),
        _ if mode == Mode::Eval => Err(type_error!("code object passed to eval() may not contain free variables")),
        _ => match closure.and_then(Value::exact::<Tuple>).filter(fits) {
            Some(cells) => Ok(Some(cells.clone())),
            None => Err(type_error!("code object requires a closure of exactly length {needed}")),
        },
    }
}

#[derive(State)]
struct Discard;

resumable!(Discard, "exec.discard");

impl Sequel for Discard {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        outcome.map(|_| Flow::ready(Value::none()))
    }
}

fn start_tree(vm: &mut Vm, text: &str, filename: &str, mode: Mode) -> Step {
    let steps = List::empty();
    for step in with_compiler(vm, text, || tree::steps(text, filename, mode))? {
        vm.charge(1)?;
        steps.push(match step {
            TreeStep::Value(constant) => vm.constant_value(&constant, &[])?,
            TreeStep::List(len) => vec![Value::from(len)].into(),
            TreeStep::Node(class, None) => tuple![class].into(),
            TreeStep::Node(class, Some([a, b, c, d])) => tuple![class, a, b, c, d].into(),
        })?;
    }
    let build = vm.import_attr("_ast", s!("_build"))?;
    vm.start_call(&build, &[steps.into()])
}
