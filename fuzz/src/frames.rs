//! pandas's parsers of CSV, dates and JSON numbers. `crates/kernels/frames/tests/parsers.rs` includes this too.

use montane_frames::csv::cells::Notation;
use montane_frames::csv::{Dialect, Table};
use montane_frames::json;
use montane_frames::time::format::Formatter;
use montane_frames::time::parse;
use montane_frames::time::pattern::Pattern;

/// The first byte chooses the dialect.
pub const SEEDS: [&[u8]; 6] = [
    b"\0a,b\r\n\"x\"\"y\",1.5e3\n\n  \n,",
    b"\xff a \\  b # c~\"d\\\" e\" ~",
    b"\x002020-02-29T10:00:00.123456789+01:00",
    b"\0%d %b %Y %I:%M %p %z\n29 Feb 2020 1:05 pm -0330",
    b"\0-1 days +02:00:00.5",
    b"\0-18446744073709551615.25e-3",
];

fn dialect(bits: u8) -> Dialect {
    let has = |bit: u8| bits >> bit & 1 == 1;
    Dialect {
        delimiter: (!has(0)).then_some(b','),
        quote: Some(b'"'),
        double_quote: !has(1),
        escape: has(2).then_some(b'\\'),
        comment: has(3).then_some(b'#'),
        terminator: has(4).then_some(b'~'),
        skip_initial_space: has(5),
        skip_blank_lines: !has(6),
    }
}

/// The rows up to the first error, and whether there was one.
fn rows(text: &[u8], dialect: Dialect, piece: usize) -> (Vec<Vec<Vec<u8>>>, bool) {
    let (mut table, mut rows) = (Table::new(dialect), Vec::new());
    for bytes in text.chunks(piece).chain([&[][..]]) {
        table.feed(bytes).unwrap();
        table.skip(1);
        let failed = table.lines > 0 && table.split(usize::MAX, u64::MAX, usize::MAX).is_err();
        let fields = |row| (0..table.width(row)).map(|column| table.field(row, column).to_vec()).collect();
        rows.extend((0..table.rows()).map(fields));
        table.drop_rows(usize::MAX);
        if failed {
            return (rows, true);
        }
    }
    assert_eq!(table.pending(), 0);
    (rows, false)
}

/// Panics on a fault.
pub fn run(data: &[u8]) {
    let Some((&bits, text)) = data.split_first() else { return };
    let whole = rows(text, dialect(bits), usize::MAX);
    assert_eq!(whole, rows(text, dialect(bits), 1), "how the input arrives makes no difference");

    let plain = Notation { decimal: b'.', thousands: None };
    if let Some(number) = plain.float(text, &mut Vec::new()) {
        assert_eq!(Ok(number), str::from_utf8(text).unwrap().trim().parse());
    }
    let continental = Notation { decimal: b',', thousands: Some(b'.') };
    let _ = (continental.integer(text), continental.float(text, &mut Vec::new()));
    let _ = (json::read::number(text, false), json::read::number(text, true), parse::duration(text));

    let (format, value) = text.split_at(text.iter().position(|byte| *byte == b'\n').unwrap_or(0));
    let formatted = Pattern { format, exact: bits & 1 == 0, is_iso: bits & 2 == 0 }.read(value.trim_ascii_start());
    for parsed in [parse::any(text, false), parse::any(text, true), formatted].into_iter().flatten() {
        let mut printed = Vec::new();
        Formatter { format: b"%Y-%m-%dT%H:%M:%S.%N", frequency: None }.write(&mut printed, parsed.wall, None);
        assert_eq!(parse::iso(&printed).map(|again| again.wall), Some(parsed.wall));
    }
}
