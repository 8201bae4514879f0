//! The standard library, with a file or folder for each module. `modules.txt` says how each is made. The parts that
//! are CPython's are under the licence in `PSF-LICENSE`.
//!
//! The modules register themselves: a crate gets them by naming this one, with `use montane_stdlib as _;`.

mod abc;
mod array;
mod asyncio;
mod binascii;
mod bisect;
mod cmath;
mod codecs;
mod collections;
mod compression;
mod copy;
mod csv;
mod dataclasses;
pub mod datetime;
mod decimal;
mod enums;
mod fnmatch;
mod fractions;
mod functools;
mod gc;
mod hashlib;
mod heapq;
mod io;
mod itertools;
mod json;
mod math;
mod operator;
mod os;
mod pathlib;
mod pickle;
mod random;
mod re;
mod structs;
mod sys;
mod templatelib;
mod time;
mod traceback;
mod types;
mod typing;
mod unicodedata;
mod weakref;
mod xml;
mod zlib;
mod zoneinfo;

montane_vm::prelude::embedded_python!();
