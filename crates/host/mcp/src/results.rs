//! The results of other servers' tools, as a program gets them.

use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use serde_json::{Value as Json, json};

/// An exception to raise inside.
pub struct Failure {
    pub class: &'static str,
    pub message: String,
}

impl Failure {
    pub fn new(class: &'static str, message: impl Into<String>) -> Self {
        Self { class, message: message.into() }
    }
}

/// A structured result must be an object, so SDKs put any other value under this key.
const WRAPPER: &str = "result";

fn lone_result(object: &JsonObject) -> Option<&Json> {
    object.get(WRAPPER).filter(|_| object.len() == 1)
}

fn wrapped_schema(schema: &JsonObject) -> Option<&Json> {
    lone_result(schema.get("properties")?.as_object()?)
}

/// The schema of what [`value`] gives.
pub fn schema(output: Option<&JsonObject>) -> Json {
    let Some(output) = output else { return Json::Null };
    let Some(inner) = wrapped_schema(output) else { return output.clone().into() };
    let mut inner = inner.as_object().cloned().unwrap_or_default();
    inner.extend(output.iter().filter(|(key, _)| matches!(&***key, "$defs" | "definitions")).map(clone_entry));
    inner.into()
}

fn clone_entry((key, value): (&String, &Json)) -> (String, Json) {
    (key.clone(), value.clone())
}

fn block_value(block: ContentBlock) -> Json {
    match block {
        ContentBlock::Text(block) => block.text.into(),
        other => json!(other),
    }
}

/// The structured result if there is one. Otherwise its one block of content, or a list of several.
pub fn value(result: CallToolResult, output: Option<&JsonObject>) -> Result<Json, Failure> {
    if result.is_error == Some(true) {
        let texts: Vec<_> = result.content.iter().filter_map(|block| Some(&*block.as_text()?.text)).collect();
        let message = if texts.is_empty() { json!(result.structured_content).to_string() } else { texts.join("\n") };
        return Err(Failure::new("RuntimeError", message));
    }
    let may_be_wrapped = output.is_none_or(|schema| wrapped_schema(schema).is_some());
    Ok(match result.structured_content {
        Some(Json::Object(mut object)) if may_be_wrapped && lone_result(&object).is_some() => object[WRAPPER].take(),
        Some(value) => value,
        None if result.content.len() > 1 => result.content.into_iter().map(block_value).collect(),
        None => result.content.into_iter().next().map_or(Json::Null, block_value),
    })
}
