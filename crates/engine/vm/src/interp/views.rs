//! What each family of operations keeps beside its handler and its destination.
//!
//! Views are packed, so list the widest fields first, which keeps them aligned. The names in brackets are the sources
//! that a view has, which become its last fields.

use montane_bytecode::Instr;

use super::op::{Field, Misses, Operand, Site, View};
use crate::prelude::*;

macro_rules! views {
    ($($(#[$meta:meta])* $view:ident [$($source:ident: $field:ident),*] { $($(#[$doc:meta])* $name:ident: $type:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy)]
        #[repr(C, packed)]
        pub(crate) struct $view {
            $($(#[$doc])* pub $name: $type,)*
            $(pub $source: u16,)*
        }

        impl View for $view {
            #[inline(always)]
            fn source(self, field: Field) -> Option<u16> {
                match field {
                    $(Field::$field => Some(self.$source),)*
                    _ => None,
                }
            }

            fn set_source(&mut self, field: Field, index: u16) {
                match field {
                    $(Field::$field => self.$source = index,)*
                    _ => unreachable!("the view has no source for {index}"),
                }
            }
        }
    )*};
}

views! {
    /// An operation that needs nothing but its sources.
    #[derive(Default)]
    Plain [b: B, c: C] {}

    /// No operation, but a constant of the code, in a place that operations can reach from their own address.
    Constant [] {
        bits: u64,
    }

    /// `is` or `in`, where no jump consumes the result.
    #[derive(Default)]
    Test [b: B, c: C] {
        is_negated: bool,
    }

    /// A jump, perhaps on a test of its sources.
    #[derive(Default)]
    Branch [b: B, c: C] {
        distance: Distance,
        /// The result of the test on which it jumps.
        jumps_when: bool,
        misses: Misses,
    }

    /// `b < c` and its like. One that is fused with the jump after it is a branch too.
    Comparison [b: B, c: C] {
        /// The bits of `c` if it is a constant inline int, or zero. Once it has met builtin objects, their method.
        integer: u64,
        distance: Distance,
        jumps_when: bool,
        operator: CompareOp,
    }

    /// `b + c` and its like.
    Arithmetic [b: B, c: C] {
        /// The bits of `c` if it is a constant inline int, or zero. While `b` is of the class with that tag, they are
        /// the bits of its method instead, which are borrowed from it.
        shortcut: u64,
        class_tag: u64,
        operator: CountedOperator,
    }

    /// `b.name`: reading it, assigning `a` to it, or loading it to be called.
    #[derive(Default)]
    Attribute [b: B] {
        /// Of the one class that the handler was chosen for.
        class_tag: u64,
        site: *const Site,
        /// Where that class has the attribute: an item of a named tuple, a position in a dict, or a field, of which
        /// the low byte is the index and the high byte counts the words from the header.
        place: u16,
        /// The field is in `__slots__`.
        is_member: bool,
    }

    /// The call `b()`, if that is `super()`, with the load of a method that follows it.
    #[derive(Default)]
    Inherited [b: B] {
        /// The index of `__class__` in the closure.
        class_cell: u16,
    }

    /// `b[c]`
    #[derive(Default)]
    Subscript [b: B, c: C] {
        /// Where a dict had the key last.
        position: usize,
    }

    /// A global variable.
    #[derive(Default)]
    Global [] {
        /// Good while the heap's epoch is `epoch`.
        place: *mut Value,
        /// The bits of the callee that the handler was chosen for.
        callee: u64,
        epoch: u32,
        /// The next operation is a call, with no keywords, of what this one loads.
        is_called: bool,
    }

    /// A variable that closures share.
    Shared [] {
        /// Of a register, or in the closure.
        index: u16,
    }

    /// A `def` or a `lambda`.
    Definition [] {
        instr: *const Instr,
    }

    /// A call of `b`, or of the pair of registers from `b` on.
    #[derive(Default)]
    Call [b: B] {
        /// With keywords there is one more than `count`, whose `offset` and `mask` are the address and count of their names.
        operands: *const Operand,
        expected: Expected,
        count: u8,
        form: CallForm,
        /// How often it has chosen a handler.
        choices: u8,
    }

    /// A call of a function that is static.
    Intrinsic [] {
        operands: *const Operand,
        function: u64,
        count: u16,
    }

    /// Something made of a list of operands, or the sequence `b` taken apart into them.
    #[derive(Default)]
    Listed [b: B] {
        operands: *const Operand,
        count: u16,
        /// Which target has the star, if one does.
        starred: u16,
    }

    /// The sequence `b`, taken apart into `a` and `second`.
    #[derive(Default)]
    UnpackPair [b: B] {
        second: u16,
    }

    /// The next item of the iterator `b`, with a jump to the loop's body.
    #[derive(Default)]
    Loop [b: B] {
        /// Of the iterator that the handler was chosen for.
        class_tag: u64,
        distance: Distance,
        /// The body starts with an [`UnpackPair`] of the item.
        unpacks_pair: bool,
        /// The body starts by taking the item apart into so many [`Listed`] targets, or else this is zero.
        unpacks_row: u8,
    }

    /// The `return` of a plain function.
    Return [] {
        registers: u16,
    }

    /// Where a generator stops. One that is left to `execute` has zeros here, which is right but for the position.
    #[derive(Default)]
    Yield [b: B] {
        /// Its own.
        position: u32,
        /// It is a `yield from` or an `await`.
        delegates: bool,
        /// The next instruction clears what is sent.
        is_unused: bool,
    }

    /// The test of a pattern, or of an `except` clause, on `b`. It jumps if that fails.
    #[derive(Default)]
    Pattern [b: B, c: C] {
        distance: Distance,
        /// Of a sequence or a mapping.
        length: u32,
        /// A class pattern has one subpattern, by position, which goes to `a`.
        has_one_part: bool,
    }

    /// The keys of a mapping pattern, in `b`.
    #[derive(Default)]
    Keys [b: B] {
        /// Constant keys and registers, in turn.
        operands: *const Operand,
        distance: Distance,
        count: u16,
    }
}

/// From an operation to the one that it jumps to, in bytes.
pub(crate) type Distance = i32;

/// A view with a jump.
pub(crate) trait Jumps: View {
    fn distance(self) -> Distance;
}

/// A view with a list of operands, which lives as long as the operation.
pub(crate) trait Lists: View {
    fn operands(self) -> (*const Operand, usize);
}

macro_rules! traits {
    (Jumps: $($jumps:ty),*; Lists: $($lists:ty),*) => {
        $(impl Jumps for $jumps {
            #[inline(always)]
            fn distance(self) -> Distance {
                self.distance
            }
        })*
        $(impl Lists for $lists {
            #[inline(always)]
            fn operands(self) -> (*const Operand, usize) {
                (self.operands, self.count.into())
            }
        })*
    };
}

traits!(Jumps: Branch, Comparison, Loop, Pattern, Keys; Lists: Call, Intrinsic, Listed, Keys);

/// A view that starts with a copy of a constant `c`, for the mode `INTEGER`.
pub(crate) trait OnNumbers: View {
    fn integer(self) -> u64;
}

impl OnNumbers for Comparison {
    #[inline(always)]
    fn integer(self) -> u64 {
        self.integer
    }
}

impl OnNumbers for Arithmetic {
    #[inline(always)]
    fn integer(self) -> u64 {
        self.shortcut
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum CallForm {
    #[default]
    Ordinary,
    /// The next instruction clears the result.
    Unused,
    /// The next instruction iterates the result.
    Iterated,
    WithKeywords,
}

/// The callee that the handler of a call was chosen for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Expected(u64);

impl Expected {
    pub const MAX_PARAMETERS: usize = 24;

    #[inline(always)]
    pub fn object(callee: &Value) -> Self {
        Self(callee.bits())
    }

    /// Any function with this body. `defaulted` has a bit for each parameter that the call leaves to its default.
    pub fn body(id: u64, defaulted: u64) -> Option<Self> {
        Some(Self(id.checked_mul(1 << Self::MAX_PARAMETERS)? | defaulted))
    }

    #[inline(always)]
    pub fn body_id(self) -> u64 {
        self.0 >> Self::MAX_PARAMETERS
    }

    #[inline(always)]
    pub fn defaulted(self) -> u64 {
        self.0 % (1 << Self::MAX_PARAMETERS)
    }
}

/// From the lowest bit up: an operator in four, whether it is in place, and a count of the classes whose method its
/// operation has remembered.
#[derive(Clone, Copy)]
pub(crate) struct CountedOperator(u8);

impl CountedOperator {
    /// By their discriminants.
    pub const ALL: [BinaryOp; 13] = {
        use BinaryOp::*;
        let (all, mut by_discriminant, mut at) =
            ([Add, Sub, Mul, TrueDiv, FloorDiv, Mod, Pow, LShift, RShift, And, Or, Xor, MatMul], [Add; 13], 0);
        while at < all.len() {
            by_discriminant[all[at] as usize] = all[at];
            at += 1;
        }
        by_discriminant
    };

    pub fn new(operator: BinaryOp, is_in_place: bool) -> Self {
        Self(operator as u8 | u8::from(is_in_place) << 4)
    }

    #[inline(always)]
    pub fn is_in_place(self) -> bool {
        self.0 >> 4 & 1 == 1
    }

    #[inline(always)]
    pub fn get(self) -> BinaryOp {
        Self::ALL[usize::from(self.0 % 16)]
    }

    /// `None` if there have been too many.
    pub fn with_another_class(self) -> Option<Self> {
        self.0.checked_add(1 << 5).map(Self)
    }
}
