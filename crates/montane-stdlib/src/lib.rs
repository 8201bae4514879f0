//! The native modules of the standard library, one file or folder each.
//!
//! They register themselves: a crate gets them by naming this one, with `use montane_stdlib as _;`.

mod asyncio;
mod fnmatch;
mod io;
mod os;
mod pathlib;
mod array;
mod binascii;
mod codecs;
mod hashlib;
mod structs;
mod templatelib;
mod unicodedata;
mod zlib;
mod cmath;
mod datetime;
mod math;
mod time;
mod zoneinfo;
mod abc;
mod dataclasses;
mod gc;
mod traceback;
mod types;
mod typing;
mod weakref;
mod csv;
mod json;
mod re;
mod xml;
mod decimal;
mod random;
mod enums;
mod bisect;
mod collections;
mod copy;
mod functools;
mod heapq;
mod itertools;
mod operator;
