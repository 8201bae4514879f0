//! What the host wraps around the interpreter's dump.
//!
//! ```text
//! dump   = signed | body
//! signed = "MTNK" body HMAC-SHA-256(key, "MTNK" body)
//! body   = worker | "MTNH" postcard(HostState) SHA-256(postcard(HostState)) worker
//! worker = interpreter's dump | "MTNT" postcard(type checker's state) SHA-256(the same) interpreter's dump
//! ```
//!
//! With no key and no other state a dump is the interpreter's own, so it moves between the pool and the Rust API.

use hmac::{Hmac, KeyInit, Mac};
use montane_types::{CallId, MontyException};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::time::Duration;

const SIGNED: &[u8] = b"MTNK";
const WITH_STATE: &[u8] = b"MTNH";
const WITH_TYPES: &[u8] = b"MTNT";
const DIGEST_SIZE: usize = 32;

fn refusal(reason: &str) -> MontyException {
    MontyException::new("ValueError", format!("cannot load the dump: {reason}"))
}

fn prepend(magic: &[u8], state: &impl Serialize, dump: &[u8]) -> Vec<u8> {
    let state = postcard::to_allocvec(state).expect("plain data serialises into a vector");
    [magic, &state, &Sha256::digest(&state), dump].concat()
}

fn take<'a, T: DeserializeOwned>(magic: &[u8], dump: &'a [u8]) -> Result<(Option<T>, &'a [u8]), MontyException> {
    let Some(wrapped) = dump.strip_prefix(magic) else { return Ok((None, dump)) };
    let parse = || {
        let (state, rest) = postcard::take_from_bytes(wrapped).ok()?;
        let digest = Sha256::digest(&wrapped[..wrapped.len() - rest.len()]);
        Some((Some(state), rest.strip_prefix(&digest[..])?))
    };
    parse().ok_or_else(|| refusal("it is damaged or cut short"))
}

/// The part of a paused feed that lives on the host.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostState {
    /// What is left of each `asyncio.sleep`.
    pub(crate) sleeps: Vec<(CallId, Duration)>,
    pub(crate) overlays: Vec<u8>,
}

impl HostState {
    pub fn wrap(&self, dump: Vec<u8>) -> Vec<u8> {
        if *self == Self::default() {
            return dump;
        }
        prepend(WITH_STATE, self, &dump)
    }

    /// The state, and the interpreter's dump.
    pub fn split(body: &[u8]) -> Result<(Self, &[u8]), MontyException> {
        take(WITH_STATE, body).map(|(state, rest)| (state.unwrap_or_default(), rest))
    }
}

/// The type checker's part of a worker's dump.
pub mod type_state {
    use super::{DeserializeOwned, MontyException, Serialize, WITH_TYPES, prepend, take};

    pub fn wrap(state: &impl Serialize, dump: &[u8]) -> Vec<u8> {
        prepend(WITH_TYPES, state, dump)
    }

    /// The state if there is one, and the interpreter's dump.
    pub fn split<T: DeserializeOwned>(dump: &[u8]) -> Result<(Option<T>, &[u8]), MontyException> {
        take(WITH_TYPES, dump)
    }

    pub fn is_in(dump: &[u8]) -> bool {
        dump.starts_with(WITH_TYPES)
    }
}

/// A secret that signs dumps. The default is no key.
#[derive(Clone, Default)]
pub struct DumpKey(Option<Hmac<Sha256>>);

impl DumpKey {
    pub fn new(secret: &[u8]) -> Self {
        Self(Some(Hmac::new_from_slice(secret).expect("HMAC takes a key of any length")))
    }

    pub fn sign(&self, body: Vec<u8>) -> Vec<u8> {
        let Some(key) = self.0.clone() else { return body };
        let signature = key.chain_update(SIGNED).chain_update(&body).finalize().into_bytes();
        [SIGNED, &body, &signature].concat()
    }

    /// The body of a dump that this key signed.
    pub fn verify<'a>(&self, dump: &'a [u8]) -> Result<&'a [u8], MontyException> {
        match (self.0.clone(), dump.strip_prefix(SIGNED)) {
            (None, None) => Ok(dump),
            (None, Some(_)) => Err(refusal("it is signed, and this pool has no dump key")),
            (Some(_), None) => Err(refusal("it is not signed, and this pool has a dump key")),
            (Some(key), Some(signed)) => signed
                .split_last_chunk::<DIGEST_SIZE>()
                .filter(|(body, signature)| {
                    key.chain_update(SIGNED).chain_update(body).verify_slice(*signature).is_ok()
                })
                .map(|(body, _)| body)
                .ok_or_else(|| refusal("it is damaged, or signed with another key")),
        }
    }
}

impl std::fmt::Debug for DumpKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.0.is_some() { "DumpKey(secret)" } else { "DumpKey(none)" })
    }
}
