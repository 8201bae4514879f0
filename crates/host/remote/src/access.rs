//! Who may use a server: one that others can reach needs bearer tokens.

use sha2::{Digest, Sha256};
use std::net::SocketAddr;
use subtle::{Choice, ConstantTimeEq};

pub fn is_exposed(address: SocketAddr) -> bool {
    !address.ip().to_canonical().is_loopback()
}

/// Digests are compared, so that the time taken tells neither a token's bytes nor its length.
pub struct Tokens(Vec<[u8; 32]>);

impl Tokens {
    /// For a server that listens on `address`.
    pub fn new(tokens: &[String], address: SocketAddr) -> Result<Self, &'static str> {
        let is_sendable = |token: &String| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        if is_exposed(address) && tokens.is_empty() {
            Err("an address other than loopback needs a token")
        } else if !tokens.iter().all(is_sendable) {
            Err("a token must be one or more ASCII characters, with no space")
        } else {
            Ok(Self(tokens.iter().map(|token| Sha256::digest(token).into()).collect()))
        }
    }

    /// With no tokens, anyone is admitted.
    pub fn admit(&self, authorization: Option<&str>) -> bool {
        let shown = authorization.and_then(|header| header.split_once(' '));
        let shown = shown.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let is_known = |(_, token): (&str, &str)| {
            let digest = Sha256::digest(token.trim_start());
            self.0.iter().fold(Choice::from(0), |found, known| found | known.ct_eq(&digest[..])).into()
        };
        self.0.is_empty() || shown.is_some_and(is_known)
    }
}
