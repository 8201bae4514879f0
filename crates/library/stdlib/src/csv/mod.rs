//! `csv` and `_csv`.

mod dialect;
mod dicts;
mod reader;
mod writer;

use std::cell::{Cell, OnceCell};

use montane_formats::csv::Quoting;
use montane_vm::prelude::*;

module!(
    CSV = ModuleDef::new("csv").doc("Reading and writing CSV.").lazy(&[
        (
            "_csv",
            &[
                "Error",
                "QUOTE_ALL",
                "QUOTE_MINIMAL",
                "QUOTE_NONE",
                "QUOTE_NONNUMERIC",
                "QUOTE_NOTNULL",
                "QUOTE_STRINGS",
                "field_size_limit",
                "get_dialect",
                "list_dialects",
                "reader",
                "register_dialect",
                "unregister_dialect",
                "writer",
            ],
        ),
        ("_library_csv", &["Dialect", "Sniffer", "excel", "excel_tab", "unix_dialect"]),
    ])
);
module!(NATIVE = ModuleDef::new("_csv").doc("CSV parsing and writing.\n"));

class!(ERROR(exc::EXCEPTION): Exception = exc::exception("_csv.Error"));

const DEFAULT_FIELD_LIMIT: i64 = 128 << 10;

#[derive(Default, State)]
struct Settings {
    /// The dialects by name, once the program has looked at them or changed them.
    dialects: OnceCell<Ref<Dict>>,
    field_limit: Cell<Option<i64>>,
}

class!(SETTINGS: Settings = ClassDef::new("@csv").hidden());

fn field_limit(vm: &Vm) -> i64 {
    vm.existing_state::<Settings>().and_then(|settings| settings.field_limit.get()).unwrap_or(DEFAULT_FIELD_LIMIT)
}

/// An error of the format's rules or of the interpreter.
struct Failure(PyErr);

impl From<montane_formats::csv::Error> for Failure {
    #[cold]
    fn from(error: montane_formats::csv::Error) -> Self {
        Self(PyErr::new(&ERROR, error.0))
    }
}

macro_rules! quoting_constants {
    ($($function:ident: $name:literal = $quoting:ident;)*) => {
        #[members(NATIVE)]
        impl QuotingConstants {$(
            #[constant]
            #[name($name)]
            fn $function() -> u8 {
                Quoting::$quoting as u8
            }
        )*}
    };
}

quoting_constants! {
    minimal: "QUOTE_MINIMAL" = Minimal;
    all: "QUOTE_ALL" = All;
    non_numeric: "QUOTE_NONNUMERIC" = NonNumeric;
    none: "QUOTE_NONE" = None;
    strings: "QUOTE_STRINGS" = Strings;
    not_null: "QUOTE_NOTNULL" = NotNull;
}

#[members(NATIVE)]
impl Limit {
    /// Return the most characters that a field may have, and set a new limit if one is given.
    fn field_size_limit(vm: &mut Vm, #[named] new_limit: Given<&Value>) -> PyResult<i64> {
        let old = field_limit(vm);
        if let Some(limit) = new_limit.0 {
            if !limit.has_class(&INT) {
                return Err(type_error!("limit must be an integer"));
            }
            vm.state::<Settings>().field_limit.set(Some(vm.to_i64(limit)?));
        }
        Ok(old)
    }
}

#[members(CSV)]
impl Exports {
    #[constant]
    fn __all__() -> Vec<&'static str> {
        CSV.names().filter(|name| !name.starts_with('_')).collect()
    }
}
