//! Text from a schema, written into Python source so that it stays text.

use serde_json::Value as Json;
use unicode_ident::{is_xid_continue, is_xid_start};

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except finally \
    for from global if import in is lambda nonlocal not or pass raise return try while with yield";

/// The Python name that stands for `text`. It is neither a keyword nor special, as names that start with `__` are.
pub fn identifier(text: &str) -> String {
    let mut name: String = text.chars().map(|letter| if is_xid_continue(letter) { letter } else { '_' }).collect();
    if name.starts_with("__") || !name.starts_with(is_xid_start) {
        name = format!("_{}", name.trim_start_matches('_'));
    }
    if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        name.push('_');
    }
    name
}

/// `list-issues result` gives `ListIssuesResult`.
pub fn class_name(text: &str) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    identifier(&text.split(|letter: char| !letter.is_alphanumeric()).map(capitalised).collect::<String>())
}

pub fn literal(value: &Json) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Json::Null => "None".to_owned(),
        Json::Bool(truth) => if *truth { "True" } else { "False" }.to_owned(),
        // Python reads JSON's numbers and escapes as JSON does.
        Json::Number(_) | Json::String(_) => value.to_string(),
        Json::Array(items) => format!("[{}]", joined(items.iter().map(literal).collect())),
        Json::Object(pairs) => {
            let pair = |(key, value): (&String, &Json)| format!("{}: {}", Json::from(key.as_str()), literal(value));
            format!("{{{}}}", joined(pairs.iter().map(pair).collect()))
        }
    }
}

/// For a comment.
pub fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The lines of a docstring, indented once.
pub fn docstring(text: &str) -> String {
    let escaped = text.trim().replace('\\', r"\\").replace(r#"""""#, r#"\"\"\""#);
    let indented = |line: &str| format!("    {}", line.replace(char::is_control, " ")).trim_end().to_owned();
    let body = escaped.lines().map(indented).collect::<Vec<_>>().join("\n");
    let end = if body.contains('\n') || body.ends_with('"') { "\n    " } else { "" };
    format!("    \"\"\"{}{end}\"\"\"\n", body.trim_start())
}
