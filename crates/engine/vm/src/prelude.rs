//! Everything that a native module is written with. `docs/extending.md` is the guide.
//!
//! `use montane_vm::prelude::*` brings in what most modules need. The modules below hold what only some do.
//!
//! # Values stay in their session
//!
//! A value lies in the memory of one session, and is made and used while that session runs. Making one at any other time
//! panics. Keep values in payloads or in [`Vm::state`]. The compiler refuses them in statics and on other threads:
//!
//! ```compile_fail,E0277
//! # use montane_vm::prelude::*;
//! static KEPT: std::sync::Mutex<Option<Value>> = std::sync::Mutex::new(None);
//! ```
//!
//! ```compile_fail,E0277
//! # use montane_vm::prelude::*;
//! fn send(bytes: HeapVec<u8>) {
//!     std::thread::spawn(move || drop(bytes));
//! }
//! ```
//!
//! It cannot refuse a thread-local. A value that is kept in one keeps its memory when the session ends, and can be read
//! and dropped on that thread. It must not be given to another session, or touched while its own runs on another thread.
//!
//! # What a payload may do
//!
//! The objects of a cycle are destroyed in any order, so a type that holds values cannot implement `Drop`. Put what needs
//! it in a field that holds none.
//!
//! ```compile_fail,E0080
//! # use montane_vm::prelude::*;
//! #[derive(State)]
//! struct Peeker(Ref<List>);
//!
//! class!(PEEKER: Peeker = ClassDef::new("peeker"));
//!
//! impl Drop for Peeker {
//!     fn drop(&mut self) {
//!         println!("{}", self.0.len());
//!     }
//! }
//! # fn main() {}
//! ```
//!
//! Code runs only after the verifier has seen it:
//!
//! ```compile_fail,E0308
//! # use montane_vm::prelude::*;
//! fn unchecked(unit: &montane_bytecode::Unit) -> Ref<Code> {
//!     Code::new(unit)
//! }
//! ```

pub use montane_bytecode::{BinaryOp, CompareOp, UnaryOp};
pub use montane_macros::{State, members};

pub use crate::builtins::bytearray::{BYTEARRAY, ByteArray};
pub use crate::builtins::bytes::{BYTES, Buffer, Bytes, Writable};
pub use crate::builtins::class::TYPE;
pub use crate::builtins::complex::{COMPLEX, Complex};
pub use crate::builtins::dict::{DICT, Dict, Table};
pub use crate::builtins::exception::os::os_error;
pub use crate::builtins::exception::{Exception, hierarchy as exc};
pub use crate::builtins::float::{FLOAT, Float};
pub use crate::builtins::function::Function;
pub use crate::builtins::int::{BOOL, INT, Int};
pub use crate::builtins::list::{LIST, List};
pub use crate::builtins::memoryview::{MEMORYVIEW, MemoryView, Scalar, Strided};
pub use crate::builtins::module::{Module, ModuleDef};
pub use crate::builtins::object::{OBJECT, Object};
pub use crate::builtins::range::{RANGE, Range};
pub use crate::builtins::set::{FROZEN_SET, SET, Set};
pub use crate::builtins::slice::{Bounds, SLICE, Slice};
pub use crate::builtins::str::{STR, Str};
pub use crate::builtins::tuple::{TUPLE, Tuple};
pub use crate::builtins::{BUILTINS, INTRINSICS};
pub use crate::errors::shorthands::*;
pub use crate::errors::{PyErr, PyResult};
pub use crate::flow::{Cx, Flow, Poll, Routine, Sequel, Step, Stop};
pub use crate::heap::{Charge, Grow, HeapVec, Metered, reserve};
pub use crate::interp::Code;
pub use crate::native::{Args, FromValue, Given, Items, Keywords, OwnedArgs, Site};
pub use crate::object::{Class, ClassDef, Payload, Ref, Slot, State, Type};
pub use crate::ops::{Ordered, attribute_name, quick_eq, quick_hash, quick_less};
pub use crate::text::new_str;
pub use crate::value::Value;
pub use crate::vm::Vm;
pub use crate::{
    class, class_getitem, comparisons, embedded_python, error, iterator, iterator_with_function, module, operators,
    resumable, rich_comparisons, s, tuple,
};

/// Values that pass between a program and its host.
pub mod boundary {
    pub use inventory::submit;

    pub use crate::boundary::{Crossing, pack, unpack};
}

/// For classes that extend or imitate `dict`.
pub mod mapping {
    pub use crate::builtins::dict::iterator::{DictIter, Part};
    pub use crate::builtins::dict::methods::{missing_key, start_from_keys};
    pub use crate::builtins::dict::proxy::{MAPPING_PROXY, MappingProxy};
    pub use crate::builtins::dict::view::{DICT_ITEMS, DICT_KEYS, DICT_VALUES, View};
    pub use crate::builtins::dict::{Entry, Probe};
    pub use crate::ops::{hash_int, quick_hash_of_items};
}

/// The object model: classes, descriptors, functions, weak references and the interpreter's own types.
pub mod objects {
    pub use crate::builtins::class::{new_class, start_new_class};
    pub use crate::builtins::descriptor::{
        CLASS_METHOD, MEMBER_DESCRIPTOR, MemberDescriptor, Property, Wrapper, is_abstract,
    };
    pub use crate::builtins::exception::{TRACEBACK, Traceback};
    pub use crate::builtins::frame::{FRAME, frame_at_depth};
    pub use crate::builtins::function::natives::{
        BUILTIN_FUNCTION, CLASSMETHOD_DESCRIPTOR, GETSET_DESCRIPTOR, METHOD_DESCRIPTOR, METHOD_WRAPPER,
        WRAPPER_DESCRIPTOR,
    };
    pub use crate::builtins::function::{CELL, ClosureCell, FUNCTION, METHOD, Method};
    pub use crate::builtins::generator::{ASYNC_GENERATOR, COROUTINE, GENERATOR, Generator};
    pub use crate::builtins::generic::{GenericAlias, UNION, Union, arguments_of};
    pub use crate::builtins::module::MODULE;
    pub use crate::builtins::object::{dotted_name, inherits, state_of};
    pub use crate::builtins::singletons::{ELLIPSIS_TYPE, NONE_TYPE, NOT_IMPLEMENTED_TYPE};
    pub use crate::builtins::tuple::Field;
    pub use crate::heap::{WEAK_REFERENCE, Weak};
    pub use crate::interp::{CODE, FrameView};
    pub use crate::native::Native;
    pub use crate::object::Traits;
    pub use crate::tasks::context::Variable;
}

/// Exceptions as text, the way that `traceback` prints them.
pub mod report {
    pub use crate::builtins::exception::report::{pieces, render, summary, write_to_stderr};
    pub use crate::builtins::exception::unraisable::{print_unraisable, start_unraisable};
}

/// What sequences and iterators have in common: indexing, searching, sorting and showing their items.
pub mod sequence {
    pub use crate::builtins::iterators::{Filter, reduce_at, start_filter};
    pub use crate::builtins::sequence::{
        Sequence, Shown, compare_sized, count, declined, find, from_end, index, index_sized, refuse_keywords,
        repetitions, take_nested,
    };
    pub use crate::builtins::slice::Span;
    pub use crate::builtins::sort::{charge_sort, sort_values, start_sort};
    pub use crate::ops::step::{is_at_end, quick_next};
    pub use crate::text::sequence::{index_value, position};
}

/// Working on text and bytes under the limits, and the codecs between them.
pub mod text {
    pub use crate::builtins::bytes::hex_of;
    pub use crate::builtins::format::code_point;
    pub use crate::builtins::str::hash_text;
    pub use crate::text::codecs::{Handler, decode, decode_as, decode_with, encode, encode_as, encode_with};
    pub use crate::text::{PIECE, invalid, pieces};
}
pub use crate::session::{HELD_WRITE, HeldWrite};
