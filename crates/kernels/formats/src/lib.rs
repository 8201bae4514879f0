//! The lexical rules of Python's `json`, `csv` and `pyexpat` modules, free of any interpreter.
//!
//! Text is UTF-8 that admits surrogates, and offsets count bytes. The work of each function is linear in its input, and
//! its output is at most a stated multiple of that, so the caller charges for both.

pub mod csv;
pub mod json;
pub mod xml;
