//! What `Sandbox` and `montane mcp` share. A tool is a name, a description and JSON Schemas, and all else follows.
//!
//! A host makes a [`Toolbox`], runs its [`setup`](Toolbox::setup) feed in a new session, and then feeds the model's code.
//!
//! - A tool call arrives as a call of the host function [`CALL`], with the tool's [key](Tool::key) and its arguments by
//!   name, in the form that the [`Wire`] gives. For an async tool the host answers with a future.
//! - Its answer is `[value]`, or `[class, builtin base, args, message, attributes]` to raise, in the same form.
//! - Each feed gives `None`, or the `repr` of its last value and that value as [`Packed`](montane_types::Packed) bytes.
//!   If the value cannot cross, a message stands for the bytes. A program can forge this, as it can any result.
//!
//! ```
//! use montane_agent::{Tool, Toolbox, Wire};
//!
//! let tool: Tool = serde_json::from_str(r#"{
//!     "name": "get-weather",
//!     "parameters": {"properties": {"city": {"type": "string"}}, "required": ["city"]},
//!     "returns": {"type": "number"}
//! }"#)?;
//! let toolbox = Toolbox::new(vec![tool], Wire::Json)?;
//! assert_eq!(toolbox.stubs(None), "def get_weather(city: str) -> float: ...\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![deny(missing_docs)]

mod ambiguity;
mod approvals;
mod arguments;
mod instructions;
mod model;
mod schema;
mod source;
mod stubs;
mod tool;
mod toolbox;
mod transcript;

pub use approvals::{Ledger, Waiting};
pub use arguments::check_arguments;
pub use instructions::Surroundings;
pub use source::identifier;
pub use tool::{Raised, Refusal, Tool, Wire, json_error, json_value};
pub use toolbox::{CALL, Toolbox};
pub use transcript::Transcript;
