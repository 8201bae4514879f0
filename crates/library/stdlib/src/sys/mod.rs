//! `sys`

mod hooks;
mod settings;
mod streams;

use montane_vm::prelude::*;

const IN_PYTHON: &[&str] = &[
    "addaudithook",
    "breakpointhook",
    "__breakpointhook__",
    "builtin_module_names",
    "displayhook",
    "__displayhook__",
    "flags",
    "float_info",
    "getsizeof",
    "hash_info",
    "implementation",
    "int_info",
    "setprofile",
    "settrace",
    "stdlib_module_names",
    "version_info",
];

module!(
    /// The module `sys`.
    SYS = ModuleDef::new("sys").lazy(&[("_sys", IN_PYTHON), ("_import_system", &["meta_path", "path_hooks", "path_importer_cache"])])
);

fn system_exit(vm: &mut Vm, status: Option<&Value>) -> PyResult<()> {
    Err(vm.instantiate_error(&exc::SYSTEM_EXIT, status.map(std::slice::from_ref).unwrap_or_default()))
}

#[members(BUILTINS)]
impl Exit {
    /// End the program, by raising SystemExit.
    #[alias("quit")]
    fn exit(vm: &mut Vm, #[named] code: Option<Value>) -> PyResult<()> {
        system_exit(vm, Some(&code.unwrap_or_default()))
    }
}

macro_rules! constants {
    ($($name:ident: $type:ty = $value:expr;)*) => {
        #[members(SYS)]
        impl Constants {
            $(#[constant] fn $name() -> $type { $value })*
        }
    };
}

constants! {
    api_version: i64 = 1013;
    base_prefix: &'static str = "";
    base_exec_prefix: &'static str = "";
    byteorder: &'static str = "little";
    dont_write_bytecode: bool = true;
    exec_prefix: &'static str = "";
    executable: &'static str = "";
    float_repr_style: &'static str = "short";
    hexversion: i64 = 0x030E_00F0;
    maxsize: i64 = i64::MAX;
    maxunicode: i64 = 0x10_FFFF;
    platform: &'static str = "montane";
    prefix: &'static str = "";
    version: &'static str = concat!("3.14.0 (main) [montane ", env!("CARGO_PKG_VERSION"), "]");
    pycache_prefix: () = ();
    abiflags: &'static str = "";
    warnoptions: Ref<List> = List::empty();
    _xoptions: Ref<Dict> = Dict::empty();
}

#[members(SYS)]
impl Sys {
    #[constant]
    fn modules(vm: &mut Vm) -> Ref<Dict> {
        vm.modules()
    }

    #[constant]
    fn argv(vm: &mut Vm) -> Vec<Value> {
        vec![vm.config().script_name.as_str().into()]
    }

    /// The directories in which modules are looked for. The empty one is the working directory.
    #[constant]
    fn path(vm: &mut Vm) -> Vec<&'static str> {
        std::iter::once("").chain(vm.packages_directory()).collect()
    }

    /// End the program, by raising SystemExit(status).
    fn exit(vm: &mut Vm, status: Option<&Value>) -> PyResult<()> {
        system_exit(vm, status)
    }

    /// The exception that is being handled, or None.
    fn exception(vm: &mut Vm) -> Value {
        vm.handled_exception().into()
    }

    /// The type, value and traceback of the exception that is being handled.
    fn exc_info(vm: &mut Vm) -> Ref<Tuple> {
        match vm.handled_exception() {
            Some(exception) => tuple![exception.as_value().class(), &exception, exception.traceback.get()],
            None => tuple![(), (), ()],
        }
    }

    /// The one shared string that equals this one.
    fn intern(vm: &mut Vm, string: &Ref<Str>) -> PyResult<Ref<Str>> {
        if !string.as_value().has_class(&STR) {
            return Err(type_error!("can't intern subclass of string"));
        }
        Ok(vm.intern(string.clone()))
    }

    /// How many references the object has. One that is never freed has a very large count.
    fn getrefcount(object: &Value) -> u32 {
        object.reference_count().unwrap_or(3 << 30)
    }

    fn getrecursionlimit(vm: &mut Vm) -> u32 {
        vm.recursion_limit()
    }

    /// Set the deepest that calls may nest. A cap that the host has set still holds.
    fn setrecursionlimit(vm: &mut Vm, limit: i32) -> PyResult<()> {
        let limit = u32::try_from(limit).ok().filter(|&limit| limit > 0);
        let limit = limit.ok_or_else(|| value_error!("recursion limit must be greater or equal than 1"))?;
        let depth = vm.all_frames().next().map_or(0, |frame| frame.depth + 1);
        if limit as usize <= depth {
            let problem = "the limit is too low";
            return Err(error!(
                exc::RECURSION_ERROR,
                "cannot set the recursion limit to {limit} at the recursion depth {depth}: {problem}"
            ));
        }
        vm.set_recursion_limit(limit);
        Ok(())
    }

    #[alias("getfilesystemencoding")]
    fn getdefaultencoding() -> &'static str {
        "utf-8"
    }

    fn getfilesystemencodeerrors() -> &'static str {
        "surrogateescape"
    }

    fn is_finalizing() -> bool {
        false
    }

    /// None: the sandbox does not trace or profile.
    #[alias("getprofile")]
    fn gettrace() {}

    /// There can be no audit hooks, so nobody hears the event.
    fn audit(_event: &str, #[rest] _args: &[Value]) {}
}

#[members(SYS)]
impl SysFrames {
    /// Return a frame object from the call stack.
    fn _getframe(vm: &mut Vm, #[default(0)] depth: i32) -> PyResult<Value> {
        objects::frame_at_depth(vm, depth.try_into().unwrap_or(0))
    }

    /// Return the name of the module for a calling frame.
    fn _getframemodulename(
        vm: &mut Vm,
        #[named]
        #[default(0)]
        depth: i32,
    ) -> Option<Value> {
        vm.frames().nth(depth.try_into().unwrap_or(0))?.code().globals().get_name(s!("__name__"))
    }
}
