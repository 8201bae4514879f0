//! How a ufunc is declared.

use std::collections::HashMap;
use std::sync::atomic::AtomicU8;
use std::sync::{LazyLock, OnceLock};

use montane_arrays::loops::Kernel;
use montane_arrays::loops::table::Lookup;
use smallvec::SmallVec;

use super::general::Signature;
use super::{Faults, Plan, Request};
use crate::prelude::*;

/// Does all the work of one call. The inputs have the loop's dtypes and are broadcast, but have any strides; their
/// core dimensions come last. The outputs are new zeros in C order.
pub type WholeLoop = fn(&mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults>;

/// Gives the result for one object of each input: a tuple, if there are several outputs.
pub type ObjectLoop = fn(&mut Vm, &[Value]) -> PyResult<Value>;

/// Chooses the dtypes and the loop, or gives `None` to have them chosen in the usual way.
pub type Resolver = fn(&mut Vm, &Request<'_>) -> PyResult<Option<Plan>>;

/// Fills in or checks the sizes of the core dimensions, which are in the order that the signature first names them.
pub type Sizer = fn(&mut [Option<usize>]) -> PyResult<()>;

#[derive(Clone, Copy)]
pub enum Body {
    Blocks(Kernel),
    /// A kernel for each of two outputs.
    Pair(Kernel, Kernel),
    Objects(ObjectLoop),
    /// Calls the first operand's method that is named like the ufunc.
    Method,
    /// Calls the function that `frompyfunc` was given.
    Function,
    Whole(WholeLoop),
}

#[derive(Clone, Copy)]
enum Source {
    Kernels(Lookup),
    Pairs(Lookup, Lookup),
    Fixed(Body),
}

/// One loop for each of `codes`, whose types are `pattern` with that code for `T`.
#[derive(Clone, Copy)]
pub struct Loops {
    codes: &'static str,
    pattern: &'static str,
    source: Source,
}

impl Loops {
    pub const fn whole(codes: &'static str, pattern: &'static str, body: WholeLoop) -> Self {
        Self { codes, pattern, source: Source::Fixed(Body::Whole(body)) }
    }

    pub const fn kernels(codes: &'static str, pattern: &'static str, lookup: Lookup) -> Self {
        Self { codes, pattern, source: Source::Kernels(lookup) }
    }

    pub const fn pairs(codes: &'static str, pattern: &'static str, first: Lookup, second: Lookup) -> Self {
        Self { codes, pattern, source: Source::Pairs(first, second) }
    }

    pub const fn objects(pattern: &'static str, body: ObjectLoop) -> Self {
        Self { codes: "O", pattern, source: Source::Fixed(Body::Objects(body)) }
    }

    pub const fn method(pattern: &'static str) -> Self {
        Self { codes: "O", pattern, source: Source::Fixed(Body::Method) }
    }

    fn with_code(&self, code: u8) -> Option<Loop> {
        let letters = self.pattern.bytes().filter(|letter| !b"->".contains(letter));
        let codes: Vec<u8> = letters.map(|letter| if letter == b'T' { code } else { letter }).collect();
        let body = match self.source {
            Source::Kernels(lookup) => Body::Blocks(lookup(&codes)?),
            Source::Pairs(first, second) => Body::Pair(first(&codes)?, second(&codes)?),
            Source::Fixed(body) => body,
        };
        Some(Loop { kinds: codes.into_iter().map(Kind::from_code).collect::<Option<_>>()?, body })
    }
}

pub(super) struct Loop {
    /// Of the inputs, and then of the outputs.
    pub kinds: SmallVec<[Kind; 8]>,
    pub body: Body,
}

/// What a reduction starts from.
#[derive(Clone, Copy, PartialEq)]
pub enum Identity {
    /// Its first item, and the order of the items matters.
    None,
    /// Its first item, but the items may come in any order.
    Reorderable,
    Integer(i64),
    Truth(bool),
    Float(f64),
}

/// Where the choice of a loop differs from taking the first to which every input can safely be cast.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Promotion {
    Search,
    /// The inputs' common type must have a loop of its own.
    Uniform,
    /// A Python `int` may lie outside the range of the other operand.
    Comparison,
    /// All but objects become truth values.
    Logical,
    /// Integers become doubles.
    Division,
    /// The second input takes no part in promotion.
    Scaling,
}

/// What is worked out from a definition on first use.
pub(super) struct Table {
    pub loops: Vec<Loop>,
    pub signature: Option<Signature>,
    /// For each pair of input types that has been met, the index of its loop.
    pub choices: Box<[AtomicU8]>,
}

pub struct Definition {
    pub name: &'static str,
    pub nin: usize,
    pub nout: usize,
    pub(super) identity: Identity,
    pub(super) signature: Option<&'static str>,
    pub(super) promotion: Promotion,
    pub(super) resolver: Option<Resolver>,
    pub(super) sizer: Option<Sizer>,
    loops: &'static [Loops],
    table: OnceLock<Table>,
}

impl Definition {
    pub const fn new(nin: usize, nout: usize) -> Self {
        Self {
            name: "",
            nin,
            nout,
            identity: Identity::None,
            signature: None,
            promotion: Promotion::Search,
            resolver: None,
            sizer: None,
            loops: &[],
            table: OnceLock::new(),
        }
    }

    /// In the order in which they are tried.
    pub const fn loops(mut self, loops: &'static [Loops]) -> Self {
        self.loops = loops;
        self
    }

    pub const fn identity(mut self, identity: Identity) -> Self {
        self.identity = identity;
        self
    }

    /// Makes it a generalised ufunc.
    pub const fn signature(mut self, signature: &'static str) -> Self {
        self.signature = Some(signature);
        self
    }

    pub const fn sizes(mut self, sizer: Sizer) -> Self {
        self.sizer = Some(sizer);
        self
    }

    pub const fn resolver(mut self, resolver: Resolver) -> Self {
        self.resolver = Some(resolver);
        self
    }

    pub(super) const fn promotion(mut self, promotion: Promotion) -> Self {
        self.promotion = promotion;
        self
    }

    #[doc(hidden)]
    pub const fn with_name(mut self, name: &'static str) -> Self {
        self.name = name;
        self
    }

    /// Dumps know a ufunc by its name, so no two have the same.
    pub fn named(name: &str) -> Option<&'static Self> {
        static ALL: LazyLock<HashMap<&str, &Definition>> =
            LazyLock::new(|| inventory::iter::<Registration>().map(|known| (known.0.name, known.0)).collect());
        ALL.get(name).copied()
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    #[inline]
    pub(super) fn table(&self) -> &Table {
        self.table.get_or_init(|| {
            let each = self.loops.iter().flat_map(|loops| loops.codes.bytes().map(|code| loops.with_code(code)));
            Table {
                loops: each.map(|found| found.expect("each declared loop has a kernel")).collect(),
                signature: self.signature.map(Signature::parse),
                choices: super::resolve::no_choices(),
            }
        })
    }
}

#[doc(hidden)]
pub struct Registration(pub &'static Definition);

inventory::collect!(Registration);

/// Declares ufuncs, each as a static and as an attribute of a module.
///
/// `ufuncs!(MODULE, Block; DET det = Definition::new(1, 1).signature("(m,m)->()").loops(&[…]);)`
#[macro_export]
macro_rules! ufuncs {
    ($module:ident, $block:ident; $($static:ident $name:ident = $definition:expr;)+) => {
        $(
            pub static $static: $crate::ufunc::Definition = $definition.with_name(stringify!($name));
            $crate::ufunc::submit!($crate::ufunc::Registration(&$static));
        )+

        #[members($module)]
        impl $block {$(
            #[constant]
            fn $name(vm: &mut Vm) -> PyResult<Value> {
                $static.object(vm)
            }
        )+}
    };
}
