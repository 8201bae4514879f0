//! Ufuncs that have no loops yet.

use super::{Definition, Plan, Request};
use crate::prelude::*;
use crate::ufuncs;

/// Asked first by every ufunc that has no resolver of its own, when an input is an `S`, a `U` or a `StringDType`.
pub fn resolve_strings(_vm: &mut Vm, _request: &Request<'_>) -> PyResult<Option<Plan>> {
    Ok(None)
}

ufuncs!(CORE, Strings;
    CENTER _center = Definition::new(3, 1);
    EXPANDTABS _expandtabs = Definition::new(2, 1);
    EXPANDTABS_LENGTH _expandtabs_length = Definition::new(2, 1);
    LJUST _ljust = Definition::new(3, 1);
    LSTRIP_CHARS _lstrip_chars = Definition::new(2, 1);
    LSTRIP_WHITESPACE _lstrip_whitespace = Definition::new(1, 1);
    PARTITION _partition = Definition::new(2, 3);
    PARTITION_INDEX _partition_index = Definition::new(3, 3);
    REPLACE _replace = Definition::new(4, 1);
    RJUST _rjust = Definition::new(3, 1);
    RPARTITION _rpartition = Definition::new(2, 3);
    RPARTITION_INDEX _rpartition_index = Definition::new(3, 3);
    RSTRIP_CHARS _rstrip_chars = Definition::new(2, 1);
    RSTRIP_WHITESPACE _rstrip_whitespace = Definition::new(1, 1);
    SLICE _slice = Definition::new(4, 1);
    STRIP_CHARS _strip_chars = Definition::new(2, 1);
    STRIP_WHITESPACE _strip_whitespace = Definition::new(1, 1);
    ZFILL _zfill = Definition::new(2, 1);
    COUNT count = Definition::new(4, 1);
    ENDSWITH endswith = Definition::new(4, 1);
    FIND find = Definition::new(4, 1);
    INDEX index = Definition::new(4, 1);
    ISALNUM isalnum = Definition::new(1, 1);
    ISALPHA isalpha = Definition::new(1, 1);
    ISDECIMAL isdecimal = Definition::new(1, 1);
    ISDIGIT isdigit = Definition::new(1, 1);
    ISLOWER islower = Definition::new(1, 1);
    ISNUMERIC isnumeric = Definition::new(1, 1);
    ISSPACE isspace = Definition::new(1, 1);
    ISTITLE istitle = Definition::new(1, 1);
    ISUPPER isupper = Definition::new(1, 1);
    RFIND rfind = Definition::new(4, 1);
    RINDEX rindex = Definition::new(4, 1);
    STARTSWITH startswith = Definition::new(4, 1);
    STR_LEN str_len = Definition::new(1, 1);
);
