//! Checksums. Each continues from the `value` of the data before.

pub fn crc32(value: u32, data: &[u8]) -> u32 {
    let mut crc = crc32fast::Hasher::new_with_initial(value);
    crc.update(data);
    crc.finalize()
}

pub fn adler32(value: u32, data: &[u8]) -> u32 {
    let mut adler = adler2::Adler32::from_checksum(value);
    adler.write_slice(data);
    adler.checksum()
}

/// CRC-CCITT, with the polynomial 0x1021.
pub fn crc16(value: u16, data: &[u8]) -> u16 {
    data.iter().fold(value, |crc, &byte| {
        let mixed = crc >> 8 ^ u16::from(byte);
        let mixed = mixed ^ mixed >> 4;
        crc << 8 ^ mixed << 12 ^ mixed << 5 ^ mixed
    })
}
