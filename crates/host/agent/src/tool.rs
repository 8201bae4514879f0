//! A tool as its host describes it.

use serde::Deserialize;
use serde_json::{Value as Json, json};

/// One tool. Its texts and schemas need not be trusted: they never become code.
///
/// An object's schema is a `TypedDict` inside, and an `enum` a `Literal`. For [`Wire::Native`], these keys say more:
///
/// | Key | On | Meaning |
/// |---|---|---|
/// | `x-class` | An object or an `enum` | `{name, id, base}`. `id` tells classes of one name apart. `base` is `dataclass`, `frozen`, `TypedDict`, or the kind of enum |
/// | `x-members` | An `enum` | The name of each value |
/// | `x-only` | An `enum` | The names of the members that are allowed here, if not all are |
/// | `x-container` | An array | `tuple`, `set` or `frozenset` |
/// | `x-keys` | An object without `properties` | The schema of its keys |
/// | `x-keyword-only` | A parameter | `true` if it cannot be given by position |
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tool {
    /// Inside, characters that Python does not allow in a name become `_`.
    pub name: String,
    /// The module that holds it, or `None` for a global.
    pub module: Option<String>,
    /// Its docstring.
    pub description: String,
    /// The schema of an object whose properties are the parameters.
    pub parameters: Json,
    /// The schema of its result. `null` allows anything.
    pub returns: Json,
    /// Whether it is awaited inside.
    pub is_async: bool,
    /// Whether some or all calls wait for approval. This only informs the model: the host holds the calls.
    pub needs_approval: bool,
    /// The exceptions that a program can catch by name, each after its base.
    pub raises: Vec<Raised>,
}

impl Tool {
    /// How a call names it: `name`, or `module.name`.
    pub fn key(&self) -> String {
        self.module.as_ref().map_or_else(|| self.name.clone(), |module| format!("{module}.{}", self.name))
    }
}

/// A class of exception that a tool raises.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Raised {
    /// Its name.
    pub name: String,
    /// A builtin exception, or an earlier one of the list.
    pub base: String,
    /// Its docstring.
    pub description: String,
}

/// The form in which arguments and answers cross.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    /// [`Packed`](montane_types::Packed) values in a `bytes`, so that a `Decimal` or a `datetime` stays one.
    Native,
    /// JSON in a `str`. Inside, such values are written as text, and results arrive as plain data.
    Json,
}

/// Why tools, decisions or a saved sandbox were refused. Nothing has run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub(crate) String);

impl std::fmt::Display for Refusal {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

/// The answer on [`Wire::Json`] that makes a call return `value`.
pub fn json_value(value: &Json) -> String {
    format!("[{value}]")
}

/// The answer on [`Wire::Json`] that makes a call raise. `class` is `base`, or stands beneath it.
pub fn json_error(class: &str, base: &str, message: &str) -> String {
    json!([class, base, [message], message, {}]).to_string()
}
