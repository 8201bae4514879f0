//! One line of uuencoding: a length, then six bits in each character.

pub fn encode(out: &mut Vec<u8>, data: &[u8], backtick: bool) -> Result<(), String> {
    if data.len() > 45 {
        return Err("At most 45 bytes at once".into());
    }
    let values = std::iter::once(data.len() as u8).chain(data.chunks(3).flat_map(super::base64::sextets));
    out.extend(values.map(|value| if backtick && value == 0 { b'`' } else { b' ' + value }));
    out.push(b'\n');
    Ok(())
}

pub fn decode(out: &mut Vec<u8>, line: &[u8]) -> Result<(), String> {
    let mut chars = line.iter().copied();
    let end = out.len() + usize::from(chars.next().ok_or("Missing length byte")?.wrapping_sub(b' ') & 63);
    let (mut bits, mut held) = (0u32, 0);
    while out.len() < end {
        let value = match chars.next() {
            // Mailers drop the spaces at the end of a line.
            None | Some(b'\n' | b'\r') => 0,
            Some(char @ b' '..=b'`') => (char - b' ') & 63,
            Some(_) => return Err("Illegal char".into()),
        };
        (bits, held) = (bits << 6 | u32::from(value), held + 6);
        if held >= 8 {
            held -= 8;
            out.push((bits >> held) as u8);
        }
    }
    if chars.all(|char| b" `\n\r".contains(&char)) { Ok(()) } else { Err("Trailing garbage".into()) }
}
