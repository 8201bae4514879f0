//! `_host_os`: how the embedded Python of `io`, `os` and `pathlib` reaches the host.

use std::cell::Cell;

use montane_types::{Errno, Image, OsFunction, collapse_path};
use montane_vm::prelude::*;

use super::errno::describe;

module!(pub(super) HOST_OS = ModuleDef::new("_host_os").lazy(&[("os", &["fspath"])]));

#[derive(State)]
pub(super) struct Files {
    /// Weak references to the open files, which an unlink or a rename may concern.
    open: Ref<Dict>,
    /// How many calls may have added or removed a name.
    changes: Cell<u64>,
    pub umask: Cell<i32>,
}

class!(FILES: Files = ClassDef::new("_host_os.Files").hidden());

impl Default for Files {
    fn default() -> Self {
        Self { open: Dict::empty(), changes: Cell::new(0), umask: Cell::new(0o022) }
    }
}

pub(crate) fn fspath(vm: &mut Vm, path: &Value) -> PyResult<Value> {
    let is_path = |value: &Value| value.downcast::<Str>().is_some() || value.downcast::<Bytes>().is_some();
    if is_path(path) {
        return Ok(path.clone());
    }
    if path.class().lookup(s!("__fspath__")).is_none_or(|method| method.is_none()) {
        return Err(type_error!("expected str, bytes or os.PathLike object, not {}", path.type_name()));
    }
    let result = vm.call_special(path, s!("__fspath__"), &[])?.unwrap_or_default();
    if is_path(&result) {
        Ok(result)
    } else {
        Err(type_error!(
            "expected {}.__fspath__() to return str or bytes, not {}",
            path.type_name(),
            result.type_name()
        ))
    }
}

/// The text of a result of [`fspath`].
fn decoded(vm: &mut Vm, name: &Value) -> PyResult<Ref<Str>> {
    if let Some(text) = name.downcast::<Str>() {
        return Ok(text.clone());
    }
    let text = vm.call_method(name, s!("decode"), &["utf-8".into(), "surrogateescape".into()])?;
    vm.str(&text)
}

pub(super) fn cwd(vm: &mut Vm) -> Ref<Str> {
    vm.feed_state().cwd.clone()
}

/// `path` joined to the working directory, with its dots still in it.
pub(super) fn from_cwd(vm: &mut Vm, path: &Ref<Str>) -> PyResult<Ref<Str>> {
    if path.as_bytes().starts_with(b"/") && path.as_value().exact::<Str>().is_some() {
        return Ok(path.clone());
    }
    vm.charge_bytes(path.byte_len())?;
    let base = if path.as_bytes().starts_with(b"/") { Str::empty() } else { cwd(vm) };
    let slash = if base.is_empty() || base.as_bytes().ends_with(b"/") { &Str::empty() } else { s!("/") };
    Str::concat([&*base, slash, path].into_iter(), 0)
}

/// Whether the code that the program can see running is a bundled module's.
pub(super) fn called_by_library(vm: &Vm) -> bool {
    vm.frames().next().is_some_and(|frame| frame.code().source.text.is_empty())
}

/// Whether that code is in a package. Packages probe for files that they can do without.
fn called_by_package(vm: &Vm) -> bool {
    let package = vm.frames().next().and_then(|frame| frame.code().globals().get_name(s!("__package__")));
    package.as_ref().and_then(Value::downcast::<Str>).is_some_and(|name| !name.is_empty())
}

/// An exception object as an error.
pub(crate) fn as_error(exception: Value) -> PyErr {
    exception
        .into_ref::<Exception>()
        .map_or_else(|_| type_error!("exceptions must derive from BaseException"), PyErr::from)
}

/// The `OSError` of a number, about up to two files.
fn os_error(vm: &mut Vm, errno: Errno, names: &[Value]) -> PyErr {
    let mut args = vec![errno.0.into(), describe(errno.0).into()];
    args.extend(names.first().cloned());
    args.extend(names.get(1).into_iter().flat_map(|second| [Value::none(), second.clone()]));
    vm.call(exc::OS_ERROR.as_value(), &args).map_or_else(|error| error, as_error)
}

fn is_predicate(function: OsFunction) -> bool {
    matches!(function, OsFunction::Exists | OsFunction::IsFile | OsFunction::IsDir | OsFunction::IsSymlink)
}

/// What a call that nobody answers comes to.
#[derive(Clone, Copy, PartialEq, State)]
pub(crate) enum Declined {
    Fails,
    GivesEllipsis,
}

/// Follows an OS call, and puts the paths as the program spelled them into its error.
#[derive(State)]
struct Asked {
    #[state(serde)]
    function: OsFunction,
    names: Vec<Value>,
    declined: Declined,
}

resumable!(Asked, "os.asked");

impl Sequel for Asked {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        match outcome {
            Ok(flow) if !flow.is_exhausted() => Ok(flow),
            Ok(_) if self.declined == Declined::GivesEllipsis => Ok(Flow::ready(Value::ellipsis())),
            Ok(_) if is_predicate(self.function) && (called_by_library(vm) || called_by_package(vm)) => {
                Ok(Flow::ready(false))
            }
            Ok(_) if self.names.is_empty() => {
                Err(runtime_error!("'{}' is not supported in this environment", self.function.name()))
            }
            Ok(_) => Err(os_error(vm, Errno::EACCES, &self.names)),
            Err(error) => {
                let exception = error.exception().as_value();
                if error.is(&exc::OS_ERROR) && !vm.is_aborting() && !vm.get_attr(exception, s!("filename"))?.is_none() {
                    for (attribute, name) in [s!("filename"), s!("filename2")].into_iter().zip(self.names) {
                        vm.set_attr(exception, attribute, name)?;
                    }
                }
                Err(error)
            }
        }
    }
}

/// Makes an OS call. Its leading arguments are paths of any kind, relative or not.
pub(crate) fn ask(vm: &mut Vm, function: OsFunction, args: Args<'_>, declined: Declined) -> Step {
    let mut values = args.values().to_vec();
    let paths = function.path_count().min(args.positional().len());
    let names = values[..paths].iter().map(|path| fspath(vm, path)).collect::<PyResult<Vec<_>>>()?;
    for (value, name) in values.iter_mut().zip(&names) {
        let text = decoded(vm, name)?;
        vm.charge_bytes(text.byte_len())?;
        if text.is_empty() || text.as_bytes().contains(&0) {
            return match is_predicate(function) {
                true => Ok(Flow::ready(false)),
                false if text.is_empty() => Err(os_error(vm, Errno::ENOENT, &names)),
                false => Err(value_error!("embedded null byte")),
            };
        }
        *value = from_cwd(vm, &text)?.into();
    }
    if changes_names(function, &values) {
        let changes = &vm.state::<Files>().changes;
        changes.set(changes.get().wrapping_add(1));
    }
    let step = vm.start_os_call(function, Args::with_keywords(&values, args.keyword_names()));
    vm.then(step, Asked { function, names, declined })
}

fn changes_names(function: OsFunction, args: &[Value]) -> bool {
    use OsFunction::*;
    let reads = || args.get(1).and_then(Value::downcast::<Str>).is_some_and(|mode| mode.as_bytes().starts_with(b"r"));
    matches!(function, CreateExclusive | WriteText | WriteBytes | Mkdir | Unlink | Rmdir | Rename)
        || function == Open && !reads()
}

fn ask_by_name(vm: &mut Vm, args: Args<'_>, declined: Declined) -> Step {
    let call = args.split_first().and_then(|(name, args)| {
        let function = OsFunction::from_name(name.downcast::<Str>()?.as_str()?)?;
        (function.path_count() > 0 || matches!(function, OsFunction::Getenv | OsFunction::Environ))
            .then_some((function, args))
    });
    let (function, args) = call.ok_or_else(|| type_error!("the first argument must name an OS call"))?;
    ask(vm, function, args, declined)
}

#[derive(State)]
#[state(name = "os.Shown")]
struct Shown;

resumable!(Shown, "os.shown");

impl Sequel for Shown {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        Ok(Flow::ready(!outcome?.is_exhausted()))
    }
}

#[members(HOST_OS)]
impl Primitives {
    /// `ask(name, *args, **kwargs)`: the reply to an OS call.
    fn ask(vm: &mut Vm, args: Args<'_>) -> Step {
        ask_by_name(vm, args, Declined::Fails)
    }

    /// As `ask`, but `...` if nobody answers.
    fn offer(vm: &mut Vm, args: Args<'_>) -> Step {
        ask_by_name(vm, args, Declined::GivesEllipsis)
    }

    /// The path as a handler would get it.
    fn absolute(vm: &mut Vm, path: &Value) -> PyResult<Ref<Str>> {
        let name = fspath(vm, path)?;
        let text = decoded(vm, &name)?;
        Ok(Str::from_text(&collapse_path(from_cwd(vm, &text)?.as_bytes())))
    }

    /// Gives a PNG or JPEG file to the host, and says whether the host shows images.
    fn show_image(vm: &mut Vm, data: &Ref<Bytes>, media_type: &str) -> Step {
        if Image::media_type_of(data) != Some(media_type) {
            return Err(value_error!("only a PNG or JPEG file can be shown, under its own media type"));
        }
        let step = vm.start_os_call(OsFunction::ShowImage, Args::new(&[data.into(), media_type.into()]));
        vm.then(step, Shown)
    }

    fn takes_images(vm: &mut Vm) -> Step {
        let step = vm.start_os_call(OsFunction::ShowImage, Args::new(&[]));
        vm.then(step, Shown)
    }

    fn set_cwd(vm: &mut Vm, path: &Value) -> PyResult<()> {
        vm.feed_state().cwd = Self::absolute(vm, path)?;
        Ok(())
    }

    fn os_error(vm: &mut Vm, errno: i32, #[rest] names: &[Value]) -> PyErr {
        os_error(vm, Errno(errno), names)
    }

    /// The permissions that a new file or directory gets if it asks for these.
    fn masked(vm: &mut Vm, permissions: i32) -> i32 {
        permissions & 0o777 & !vm.state::<Files>().umask.get()
    }

    fn open_files(vm: &mut Vm) -> Ref<Dict> {
        vm.state::<Files>().open.clone()
    }

    /// The mounts beneath a directory of the workspace, by relative path.
    fn mounts_below(vm: &mut Vm, directory: &Value) -> PyResult<Vec<Ref<Str>>> {
        Self::absolute(vm, directory).map(|directory| vm.mounts_below(&directory))
    }

    fn change_count(vm: &mut Vm) -> u64 {
        vm.state::<Files>().changes.get()
    }

    fn feed_number(vm: &mut Vm) -> u64 {
        vm.feed_state().count
    }

    fn called_by_library(vm: &mut Vm) -> bool {
        called_by_library(vm)
    }

    /// The seed that `random_start` gives, or `None`.
    fn random_seed(vm: &mut Vm) -> PyResult<Value> {
        match vm.config().os_policy.random_start.clone() {
            montane_types::RandomStart::Seed(seed) => boundary::unpack(vm, &seed),
            _ => Ok(Value::none()),
        }
    }
}
