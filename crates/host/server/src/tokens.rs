//! Bearer tokens.

use sha2::{Digest, Sha256};
use subtle::{Choice, ConstantTimeEq};

/// Digests are compared, so that the time taken tells neither a token's bytes nor its length.
pub struct Tokens(Vec<[u8; 32]>);

impl Tokens {
    pub fn new(tokens: &[String]) -> Self {
        Self(tokens.iter().map(|token| Sha256::digest(token).into()).collect())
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
