use montane_binary::deflate::{Compressor, Decompressor, Flush, Settings, Strategy, Wrapper};

fn sample() -> Vec<u8> {
    (0..3000u32).flat_map(|n| format!("{} {}, ", n * n % 251, "ab".repeat(n as usize % 7)).into_bytes()).collect()
}

fn compress(data: &[u8], wrapper: Wrapper, level: u8) -> Vec<u8> {
    let settings = Settings { wrapper, level, window_bits: 15, memory_level: 4, strategy: Strategy::Default };
    let mut out = Vec::new();
    Compressor::new(settings, b"").write(&mut out, data, Flush::Finish, |_| Ok::<_, ()>(())).unwrap();
    out
}

#[test]
fn streams_resume_at_any_input_or_output_boundary() {
    let data = sample();
    for (wrapper, level) in [(Wrapper::None, 0), (Wrapper::Zlib, 1), (Wrapper::Gzip, 6)] {
        let packed = compress(&data, wrapper, level);
        let (mut stream, mut out, mut at) = (Decompressor::new(Some(wrapper), 15, None), Vec::new(), 0);
        while !stream.is_finished() {
            at += stream.read(&mut out, &packed[at..packed.len().min(at + 1 + at % 9)], 1 + at % 50).unwrap();
        }
        assert!(out == data && at == packed.len());
    }
}

#[test]
fn damage_is_never_mistaken_for_success() {
    let data = &sample()[..2000];
    let packed = compress(data, Wrapper::Zlib, 6);
    for at in 0..packed.len() - 5 {
        let mut damaged = packed.clone();
        damaged[at] ^= 0x55;
        let (mut stream, mut out) = (Decompressor::new(None, 0, None), Vec::new());
        assert!(stream.read(&mut out, &damaged, 1 << 16).is_err() || !stream.is_finished() || out == data);
    }
}
