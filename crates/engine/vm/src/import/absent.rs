//! A module that is not found: the error, which says what to do instead, or the stand-in that a package gets.

use montane_bundle::standard::HOSTED;

use super::load::{Search, split_last};
use super::{Linked, import_error};
use crate::interp::FrameView;
use crate::prelude::*;

/// What the sandbox lacks, and the modules that need it.
const LACKS: [(&str, &str); 5] = [
    (
        "network",
        "socket socketserver ssl select selectors urllib.request http.client http.server smtplib ftplib imaplib poplib \
         xmlrpc webbrowser requests httpx aiohttp urllib3 websockets boto3 openai anthropic paramiko selenium playwright",
    ),
    ("processes", "subprocess multiprocessing concurrent.futures.process signal resource pty psutil pip"),
    ("native code", "ctypes mmap fcntl cffi"),
    ("database server", "psycopg psycopg2 pymysql pymongo redis"),
    ("terminal or display", "curses termios tty readline tkinter turtle pygame"),
];

/// Packages that programs often expect, beyond the standard set, and what does their job here.
const SUBSTITUTES: [(&str, &str); 12] = [
    ("scipy sklearn statsmodels torch", "numpy, or math and statistics"),
    ("polars pyarrow", "pandas, or csv and collections"),
    ("plotly bokeh altair", "matplotlib, or SVG that the program writes"),
    ("mpmath", "fractions, decimal and math"),
    ("lxml html5lib", "html.parser or xml.etree.ElementTree"),
    ("toml tomli", "tomllib"),
    ("docx pptx", "zipfile with xml.etree.ElementTree"),
    ("arrow pendulum", "datetime and zoneinfo"),
    ("pydantic attr attrs", "dataclasses"),
    ("rich tqdm colorama", "print and f-strings"),
    ("regex", "re"),
    ("dotenv", "os.environ"),
];

/// Packages import these and seldom use them. They get stand-ins, for the modules beneath these too.
const STOOD_IN: &str = "subprocess socket ssl signal select ctypes mmap urllib.request http.client multiprocessing";

fn lists(names: &str, name: &Str) -> bool {
    names.split(' ').any(|listed| *name == *listed)
}

/// The cargo feature that the module needs, if this build does not have it.
fn lacking_feature(module: &str) -> Option<&'static str> {
    if module == "sqlite3" {
        return Linked::named(module).is_none().then_some("sqlite");
    }
    let hosted = HOSTED.iter().find(|hosted| hosted.package == module)?;
    let is_part = |linked: Linked| linked.import_name().split_once('.').is_some_and(|(top, _)| top == module);
    (!Linked::all().any(is_part)).then_some(hosted.feature)
}

fn without(feature: &str) -> String {
    format!(": this build of montane was made without its feature `{feature}`")
}

/// Refuses a bundled package whose compiled modules are not in this build, before its own code misreads their absence.
pub fn require_feature(module: &str) -> PyResult<()> {
    let Some(feature) = lacking_feature(module).filter(|_| module != "sqlite3") else { return Ok(()) };
    let error = error!(exc::MODULE_NOT_FOUND_ERROR, "No module named '{module}'{}", without(feature));
    Err(error.with_member(exc::NAME, module))
}

fn message(name: &Ref<Str>) -> String {
    let lack = LACKS.iter().find(|(_, modules)| lists(modules, name));
    let advice = match (lack, SUBSTITUTES.iter().find(|(packages, _)| lists(packages, name))) {
        (Some((lacking, _)), _) => format!(": the sandbox has no {lacking}; ask the host for a function"),
        _ if let Some(feature) = lacking_feature(&name.to_str_lossy()) => without(feature),
        (_, substitute) => match (super::packaged::advice(name), substitute) {
            (Some(advice), _) => format!(": {advice}"),
            (_, Some((_, instead))) => format!(": the host has not provided it, and there is no pip; use {instead}"),
            _ => String::new(),
        },
    };
    format!("No module named '{name}'{advice}")
}

#[cold]
pub fn not_found(vm: &mut Vm, search: &Search) -> PyErr {
    let (name, mut message) = (&search.name, message(&search.name));
    let is_package =
        |parent: &Value| parent.downcast::<Module>().is_none_or(|it| it.dict.get_name(s!("__path__")).is_some());
    if !search.parent.as_ref().is_none_or(is_package) {
        message += &format!("; '{}' is not a package", split_last(name).0);
    }
    import_error(vm, &exc::MODULE_NOT_FOUND_ERROR, message, name)
}

/// Whether the import is that of a module that is not part of the interpreter. The library's own modules know how to do
/// without, but for `pkgutil`, through which `mock.patch` finds its target.
fn is_for_a_package(vm: &mut Vm) -> bool {
    let importer = |frame: FrameView<'_>| {
        let name = frame.code().globals().get_name(s!("__name__")).and_then(|name| name.into_ref::<Str>().ok());
        let is_machinery = name.as_ref().is_some_and(|name| name.as_bytes().starts_with(b"importlib"));
        (!is_machinery).then_some(name)
    };
    let Some(name) = vm.all_frames().find_map(importer).flatten().filter(|name| **name != *"__main__") else {
        return false;
    };
    *name == *"pkgutil" || (vm.modules().get_name(&name).is_some() && !super::is_bundled(&name.to_str_lossy()))
}

/// The absent module that this is a stand-in for, or for a part of.
fn stood_in_for(module: &Value) -> Option<Ref<Str>> {
    let module = module.downcast::<Module>().filter(|_| module.class().heap().is_some())?;
    module.dict.get_name(s!("__absent__"))?.exact::<Tuple>()?.first()?.downcast().cloned()
}

/// Gives a package a stand-in for a module that was not found, if there is one.
#[cold]
pub fn stand_in(vm: &mut Vm, search: &Search) -> PyResult<Option<Value>> {
    let own = || lists(STOOD_IN, &search.name).then(|| search.name.clone());
    let Some(root) = search.parent.as_ref().and_then(stood_in_for).or_else(own).filter(|_| is_for_a_package(vm)) else {
        return Ok(None);
    };
    let make = vm.import_attr("_absent", s!("stand_in"))?;
    let module = vm.call(&make, &[(&search.name).into(), (&root).into(), message(&root).into()])?;
    search.clone().publish(vm, module).map(|flow| Some(flow.value()))
}

/// Passes on a module that is loaded, unless it is a stand-in and the import is not a package's.
#[inline]
pub fn admit(vm: &mut Vm, module: Value) -> PyResult<Value> {
    match stood_in_for(&module).filter(|_| !is_for_a_package(vm)) {
        Some(name) => Err(not_found(vm, &Search { name, parent: None })),
        None => Ok(module),
    }
}

/// As [`stand_in`] for a name of `from … import`, with the error that says why if there is none for this importer.
#[cold]
pub fn stand_in_for_member(vm: &mut Vm, search: &Search) -> PyResult<()> {
    match stand_in(vm, search)? {
        None if lists(STOOD_IN, &search.name) => Err(not_found(vm, search)),
        _ => Ok(()),
    }
}
