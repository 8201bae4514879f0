//! A Python exception outside the interpreter.

use crate::{Packed, PackedError};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::{Deref, DerefMut};

/// An exception that left a sandbox, or one for the host to raise inside it. It is one pointer wide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MontyException(Box<ExceptionInfo>);

/// The contents of a [`MontyException`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExceptionInfo {
    /// The class, as a traceback prints it.
    pub type_name: String,
    /// The nearest class in `builtins`. To raise one of the bundled library, a host may give `module.Class`.
    pub base: String,
    /// `str(exception)`.
    pub message: String,
    /// `exception.args`, as a tuple. If `None`, the message is the one argument, unless it is empty.
    pub args: Packed,
    /// Set for an `OSError` that has an `errno`, in place of `args`.
    pub os: Option<OsErrorInfo>,
    /// Outermost first.
    pub frames: Vec<Frame>,
    /// The whole traceback as CPython prints it, with chained exceptions; empty if it was never raised.
    pub rendered: String,
    /// A number that the host gave to an exception of its own, to know it again when it comes back uncaught.
    pub host_id: Option<u64>,
    /// The feed did not compile, so none of it ran.
    pub at_compile_time: bool,
    /// The type checker rejected the feed, so none of it ran. The message is the checker's report.
    pub from_type_checker: bool,
}

/// The attributes of an `OSError`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OsErrorInfo {
    /// The error's number, as Linux counts them.
    pub errno: i32,
    /// What the number means, in words.
    pub strerror: String,
    /// The path that the failed call was given.
    pub filename: Option<String>,
    /// Its second path, such as the target of a rename.
    pub filename2: Option<String>,
}

/// One line of a traceback. Lines and columns count from 1, columns in characters; the end column is exclusive.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// The source's name, such as `<python-input-0>`.
    pub filename: String,
    /// The line on which the failing expression starts.
    pub line: u32,
    /// The column at which it starts.
    pub column: u32,
    /// The line on which it ends.
    pub end_line: u32,
    /// The column just after it.
    pub end_column: u32,
    /// The function that was running, if there is one to name.
    pub function_name: Option<String>,
    /// The text of `line`, if the source is at hand.
    pub source_line: Option<String>,
}

impl MontyException {
    /// An exception of the builtin class `type_name`.
    #[cold]
    pub fn new(type_name: &str, message: impl Into<String>) -> Self {
        let (type_name, base) = (type_name.to_owned(), type_name.to_owned());
        ExceptionInfo { type_name, base, message: message.into(), ..ExceptionInfo::default() }.into()
    }

    /// An `OSError` of the builtin class `type_name`, with the message that CPython builds from `info`.
    #[cold]
    pub fn os_error(type_name: &str, info: OsErrorInfo) -> Self {
        let mut message = format!("[Errno {}] {}", info.errno, info.strerror);
        for (separator, name) in [(": ", &info.filename), (" -> ", &info.filename2)] {
            if let Some(name) = name {
                message += &format!("{separator}'{name}'");
            }
        }
        let mut exception = Self::new(type_name, message);
        exception.os = Some(info);
        exception
    }

    /// The last line of the traceback.
    pub fn summary(&self) -> String {
        if self.message.is_empty() { self.type_name.clone() } else { format!("{}: {}", self.type_name, self.message) }
    }
}

impl From<ExceptionInfo> for MontyException {
    fn from(info: ExceptionInfo) -> Self {
        Self(Box::new(info))
    }
}

impl From<PackedError> for MontyException {
    fn from(error: PackedError) -> Self {
        Self::new(if error == PackedError::TooDeep { "RecursionError" } else { "ValueError" }, error.to_string())
    }
}

impl Deref for MontyException {
    type Target = ExceptionInfo;

    fn deref(&self) -> &ExceptionInfo {
        &self.0
    }
}

impl DerefMut for MontyException {
    fn deref_mut(&mut self) -> &mut ExceptionInfo {
        &mut self.0
    }
}

/// The traceback if there is one, otherwise the summary; without a final newline.
impl fmt::Display for MontyException {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rendered.is_empty() {
            f.write_str(&self.summary())
        } else {
            f.write_str(self.rendered.strip_suffix('\n').unwrap_or(&self.rendered))
        }
    }
}

impl std::error::Error for MontyException {}
