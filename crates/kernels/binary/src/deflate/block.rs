//! Writing a block in whichever of the three forms is smallest.

use super::{END_OF_BLOCK, LENGTH_ORDER, distance_base, fixed_lengths, huffman, length_base};

pub struct BitWriter<'a> {
    pub out: &'a mut Vec<u8>,
    /// Fewer than eight bits that wait for the rest of their byte.
    pub bits: u32,
    pub held: u32,
}

impl BitWriter<'_> {
    #[inline]
    pub fn write(&mut self, value: usize, count: u32) {
        self.bits |= (value as u32) << self.held;
        self.held += count;
        while self.held >= 8 {
            self.out.push(self.bits as u8);
            (self.bits, self.held) = (self.bits >> 8, self.held - 8);
        }
    }

    pub fn align(&mut self) {
        self.write(0, (8 - self.held) % 8);
    }

    pub fn write_stored(&mut self, mut data: &[u8], last: bool) {
        loop {
            let piece;
            (piece, data) = data.split_at(data.len().min(0xFFFF));
            self.write((last && data.is_empty()).into(), 3);
            self.align();
            self.write(piece.len(), 16);
            self.write(piece.len() ^ 0xFFFF, 16);
            self.out.extend_from_slice(piece);
            if data.is_empty() {
                return;
            }
        }
    }

    fn write_tokens(&mut self, tokens: &[Token], literal_lengths: &[u8], distance_lengths: &[u8]) {
        let (literals, distances) = (huffman::codes(literal_lengths), huffman::codes(distance_lengths));
        for token in tokens.iter().chain([&Token::END]) {
            let symbol = token.symbol();
            self.write(literals[symbol].into(), literal_lengths[symbol].into());
            if token.distance > 0 {
                let (base, extra) = length_base(symbol - 257);
                self.write(usize::from(token.value) - base, extra);
                let symbol = token.distance_symbol();
                self.write(distances[symbol].into(), distance_lengths[symbol].into());
                let (base, extra) = distance_base(symbol);
                self.write(usize::from(token.distance) - base, extra);
            }
        }
    }

    pub fn write_fixed(&mut self, tokens: &[Token], last: bool) {
        self.write(2 + usize::from(last), 3);
        self.write_tokens(tokens, &fixed_lengths(), &[5; 30]);
    }

    /// Writes the block whose `tokens` spell `data`.
    pub fn write_block(&mut self, tokens: &[Token], data: &[u8], only_fixed: bool, last: bool) {
        let (mut literal_counts, mut distance_counts, mut extra_bits) = ([0; 286], [0; 30], 0);
        for token in tokens.iter().chain([&Token::END]) {
            literal_counts[token.symbol()] += 1;
            if token.distance > 0 {
                distance_counts[token.distance_symbol()] += 1;
                extra_bits += length_base(token.symbol() - 257).1 + distance_base(token.distance_symbol()).1;
            }
        }
        let (literals, distances) = (huffman::lengths(&literal_counts, 15), huffman::lengths(&distance_counts, 15));
        let runs = [run_lengths(&literals), run_lengths(&distances)].concat();
        let mut run_counts = [0; 19];
        runs.iter().for_each(|run| run_counts[run.symbol] += 1);
        let mut run_code = huffman::lengths(&run_counts, 7);
        run_code.resize(19, 0);
        let listed = LENGTH_ORDER.iter().rposition(|&symbol| run_code[symbol] > 0).map_or(4, |at| (at + 1).max(4));

        let cost =
            |counts: &[u32], lengths: &[u8]| counts.iter().zip(lengths).map(|(n, &bits)| n * u32::from(bits)).sum();
        let bytes = |parts: &[u32]| (parts.iter().sum::<u32>() + extra_bits + 3).div_ceil(8) as usize;
        let header =
            14 + 3 * listed as u32 + cost(&run_counts, &run_code) + runs.iter().map(|run| run.bits).sum::<u32>();
        let dynamic = bytes(&[header, cost(&literal_counts, &literals), cost(&distance_counts, &distances)]);
        let fixed = bytes(&[cost(&literal_counts, &fixed_lengths()), cost(&distance_counts, &[5; 30])]);
        let use_fixed = only_fixed || fixed <= dynamic;
        if data.len() + 4 <= if use_fixed { fixed } else { dynamic } {
            return self.write_stored(data, last);
        }
        if use_fixed {
            return self.write_fixed(tokens, last);
        }
        self.write(4 + usize::from(last), 3);
        self.write(literals.len() - 257, 5);
        self.write(distances.len() - 1, 5);
        self.write(listed - 4, 4);
        LENGTH_ORDER[..listed].iter().for_each(|&symbol| self.write(run_code[symbol].into(), 3));
        let codes = huffman::codes(&run_code);
        for run in runs {
            self.write(codes[run.symbol].into(), run_code[run.symbol].into());
            self.write(run.extra, run.bits);
        }
        self.write_tokens(tokens, &literals, &distances);
    }
}

/// A literal byte if the distance is zero, else a match whose length is `value`.
#[derive(Clone, Copy)]
pub struct Token {
    pub value: u16,
    pub distance: u16,
}

impl Token {
    const END: Token = Token { value: END_OF_BLOCK as u16, distance: 0 };

    #[inline]
    fn symbol(self) -> usize {
        match usize::from(self.value) {
            literal if self.distance == 0 => literal,
            258 => 285,
            length => {
                let extra = ((length - 3) | 4).ilog2() as usize - 2;
                257 + 4 * extra + ((length - 3) >> extra)
            }
        }
    }

    #[inline]
    fn distance_symbol(self) -> usize {
        let back = usize::from(self.distance) - 1;
        let extra = (back | 2).ilog2() as usize - 1;
        2 * extra + (back >> extra)
    }
}

/// A code length, or a repetition of one, with its extra bits.
#[derive(Clone, Copy)]
struct Run {
    symbol: usize,
    extra: usize,
    bits: u32,
}

fn run_lengths(lengths: &[u8]) -> Vec<Run> {
    let mut runs = Vec::new();
    for equal in lengths.chunk_by(u8::eq) {
        let plain = Run { symbol: equal[0].into(), extra: 0, bits: 0 };
        runs.extend((plain.symbol != 0).then_some(plain));
        for piece in equal[usize::from(plain.symbol != 0)..].chunks(if plain.symbol == 0 { 138 } else { 6 }) {
            match piece.len() {
                count @ 0..3 => runs.extend(std::iter::repeat_n(plain, count)),
                count if plain.symbol != 0 => runs.push(Run { symbol: 16, extra: count - 3, bits: 2 }),
                count @ 3..11 => runs.push(Run { symbol: 17, extra: count - 3, bits: 3 }),
                count => runs.push(Run { symbol: 18, extra: count - 11, bits: 7 }),
            }
        }
    }
    runs
}
