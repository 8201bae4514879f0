//! The native modules of the standard library, one file or folder each.
//!
//! They register themselves: a crate gets them by naming this one, with `use montane_stdlib as _;`.

mod abc;
mod array;
mod asyncio;
mod binascii;
mod bisect;
mod cmath;
mod codecs;
mod collections;
mod copy;
mod csv;
mod dataclasses;
mod datetime;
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
mod random;
mod re;
mod structs;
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
