//! The format strings of `struct`. Native sizes are those of 64-bit Linux on every host.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Signed,
    Unsigned,
    Pointer,
    Bool,
    Float,
    Complex,
    Char,
    Bytes,
    /// Bytes after a length byte.
    Pascal,
    Padding,
}

/// The kind and size of a format code.
#[inline]
pub fn describe(code: u8, native: bool) -> Option<(Kind, usize)> {
    let int = if code.is_ascii_lowercase() { Kind::Signed } else { Kind::Unsigned };
    Some(match code {
        b'b' | b'B' => (int, 1),
        b'h' | b'H' => (int, 2),
        b'l' | b'L' | b'n' | b'N' if native => (int, 8),
        b'i' | b'I' | b'l' | b'L' => (int, 4),
        b'q' | b'Q' => (int, 8),
        b'P' if native => (Kind::Pointer, 8),
        b'?' => (Kind::Bool, 1),
        b'e' => (Kind::Float, 2),
        b'f' => (Kind::Float, 4),
        b'd' => (Kind::Float, 8),
        b'F' => (Kind::Complex, 8),
        b'D' => (Kind::Complex, 16),
        b'c' => (Kind::Char, 1),
        b's' => (Kind::Bytes, 1),
        b'p' => (Kind::Pascal, 1),
        b'x' => (Kind::Padding, 1),
        _ => return None,
    })
}

/// `count` values of `size` bytes each, from `offset` on.
#[derive(Clone, Copy)]
pub struct Run {
    pub code: u8,
    pub kind: Kind,
    pub offset: usize,
    pub size: usize,
    pub count: usize,
}

#[derive(Clone, Default)]
pub struct Layout {
    pub big_endian: bool,
    pub size: usize,
    pub values: usize,
    runs: Vec<Run>,
}

impl Layout {
    /// Fails with the message of a `struct.error`.
    pub fn parse(format: &[u8]) -> Result<Layout, &'static str> {
        const TOO_LONG: &str = "total struct size too long";
        if format.contains(&0) {
            return Err("embedded null character");
        }
        let (order, codes) = match format {
            [order @ (b'@' | b'=' | b'<' | b'>' | b'!'), codes @ ..] => (*order, codes),
            _ => (b'@', format),
        };
        let (big_endian, runs) = (matches!(order, b'>' | b'!'), Vec::with_capacity(codes.len().min(16)));
        let mut layout = Layout { big_endian, size: 0, values: 0, runs };
        let mut repeat = None;
        for &code in codes {
            if code.is_ascii_digit() {
                let tens = repeat.unwrap_or(0isize).checked_mul(10);
                repeat = Some(tens.and_then(|tens| tens.checked_add((code - b'0').into())).ok_or(TOO_LONG)?);
                continue;
            }
            if repeat.is_none() && matches!(code, 9..=13 | b' ') {
                continue;
            }
            let (kind, size) = describe(code, order == b'@').ok_or("bad char in struct format")?;
            let repeat = repeat.take().map_or(1, isize::cast_unsigned);
            let alignment = if kind == Kind::Complex { size / 2 } else { size };
            let offset = if order == b'@' { layout.size.next_multiple_of(alignment) } else { layout.size };
            let end = repeat.checked_mul(size).and_then(|bytes| bytes.checked_add(offset));
            layout.size = end.filter(|&end| isize::try_from(end).is_ok()).ok_or(TOO_LONG)?;
            let (size, count) = match kind {
                Kind::Padding => continue,
                Kind::Bytes | Kind::Pascal => (repeat, 1),
                _ => (size, repeat),
            };
            layout.values += count;
            layout.runs.push(Run { code, kind, offset, size, count });
        }
        if repeat.is_some() { Err("repeat count given without format specifier") } else { Ok(layout) }
    }

    /// Each value's run and its place in the packed bytes.
    #[inline]
    pub fn fields(&self) -> impl Iterator<Item = (&Run, std::ops::Range<usize>)> {
        let (mut runs, mut nth) = (&self.runs[..], 0);
        std::iter::from_fn(move || {
            while runs.first()?.count == nth {
                (runs, nth) = (&runs[1..], 0);
            }
            let (run, start) = (&runs[0], runs[0].offset + nth * runs[0].size);
            nth += 1;
            Some((run, start..start + run.size))
        })
    }
}
