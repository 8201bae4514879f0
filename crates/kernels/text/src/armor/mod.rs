//! Binary data spelled in ASCII. Each `Err` is the message of a `binascii.Error`.

pub mod base64;
pub mod hex;
pub mod quoted_printable;
pub mod uu;
