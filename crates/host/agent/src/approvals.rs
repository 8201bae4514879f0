//! The calls that wait for a person, and a whole sandbox as bytes.
//!
//! A saved sandbox is `MTNS`, the postcard of a [`Ledger`], the SHA-256 of that, and the session's dump. With a key it is
//! signed as any dump is. Stored sandboxes hold this layout, so another one takes a new magic.

use std::collections::HashSet;

use montane_driver::DumpKey;
use montane_types::CallId;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Refusal;

const MAGIC: &[u8] = b"MTNS";
const MOST_CHARS_SHOWN: usize = 300;

/// A call that has not started.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiting {
    /// The session's number for the call.
    pub call_id: CallId,
    /// The tool's [key](crate::Tool::key).
    pub tool: String,
    /// Whether the call was answered with a future. If not, the session is paused at it.
    pub is_async: bool,
    /// The arguments as the program gave them.
    pub given: Vec<u8>,
    /// The arguments once validated, which are shown and which the tool must get.
    pub shown: Vec<u8>,
    /// `shown` for the model to read, as in `order_id=7`.
    pub summary: String,
}

impl Waiting {
    /// What a decision names. It depends on the arguments, so that a decision on one call fits no other.
    pub fn id(&self) -> String {
        let digest = Sha256::new().chain_update(&self.tool).chain_update([0]).chain_update(&self.shown).finalize();
        format!("{}-{}", self.call_id, digest[..6].iter().map(|byte| format!("{byte:02x}")).collect::<String>())
    }
}

/// The host's part of a sandbox's state. The program cannot reach it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ledger {
    waiting: Vec<Waiting>,
    /// The answers to calls that ended while the program could not take them.
    answers: Vec<(CallId, Vec<u8>)>,
    /// The digest of the definitions that the session has.
    installed: [u8; 32],
}

impl Ledger {
    /// The calls that wait, oldest first. While there is one, the session's feed is paused.
    pub fn waiting(&self) -> &[Waiting] {
        &self.waiting
    }

    /// Makes a call wait.
    pub fn hold(&mut self, call: Waiting) {
        self.waiting.push(call);
    }

    /// Forgets the async calls that are not `pending`, which the program has cancelled.
    pub fn keep(&mut self, pending: &[CallId]) {
        let pending: HashSet<_> = pending.iter().collect();
        self.waiting.retain(|call| !call.is_async || pending.contains(&call.call_id));
        self.answers.retain(|(call_id, _)| pending.contains(call_id));
    }

    /// Takes out the calls that were decided on, oldest first. An unknown id takes out none.
    pub fn decide(&mut self, ids: &[String]) -> Result<Vec<Waiting>, Refusal> {
        let (known, ids): (HashSet<_>, HashSet<_>) =
            (self.waiting.iter().map(Waiting::id).collect(), ids.iter().collect());
        if let Some(unknown) = ids.iter().filter(|id| !known.contains(**id)).min() {
            return Err(Refusal(format!("no call waits under the id {unknown:?}; `approvals` lists those that do")));
        }
        Ok(self.waiting.extract_if(.., |call| ids.contains(&call.id())).collect())
    }

    /// Keeps the answer to an async call until the program next waits.
    pub fn keep_answer(&mut self, call_id: CallId, answer: Vec<u8>) {
        self.answers.push((call_id, answer));
    }

    /// Whether any answer is kept.
    pub fn has_answers(&self) -> bool {
        !self.answers.is_empty()
    }

    /// The answers that were kept.
    pub fn take_answers(&mut self) -> Vec<(CallId, Vec<u8>)> {
        std::mem::take(&mut self.answers)
    }

    /// Forgets the calls of a feed that has ended.
    pub fn end_feed(&mut self) {
        (self.waiting, self.answers) = Default::default();
    }

    /// Whether the session has these [definitions](crate::Toolbox::definitions).
    pub fn has_installed(&self, definitions: &str) -> bool {
        self.installed[..] == Sha256::digest(definitions)[..]
    }

    /// Notes that the setup feed of these definitions has run.
    pub fn set_installed(&mut self, definitions: &str) {
        self.installed = Sha256::digest(definitions).into();
    }

    /// The end of the text of a run that waits.
    pub fn describe(&self) -> String {
        let line = |call: &Waiting| {
            let shown: String = call.summary.chars().take(MOST_CHARS_SHOWN).collect();
            let cut = if shown.len() < call.summary.len() { "..." } else { "" };
            format!("Waiting for approval: {}({shown}{cut})", call.tool)
        };
        self.waiting.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    /// A saved sandbox, from the dump of its session.
    pub fn save(&self, dump: &[u8], key: &DumpKey) -> Vec<u8> {
        let ledger = postcard::to_allocvec(self).expect("plain data serialises into a vector");
        key.sign([MAGIC, &ledger, &Sha256::digest(&ledger), dump].concat())
    }

    /// The ledger of a saved sandbox, and the dump of its session.
    pub fn load<'a>(saved: &'a [u8], key: &DumpKey) -> Result<(Self, &'a [u8]), Refusal> {
        let refusal = |reason: &str| Refusal(format!("cannot load the dump: {reason}"));
        let body = key.verify(saved).map_err(|error| Refusal(error.message.clone()))?;
        let body = body.strip_prefix(MAGIC).ok_or_else(|| refusal("it is not that of a Sandbox"))?;
        let parse = || {
            let (ledger, rest) = postcard::take_from_bytes(body).ok()?;
            Some((ledger, rest.strip_prefix(&Sha256::digest(&body[..body.len() - rest.len()])[..])?))
        };
        parse().ok_or_else(|| refusal("it is damaged or cut short"))
    }
}
