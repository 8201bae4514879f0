//! How a session's feeds are checked before they run.

use serde::{Deserialize, Serialize};

/// Dumps hold this, so its fields never change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TypeCheck {
    /// Declares inputs and host functions, as a `.pyi` file would.
    pub stubs: Option<String>,
    /// How the report is laid out.
    pub format: TypeCheckFormat,
    /// ANSI colours, in the full and concise formats.
    pub color: bool,
}

/// The form of the checker's report. Dumps hold the position in this list, so it only grows at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TypeCheckFormat {
    /// Each problem with an excerpt of the source.
    #[default]
    Full,
    /// One line for each problem.
    Concise,
    /// Logging commands for Azure Pipelines.
    Azure,
    /// One JSON array.
    Json,
    /// One JSON object on each line.
    JsonLines,
    /// Reviewdog's JSON.
    Rdjson,
    /// Lines as Pylint prints them.
    Pylint,
    /// GitLab's Code Quality report.
    Gitlab,
    /// Annotations for GitHub Actions.
    Github,
}

impl TypeCheckFormat {
    /// Each format, by the name that options give it.
    pub const NAMED: [(&str, Self); 9] = [
        ("full", Self::Full),
        ("concise", Self::Concise),
        ("azure", Self::Azure),
        ("json", Self::Json),
        ("jsonlines", Self::JsonLines),
        ("rdjson", Self::Rdjson),
        ("pylint", Self::Pylint),
        ("gitlab", Self::Gitlab),
        ("github", Self::Github),
    ];

    /// The format with this name in the bindings' options.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|(known, _)| *known == name).map(|&(_, format)| format)
    }
}
