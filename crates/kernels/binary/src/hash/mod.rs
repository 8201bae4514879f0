//! The hashes that `hashlib` guarantees, as buffering and padding around their compression functions.

mod blake2;
mod scrypt;

pub use scrypt::scrypt_mix;
use serde::{Deserialize, Serialize};

const MD5_AND_SHA1: [u64; 5] = [0x6745_2301, 0xEFCD_AB89, 0x98BA_DCFE, 0x1032_5476, 0xC3D2_E1F0];
/// SHA-224 starts from the low halves of these.
const SHA384: [u64; 8] = [
    0xCBBB_9D5D_C105_9ED8,
    0x629A_292A_367C_D507,
    0x9159_015A_3070_DD17,
    0x152F_ECD8_F70E_5939,
    0x6733_2667_FFC0_0B31,
    0x8EB4_4A87_6858_1511,
    0xDB0C_2E0D_64F9_8FA7,
    0x47B5_481D_BEFA_4FA4,
];
/// BLAKE2b starts from these too; SHA-256 and BLAKE2s from their high halves.
const SHA512: [u64; 8] = [
    0x6A09_E667_F3BC_C908,
    0xBB67_AE85_84CA_A73B,
    0x3C6E_F372_FE94_F82B,
    0xA54F_F53A_5F1D_36F1,
    0x510E_527F_ADE6_82D1,
    0x9B05_688C_2B3E_6C1F,
    0x1F83_D9AB_FB41_BD6B,
    0x5BE0_CD19_137E_2179,
];

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum Algorithm {
    #[default]
    Md5,
    Sha1,
    Sha224,
    Sha256,
    Sha384,
    Sha512,
    Sha3_224,
    Sha3_256,
    Sha3_384,
    Sha3_512,
    Shake128,
    Shake256,
    Blake2b,
    Blake2s,
}

use Algorithm::*;

/// Name, block size and digest size, in the order of the enum.
const ALGORITHMS: [(Algorithm, &str, u8, u8); 14] = [
    (Md5, "md5", 64, 16),
    (Sha1, "sha1", 64, 20),
    (Sha224, "sha224", 64, 28),
    (Sha256, "sha256", 64, 32),
    (Sha384, "sha384", 128, 48),
    (Sha512, "sha512", 128, 64),
    (Sha3_224, "sha3_224", 144, 28),
    (Sha3_256, "sha3_256", 136, 32),
    (Sha3_384, "sha3_384", 104, 48),
    (Sha3_512, "sha3_512", 72, 64),
    (Shake128, "shake_128", 168, 0),
    (Shake256, "shake_256", 136, 0),
    (Blake2b, "blake2b", 128, 64),
    (Blake2s, "blake2s", 64, 32),
];

impl Algorithm {
    pub fn all() -> impl Iterator<Item = Algorithm> {
        ALGORITHMS.iter().map(|entry| entry.0)
    }

    /// Ignores case and punctuation, so `SHA-256` is found.
    pub fn named(name: &[u8]) -> Option<Algorithm> {
        fn letters(name: &[u8]) -> impl Iterator<Item = u8> {
            name.iter().filter(|byte| !matches!(byte, b'-' | b'_')).map(u8::to_ascii_lowercase)
        }
        Self::all().find(|algorithm| letters(algorithm.name().as_bytes()).eq(letters(name)))
    }

    pub fn name(self) -> &'static str {
        ALGORITHMS[self as usize].1
    }

    pub fn block_size(self) -> usize {
        ALGORITHMS[self as usize].2.into()
    }

    /// Zero if the caller chooses the length.
    pub fn digest_size(self) -> usize {
        ALGORITHMS[self as usize].3.into()
    }

    fn word_size(self) -> usize {
        if self.block_size() == 64 { 4 } else { 8 }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Hasher {
    algorithm: Algorithm,
    digest_size: u8,
    last_node: bool,
    state: [u64; 25],
    absorbed: u64,
    /// The last block, even if it is whole, since BLAKE2 treats the last one differently.
    pending: Vec<u8>,
}

/// What BLAKE2 can be tuned with. Salt and person are cut or padded to a quarter of the largest digest.
pub struct Blake2Parameters<'a> {
    pub digest_size: u8,
    pub key: &'a [u8],
    pub salt: &'a [u8],
    pub person: &'a [u8],
    pub fanout: u8,
    pub depth: u8,
    pub leaf_size: u32,
    pub node_offset: u64,
    pub node_depth: u8,
    pub inner_size: u8,
    pub last_node: bool,
}

impl Hasher {
    pub fn new(algorithm: Algorithm) -> Hasher {
        let mut state = [0; 25];
        match algorithm {
            Md5 | Sha1 => state[..5].copy_from_slice(&MD5_AND_SHA1),
            Sha224 | Sha384 => state[..8].copy_from_slice(&SHA384),
            Sha512 | Blake2b => state[..8].copy_from_slice(&SHA512),
            Sha256 | Blake2s => state[..8].copy_from_slice(&SHA512.map(|word| word >> 32)),
            _ => {}
        }
        let mut hasher = Hasher { algorithm, digest_size: algorithm.digest_size() as u8, state, ..Hasher::default() };
        if matches!(algorithm, Blake2b | Blake2s) {
            hasher.mix_in(&[hasher.digest_size, 0, 1, 1]);
        }
        hasher
    }

    pub fn blake2(algorithm: Algorithm, given: &Blake2Parameters) -> Hasher {
        let mut hasher = Hasher::new(algorithm);
        // Mixing the default parameters in again takes them out.
        hasher.mix_in(&[hasher.digest_size, 0, 1, 1]);
        let quarter = algorithm.digest_size() / 4;
        let mut block = vec![given.digest_size, given.key.len() as u8, given.fanout, given.depth];
        block.extend(given.leaf_size.to_le_bytes());
        block.extend(&given.node_offset.to_le_bytes()[..if algorithm == Blake2b { 8 } else { 6 }]);
        block.extend([given.node_depth, given.inner_size]);
        for (place, part) in [(2, given.salt), (3, given.person)] {
            block.resize(place * quarter, 0);
            block.extend(part.iter().take(quarter));
        }
        hasher.mix_in(&block);
        (hasher.digest_size, hasher.last_node) = (given.digest_size, given.last_node);
        hasher.pending.extend(given.key);
        hasher.pending.resize(given.key.len().next_multiple_of(algorithm.block_size()), 0);
        hasher
    }

    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    pub fn digest_size(&self) -> usize {
        self.digest_size.into()
    }

    /// Exclusive-ors little-endian words into the state.
    fn mix_in(&mut self, bytes: &[u8]) {
        for (word, bytes) in self.state.iter_mut().zip(bytes.chunks(self.algorithm.word_size())) {
            *word ^= crate::scalar::read_unsigned(bytes, false);
        }
    }

    fn with_short_words<const N: usize>(&mut self, compress: impl FnOnce(&mut [u32; N])) {
        let mut words = std::array::from_fn(|at| self.state[at] as u32);
        compress(&mut words);
        self.state[..N].copy_from_slice(&words.map(u64::from));
    }

    fn permute(&mut self) {
        keccak::Keccak::new().with_f1600(|permute| permute(&mut self.state));
    }

    fn compress_blake2(&mut self, block: &[u8], last: bool) {
        let compress = if self.algorithm == Blake2b { blake2::compress_b } else { blake2::compress_s };
        self.absorbed = self.absorbed.wrapping_add(block.len() as u64);
        let mut padded = [0; 128];
        padded.iter_mut().zip(block).for_each(|(to, from)| *to = *from);
        compress(&mut self.state, &padded, self.absorbed, [last, last && self.last_node]);
    }

    fn absorb(&mut self, data: &[u8]) {
        let blocks = data.chunks_exact(self.algorithm.block_size());
        match self.algorithm {
            Md5 => self.with_short_words(|words| md5::block_api::compress(words, data.as_chunks().0)),
            Sha1 => self.with_short_words(|words| sha1::block_api::compress(words, data.as_chunks().0)),
            Sha224 | Sha256 => self.with_short_words(|words| sha2::block_api::compress256(words, data.as_chunks().0)),
            Sha384 | Sha512 => sha2::block_api::compress512(&mut self.state.as_chunks_mut().0[0], data.as_chunks().0),
            Blake2b | Blake2s => return blocks.for_each(|block| self.compress_blake2(block, false)),
            _ => blocks.for_each(|block| {
                self.mix_in(block);
                self.permute();
            }),
        }
        self.absorbed = self.absorbed.wrapping_add(data.len() as u64);
    }

    pub fn update(&mut self, mut data: &[u8]) {
        let block = self.algorithm.block_size();
        let mut pending = std::mem::take(&mut self.pending);
        if !pending.is_empty() {
            let filling;
            (filling, data) = data.split_at(block.saturating_sub(pending.len()).min(data.len()));
            pending.extend_from_slice(filling);
        }
        if !data.is_empty() {
            let (blocks, last) = data.split_at((data.len() - 1) / block * block);
            self.absorb(&pending);
            self.absorb(blocks);
            last.clone_into(&mut pending);
        }
        self.pending = pending;
    }

    pub fn digest(&self) -> Vec<u8> {
        let mut out = vec![0; self.digest_size()];
        self.clone().finish().squeeze(&mut out);
        out
    }

    pub fn finish(mut self) -> Output {
        let block = self.algorithm.block_size();
        let mut last = std::mem::take(&mut self.pending);
        match self.algorithm {
            Blake2b | Blake2s => self.compress_blake2(&last, true),
            Md5 | Sha1 | Sha224 | Sha256 | Sha384 | Sha512 => {
                let bits = self.absorbed.wrapping_add(last.len() as u64).wrapping_mul(8);
                last.push(0x80);
                last.resize((last.len() + block / 8).next_multiple_of(block) - 8, 0);
                last.extend(if self.algorithm == Md5 { bits.to_le_bytes() } else { bits.to_be_bytes() });
                self.absorb(&last);
            }
            _ => {
                last.push(if self.digest_size == 0 { 0x1F } else { 0x06 });
                last.resize(last.len().next_multiple_of(block), 0);
                last.iter_mut().rev().take(1).for_each(|byte| *byte |= 0x80);
                self.absorb(&last);
            }
        }
        Output(self)
    }
}

/// A finished hash.
pub struct Output(Hasher);

impl Output {
    /// Fills `out` with the digest. SHAKE goes on for ever, if each call takes whole blocks.
    pub fn squeeze(&mut self, out: &mut [u8]) {
        let algorithm = self.0.algorithm;
        let word_size = algorithm.word_size();
        for block in out.chunks_mut(algorithm.block_size()) {
            for (bytes, &word) in block.chunks_mut(word_size).zip(&self.0.state) {
                crate::scalar::write(bytes, word, matches!(algorithm, Sha1 | Sha224 | Sha256 | Sha384 | Sha512));
            }
            if matches!(algorithm, Shake128 | Shake256) {
                self.0.permute();
            }
        }
    }
}

/// HMAC (RFC 2104).
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Hmac {
    pub inner: Hasher,
    outer: Hasher,
}

impl Hmac {
    pub fn new(algorithm: Algorithm, key: &[u8]) -> Hmac {
        let hash_of = |data: &[u8]| {
            let mut hasher = Hasher::new(algorithm);
            hasher.update(data);
            hasher
        };
        let mut key = if key.len() > algorithm.block_size() { hash_of(key).digest() } else { key.to_vec() };
        key.resize(algorithm.block_size(), 0);
        let [inner, outer] = [0x36, 0x5C].map(|pad| hash_of(&key.iter().map(|byte| byte ^ pad).collect::<Vec<_>>()));
        Hmac { inner, outer }
    }

    pub fn digest(&self) -> Vec<u8> {
        let mut outer = self.outer.clone();
        outer.update(&self.inner.digest());
        outer.digest()
    }
}
