//! Round trips over data of many shapes, and what happens to a stream that is saved, damaged or stopped.

use montane_compression::{Compressor, Cost, Decompressor, Error, Flush, Format, Source, bz2, lzma, zstd};

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    /// Literals from an alphabet of any size and skew, among runs and repeats.
    fn data(&mut self, len: usize) -> Vec<u8> {
        let (alphabet, skew, repeats) = (1 + self.below(256), self.below(3), self.below(4));
        let mut data = Vec::new();
        while data.len() < len {
            if !data.is_empty() && self.below(4) < repeats {
                let (distance, longest) = (1 + self.below(data.len()), 1 << self.below(10));
                (0..self.below(longest)).for_each(|_| data.push(data[data.len() - distance]));
            }
            data.push((0..skew).fold(self.below(alphabet), |most, _| self.below(most + 1)) as u8);
        }
        data
    }
}

fn free(_: Cost) -> bool {
    true
}

fn zstandard(level: i32, window_log: u8, dictionary: &[u8]) -> (Format, Source) {
    let options = zstd::Options { level, window_log, content_size: None, has_checksum: true, names_dictionary: true };
    let source = zstd::Source { dictionary: dictionary.to_vec(), max_window_log: 27 };
    (Format::Zstd(zstd::Encoder::new(options, dictionary).unwrap()), Source::Zstd(source))
}

fn formats() -> [(Format, Source); 3] {
    let filters = vec![lzma::Filter { id: 0x21, options: lzma::preset(0) }];
    let source = lzma::Source { container: lzma::Container::Either, memory_limit: u64::MAX, filters: Vec::new() };
    let xz = Format::Lzma(lzma::Encoder::new(lzma::Container::Xz, 4, filters).unwrap());
    [(Format::Bz2(bz2::Encoder::new(1)), Source::Bz2), (xz, Source::Lzma(source)), zstandard(3, 31, &[])]
}

fn pack(format: Format, data: &[u8]) -> Vec<u8> {
    Compressor::new(format).write(data, Flush::End, &mut free).unwrap()
}

fn unpack(source: Source, packed: &[u8]) -> Result<Vec<u8>, Error> {
    let mut stream = Decompressor::new(source)?;
    let data = stream.read(packed, usize::MAX, usize::MAX, &mut free)?;
    if stream.is_finished() { Ok(data) } else { Err(Error::Corrupt) }
}

fn reloaded(stream: &Decompressor) -> Decompressor {
    postcard::from_bytes(&postcard::to_allocvec(stream).unwrap()).unwrap()
}

#[test]
fn zstandard_codes_blocks_of_every_shape() {
    let mut random = Random(1);
    let mut samples = vec![b"ab".repeat(70_000), [&b"abcdefg"[..], &b"aabcdefg".repeat(3000)].concat()];
    samples.extend((0..400).map(|round| random.data(round * 20)));
    for data in samples {
        let dictionary = &data[..data.len() * random.below(2) / 2];
        let (format, source) = zstandard(random.below(10) as i32, 10 + random.below(12) as u8, dictionary);
        assert!(unpack(source, &pack(format, &data)) == Ok(data));
    }
}

#[test]
fn data_of_several_segments_comes_back() {
    let data = [Random(2).data(150_000), vec![7; 4 << 20]].concat();
    for (format, source) in formats() {
        assert!(unpack(source, &pack(format, &data)).as_ref() == Ok(&data));
    }
}

#[test]
fn a_saved_stream_goes_on_unless_it_has_forgotten_its_input() {
    let data = Random(3).data(5000);
    for (format, source) in formats() {
        let (packed, mut stream) = (pack(format, &data), Decompressor::new(source.clone()).unwrap());
        let mut out = Vec::new();
        for piece in packed.chunks(packed.len() / 5).chain([&[][..]; 5]) {
            stream = reloaded(&stream);
            if !stream.is_finished() {
                out.extend(stream.read(piece, 1500, usize::MAX, &mut free).unwrap());
            }
        }
        assert!(stream.is_finished() && out == data);

        let mut stream = Decompressor::new(source).unwrap();
        stream.read(&packed[..40], usize::MAX, 10, &mut free).unwrap();
        assert_eq!(reloaded(&stream).read(&[], 1, 10, &mut free), Err(Error::Forgotten));
    }
}

#[test]
fn damage_never_gives_other_data() {
    let mut random = Random(4);
    let data = random.data(1500);
    for (format, source) in formats() {
        let packed = pack(format, &data);
        for _ in 0..300 {
            let mut damaged = packed.clone();
            damaged[random.below(packed.len())] ^= 1 << random.below(8);
            assert!(unpack(source.clone(), &damaged).ok().is_none_or(|out| out == data));
        }
    }
}

#[test]
fn a_bomb_stops_where_the_budget_says() {
    for (format, source) in formats() {
        let packed = pack(format, &vec![0; 4 << 20]);
        let mut stream = Decompressor::new(source).unwrap();
        assert_eq!(stream.read(&packed, usize::MAX, 0, &mut |cost| cost.memory < 5 << 20), Err(Error::Stopped));
    }
}
