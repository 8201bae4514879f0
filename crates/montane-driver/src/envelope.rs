//! What the host wraps around the interpreter's dump.
//!
//! ```text
//! dump   = signed | body
//! signed = "MTNK" body HMAC-SHA-256(key, "MTNK" body)
//! body   = interpreter's dump | "MTNH" postcard(HostState) SHA-256(postcard(HostState)) interpreter's dump
//! ```
//!
//! With no key and no host state a dump is the interpreter's own, so it moves between the pool and the Rust API.

use hmac::{Hmac, KeyInit, Mac};
use montane_types::{CallId, MontyException};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::time::Duration;

const SIGNED: &[u8] = b"MTNK";
const WITH_STATE: &[u8] = b"MTNH";
const DIGEST_SIZE: usize = 32;

fn refusal(reason: &str) -> MontyException {
    MontyException::new("ValueError", format!("cannot load the dump: {reason}"))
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
        let state = postcard::to_allocvec(self).expect("plain data serialises into a vector");
        [WITH_STATE, &state, &Sha256::digest(&state), &dump].concat()
    }

    /// The state, and the interpreter's dump.
    pub fn split(body: &[u8]) -> Result<(Self, &[u8]), MontyException> {
        let Some(wrapped) = body.strip_prefix(WITH_STATE) else { return Ok((Self::default(), body)) };
        let parse = || {
            let (state, rest) = postcard::take_from_bytes(wrapped).ok()?;
            let digest = Sha256::digest(&wrapped[..wrapped.len() - rest.len()]);
            Some((state, rest.strip_prefix(&digest[..])?))
        };
        parse().ok_or_else(|| refusal("it is damaged or cut short"))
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
