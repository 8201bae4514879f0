//! The builtin exception classes.

use super::Exception;
use crate::prelude::*;

/// The definition of an exception class, builtin or of a native module.
pub const fn exception(name: &'static str) -> ClassDef {
    ClassDef::new(name).subclassable().dict()
}

/// The member of `AttributeError`, `NameError` and `ImportError` that holds `name`.
pub const NAME: usize = 0;
/// The member of `AttributeError` that holds `obj`.
pub const OBJ: usize = 1;
/// The member of `ImportError` that holds `path`.
pub const PATH: usize = 1;
/// The member of `ImportError` that holds `name_from`.
pub const NAME_FROM: usize = 2;
/// The member of `StopIteration` that holds `value`. While it is unset, the value is the first argument.
pub const VALUE: usize = 0;

class!(
    /// The class `BaseException`.
    pub BASE_EXCEPTION: Exception = exception("BaseException")
);

class!(
    /// The class `ExceptionGroup`.
    pub EXCEPTION_GROUP(BASE_EXCEPTION_GROUP): Exception = exception("ExceptionGroup").members(2).weak().second_base(&EXCEPTION)
);

macro_rules! exceptions {
    ($($class:ident($base:ident) = $name:literal $(with $members:literal)?;)*) => {
        $(class!(#[doc = concat!("`", $name, "`")] pub $class($base): Exception = exception($name)$(.members($members))?);)*
    };
}

exceptions! {
    BASE_EXCEPTION_GROUP(BASE_EXCEPTION) = "BaseExceptionGroup" with 2;
    EXCEPTION(BASE_EXCEPTION) = "Exception";
    ARITHMETIC_ERROR(EXCEPTION) = "ArithmeticError";
    FLOATING_POINT_ERROR(ARITHMETIC_ERROR) = "FloatingPointError";
    OVERFLOW_ERROR(ARITHMETIC_ERROR) = "OverflowError";
    ZERO_DIVISION_ERROR(ARITHMETIC_ERROR) = "ZeroDivisionError";
    ASSERTION_ERROR(EXCEPTION) = "AssertionError" with 1;
    ATTRIBUTE_ERROR(EXCEPTION) = "AttributeError" with 2;
    BUFFER_ERROR(EXCEPTION) = "BufferError";
    EOF_ERROR(EXCEPTION) = "EOFError";
    IMPORT_ERROR(EXCEPTION) = "ImportError" with 4;
    MODULE_NOT_FOUND_ERROR(IMPORT_ERROR) = "ModuleNotFoundError" with 4;
    LOOKUP_ERROR(EXCEPTION) = "LookupError";
    INDEX_ERROR(LOOKUP_ERROR) = "IndexError";
    KEY_ERROR(LOOKUP_ERROR) = "KeyError";
    MEMORY_ERROR(EXCEPTION) = "MemoryError";
    NAME_ERROR(EXCEPTION) = "NameError" with 1;
    UNBOUND_LOCAL_ERROR(NAME_ERROR) = "UnboundLocalError" with 1;
    OS_ERROR(EXCEPTION) = "OSError" with 5;
    BLOCKING_IO_ERROR(OS_ERROR) = "BlockingIOError" with 5;
    CHILD_PROCESS_ERROR(OS_ERROR) = "ChildProcessError" with 5;
    CONNECTION_ERROR(OS_ERROR) = "ConnectionError" with 5;
    BROKEN_PIPE_ERROR(CONNECTION_ERROR) = "BrokenPipeError" with 5;
    CONNECTION_ABORTED_ERROR(CONNECTION_ERROR) = "ConnectionAbortedError" with 5;
    CONNECTION_REFUSED_ERROR(CONNECTION_ERROR) = "ConnectionRefusedError" with 5;
    CONNECTION_RESET_ERROR(CONNECTION_ERROR) = "ConnectionResetError" with 5;
    FILE_EXISTS_ERROR(OS_ERROR) = "FileExistsError" with 5;
    FILE_NOT_FOUND_ERROR(OS_ERROR) = "FileNotFoundError" with 5;
    INTERRUPTED_ERROR(OS_ERROR) = "InterruptedError" with 5;
    IS_A_DIRECTORY_ERROR(OS_ERROR) = "IsADirectoryError" with 5;
    NOT_A_DIRECTORY_ERROR(OS_ERROR) = "NotADirectoryError" with 5;
    PERMISSION_ERROR(OS_ERROR) = "PermissionError" with 5;
    PROCESS_LOOKUP_ERROR(OS_ERROR) = "ProcessLookupError" with 5;
    TIMEOUT_ERROR(OS_ERROR) = "TimeoutError" with 5;
    REFERENCE_ERROR(EXCEPTION) = "ReferenceError";
    RUNTIME_ERROR(EXCEPTION) = "RuntimeError";
    NOT_IMPLEMENTED_ERROR(RUNTIME_ERROR) = "NotImplementedError";
    PYTHON_FINALIZATION_ERROR(RUNTIME_ERROR) = "PythonFinalizationError";
    RECURSION_ERROR(RUNTIME_ERROR) = "RecursionError";
    STOP_ASYNC_ITERATION(EXCEPTION) = "StopAsyncIteration";
    STOP_ITERATION(EXCEPTION) = "StopIteration" with 1;
    SYNTAX_ERROR(EXCEPTION) = "SyntaxError" with 8;
    INDENTATION_ERROR(SYNTAX_ERROR) = "IndentationError" with 8;
    TAB_ERROR(INDENTATION_ERROR) = "TabError" with 8;
    SYSTEM_ERROR(EXCEPTION) = "SystemError";
    TYPE_ERROR(EXCEPTION) = "TypeError";
    VALUE_ERROR(EXCEPTION) = "ValueError";
    UNICODE_ERROR(VALUE_ERROR) = "UnicodeError";
    UNICODE_DECODE_ERROR(UNICODE_ERROR) = "UnicodeDecodeError" with 5;
    UNICODE_ENCODE_ERROR(UNICODE_ERROR) = "UnicodeEncodeError" with 5;
    UNICODE_TRANSLATE_ERROR(UNICODE_ERROR) = "UnicodeTranslateError" with 5;
    WARNING(EXCEPTION) = "Warning";
    BYTES_WARNING(WARNING) = "BytesWarning";
    DEPRECATION_WARNING(WARNING) = "DeprecationWarning";
    ENCODING_WARNING(WARNING) = "EncodingWarning";
    FUTURE_WARNING(WARNING) = "FutureWarning";
    IMPORT_WARNING(WARNING) = "ImportWarning";
    PENDING_DEPRECATION_WARNING(WARNING) = "PendingDeprecationWarning";
    RESOURCE_WARNING(WARNING) = "ResourceWarning";
    RUNTIME_WARNING(WARNING) = "RuntimeWarning";
    SYNTAX_WARNING(WARNING) = "SyntaxWarning";
    UNICODE_WARNING(WARNING) = "UnicodeWarning";
    USER_WARNING(WARNING) = "UserWarning";
    GENERATOR_EXIT(BASE_EXCEPTION) = "GeneratorExit";
    KEYBOARD_INTERRUPT(BASE_EXCEPTION) = "KeyboardInterrupt";
    SYSTEM_EXIT(BASE_EXCEPTION) = "SystemExit" with 1;
}
