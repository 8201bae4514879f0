//! The opcodes that protocols 4 and 5 write, and how they are laid out.

pub const MARK: u8 = b'(';
pub const STOP: u8 = b'.';
pub const POP: u8 = b'0';
pub const POP_MARK: u8 = b'1';
pub const BININT: u8 = b'J';
pub const BININT1: u8 = b'K';
pub const BININT2: u8 = b'M';
pub const NONE: u8 = b'N';
pub const REDUCE: u8 = b'R';
pub const BINUNICODE: u8 = b'X';
pub const APPEND: u8 = b'a';
pub const BUILD: u8 = b'b';
pub const EMPTY_DICT: u8 = b'}';
pub const APPENDS: u8 = b'e';
pub const BINGET: u8 = b'h';
pub const LONG_BINGET: u8 = b'j';
pub const EMPTY_LIST: u8 = b']';
pub const SETITEM: u8 = b's';
pub const TUPLE: u8 = b't';
pub const EMPTY_TUPLE: u8 = b')';
pub const SETITEMS: u8 = b'u';
pub const BINFLOAT: u8 = b'G';
pub const BINBYTES: u8 = b'B';
pub const SHORT_BINBYTES: u8 = b'C';
pub const PROTO: u8 = 0x80;
pub const NEWOBJ: u8 = 0x81;
pub const TUPLE1: u8 = 0x85;
pub const TUPLE3: u8 = 0x87;
pub const NEWTRUE: u8 = 0x88;
pub const NEWFALSE: u8 = 0x89;
pub const LONG1: u8 = 0x8a;
pub const LONG4: u8 = 0x8b;
pub const SHORT_BINUNICODE: u8 = 0x8c;
pub const EMPTY_SET: u8 = 0x8f;
pub const ADDITEMS: u8 = 0x90;
pub const FROZENSET: u8 = 0x91;
pub const NEWOBJ_EX: u8 = 0x92;
pub const STACK_GLOBAL: u8 = 0x93;
pub const MEMOIZE: u8 = 0x94;
pub const FRAME: u8 = 0x95;
pub const BYTEARRAY8: u8 = 0x96;

pub struct Instruction<'a> {
    pub opcode: u8,
    /// What follows the opcode, as a little-endian number.
    pub number: u64,
    /// The bytes that the number counts, if it does.
    pub body: &'a [u8],
    pub size: usize,
}

/// The instruction that `data` starts with. Otherwise how many more bytes it needs at least, or `None` if it is unknown.
#[inline(always)]
pub fn decode(data: &[u8]) -> Result<Instruction<'_>, Option<usize>> {
    let (&opcode, rest) = data.split_first().ok_or(Some(1))?;
    let (width, has_body) = match opcode {
        MARK
        | STOP
        | POP
        | POP_MARK
        | NONE
        | REDUCE
        | APPEND
        | BUILD
        | EMPTY_DICT
        | APPENDS
        | EMPTY_LIST
        | SETITEM
        | TUPLE
        | EMPTY_TUPLE
        | SETITEMS
        | NEWOBJ
        | TUPLE1..=NEWFALSE
        | EMPTY_SET..=MEMOIZE => {
            return Ok(Instruction { opcode, number: 0, body: &[], size: 1 });
        }
        BININT1 | BINGET | PROTO => (1, false),
        BININT2 => (2, false),
        BININT | LONG_BINGET => (4, false),
        BINFLOAT => (8, false),
        SHORT_BINBYTES | SHORT_BINUNICODE | LONG1 => (1, true),
        BINBYTES | BINUNICODE | LONG4 => (4, true),
        BYTEARRAY8 | FRAME => (8, true),
        _ => return Err(None),
    };
    let (digits, rest) = rest.split_at_checked(width).ok_or_else(|| Some(width - rest.len()))?;
    let number = digits.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
    let len =
        if has_body { usize::try_from(number).ok().filter(|&len| len < i32::MAX as usize).ok_or(None)? } else { 0 };
    let body = rest.get(..len).ok_or_else(|| Some(len - rest.len()))?;
    // The body of a frame is more instructions.
    Ok(Instruction { opcode, number, body, size: 1 + width + if opcode == FRAME { 0 } else { len } })
}

pub fn scan(data: &[u8], mut position: usize) -> (usize, Option<usize>) {
    loop {
        let Instruction { opcode, number, size, .. } = match decode(&data[position..]) {
            Ok(instruction) => instruction,
            Err(missing) => return (position, missing),
        };
        if (opcode == PROTO) != (position == 0) || opcode == PROTO && !matches!(number, 4 | 5) {
            return (position, None);
        }
        position += size;
        if opcode == STOP {
            return (position, Some(0));
        }
    }
}
