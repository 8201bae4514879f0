//! `json`, and `_json`, on which the library's `JSONEncoder` and `JSONDecoder` run.

mod decode;
mod encode;
mod write;

use montane_vm::prelude::*;

use self::decode::Hooks;
use self::encode::{Destination, Options};

module!(
    JSON = ModuleDef::new("json").doc("Encoding and decoding JSON.").package().lazy(&[
        ("json.decoder", &["JSONDecodeError", "JSONDecoder"]),
        ("json.encoder", &["JSONEncoder"]),
        ("_library_json", &["detect_encoding"]),
    ])
);
module!(ACCELERATOR = ModuleDef::new("_json").doc("json speedups\n"));

/// Both directions keep their own stack, so only a runaway gets this deep.
const MAX_DEPTH: usize = 20_000;

/// Leaves a call to the library's function of that name: one with a custom class, or with wrong arguments.
#[cold]
fn start_general(vm: &mut Vm, name: &Ref<Str>, args: Args<'_>) -> Step {
    let function = vm.import_attr("_library_json", name)?;
    vm.start_call_with(&function, args)
}

/// The document as text, unless it needs its encoding detected or is an error.
fn document(value: &Value) -> PyResult<Option<Ref<Str>>> {
    let text = match value.exact::<Bytes>() {
        Some(bytes) if !bytes.iter().take(2).any(|&byte| byte == 0) && std::str::from_utf8(bytes).is_ok() => {
            Some(new_str(bytes)?)
        }
        _ => value.downcast::<Str>().cloned(),
    };
    Ok(text.filter(|text| !text.as_bytes().starts_with("\u{feff}".as_bytes())))
}

#[derive(State)]
struct Read {
    hooks: Hooks,
    /// Of the call of `load`.
    args: OwnedArgs,
}

resumable!(Read, "json.load");

impl Sequel for Read {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let contents = outcome?.value();
        match (document(&contents)?, self.args.args().split_first()) {
            (Some(text), _) => decode::start_document(vm, text, self.hooks),
            (None, rest) => rest
                .map(|(_, rest)| rest)
                .unwrap_or_default()
                .with_first(&contents, |args| start_general(vm, s!("loads"), args)),
        }
    }
}

#[members(JSON)]
impl Functions {
    /// Return the value of a JSON document.
    fn loads(vm: &mut Vm, args: Args<'_>) -> Step {
        if let [source] = args.positional()
            && let Some(hooks) = Hooks::from_keywords(vm, args.keywords())?
            && let Some(text) = document(source)?
        {
            return decode::start_document(vm, text, hooks);
        }
        start_general(vm, s!("loads"), args)
    }

    /// Return the value of the JSON document in a file.
    fn load(vm: &mut Vm, args: Args<'_>) -> Step {
        if let [file] = args.positional()
            && let Some(hooks) = Hooks::from_keywords(vm, args.keywords())?
        {
            let read = Read { hooks, args: OwnedArgs::new(args)? };
            let step = vm.start_call_method(file, s!("read"), &[]);
            return vm.then(step, read);
        }
        start_general(vm, s!("load"), args)
    }

    /// Return a value as JSON text.
    fn dumps(vm: &mut Vm, args: Args<'_>) -> Step {
        if let [value] = args.positional()
            && let Some(options) = Options::from_keywords(vm, args.keywords())?
        {
            return encode::start(vm, value, options, Destination::Text);
        }
        start_general(vm, s!("dumps"), args)
    }

    /// Write a value to a file as JSON text.
    fn dump(vm: &mut Vm, args: Args<'_>) -> Step {
        if let [value, file] = args.positional()
            && let Some(options) = Options::from_keywords(vm, args.keywords())?
        {
            return encode::start(vm, value, options, Destination::File(file.clone()));
        }
        start_general(vm, s!("dump"), args)
    }

    /// In CPython, importing the package imports its submodules too.
    fn __getattr__(vm: &mut Vm, name: &str) -> PyResult<Value> {
        match name {
            "decoder" | "encoder" | "scanner" => vm.import_module(&format!("json.{name}")),
            _ => Err(attribute_error!("module 'json' has no attribute '{name}'")),
        }
    }

    #[constant]
    fn __all__() -> Vec<&'static str> {
        vec!["dump", "dumps", "load", "loads", "JSONDecoder", "JSONDecodeError", "JSONEncoder"]
    }
}

fn first_argument(value: &Value) -> PyResult<&Ref<Str>> {
    value.downcast().ok_or_else(|| type_error!("first argument must be a string, not {}", value.type_name()))
}
