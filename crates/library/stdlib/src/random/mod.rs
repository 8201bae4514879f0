//! `random`, which gives CPython's sequences.
//!
//! The common uses of the common methods are native. All other calls go to the function of the same name in CPython's
//! own `random.py`, which works on any generator and knows every corner and error.

mod generator;
mod sampling;

use montane_vm::prelude::*;

use generator::{Generator, RANDOM};

module!(
    pub MODULE = ModuleDef::new("random").doc("Pseudo-random numbers, choices and distributions.").lazy(&[(
        "_library_random",
        &["SystemRandom", "__all__", "BPF", "RECIP_BPF", "NV_MAGICCONST", "SG_MAGICCONST", "LOG4", "TWOPI", "main", "_parse_args"]
    )])
);

/// The generator behind the module's functions.
#[derive(Default, State)]
struct Shared(Slot<Option<Ref<Generator>>>);

class!(SHARED: Shared = ClassDef::new("@random.shared").hidden());

fn shared_generator(vm: &mut Vm) -> PyResult<Value> {
    let shared = vm.state::<Shared>();
    let generator = shared.0.get().map_or_else(|| Ref::with_class(&RANDOM, Generator::shared()), Ok)?;
    shared.0.set(Some(generator.clone()));
    Ok(generator.into())
}

/// Calls the library's version of a method.
fn in_library(vm: &mut Vm, name: &Ref<Str>, this: &Value, args: Args<'_>) -> Step {
    let class = vm.import_attr("_library_random", s!("Random"))?;
    let function = vm.get_attr(&class, name)?;
    vm.start_call_bound(&function, this, args)
}

macro_rules! functions {
    (native: $($native:ident)*; library: $($library:ident)*;) => {
        functions!(@bound $($native)* $($library)*);

        #[members(RANDOM)]
        impl LibraryMethods {
            $(
                fn $library(vm: &mut Vm, this: &Value, args: Args<'_>) -> Step {
                    in_library(vm, s!(stringify!($library)), this, args)
                }
            )*
        }
    };
    (@bound $($name:ident)*) => {
        #[members(MODULE)]
        impl Functions {
            #[constant]
            fn _inst(vm: &mut Vm) -> PyResult<Value> {
                shared_generator(vm)
            }

            $(
                #[constant]
                fn $name(vm: &mut Vm) -> PyResult<Value> {
                    let generator = shared_generator(vm)?;
                    vm.get_attr(&generator, s!(stringify!($name)))
                }
            )*
        }
    };
}

functions! {
    native: seed getstate setstate random getrandbits randrange randint choice choices shuffle sample uniform gauss
        normalvariate expovariate;
    library: randbytes triangular lognormvariate vonmisesvariate gammavariate betavariate binomialvariate paretovariate
        weibullvariate;
}
