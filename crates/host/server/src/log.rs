//! One JSON object for each event, on standard error. No event holds a token, code or a value.

use serde_json::Value;
use std::io::Write;

pub fn write(level: &str, event: &str, mut fields: Value) {
    fields["time"] = format!("{:.3}", jiff::Timestamp::now()).into();
    (fields["level"], fields["event"]) = (level.into(), event.into());
    // A log that cannot be written is no reason to end sessions.
    _ = std::io::stderr().write_all(format!("{fields}\n").as_bytes());
}

macro_rules! log {
    ($level:expr, $event:literal $(, $field:ident = $value:expr)* $(,)?) => {
        $crate::log::write($level, $event, serde_json::json!({ $(stringify!($field): $value),* }))
    };
}

pub(crate) use log;
