//! The files beside a database, as <https://sqlite.org/fileformat2.html> lays them out.

const JOURNAL_MAGIC: [u8; 8] = [0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7];
const SECTOR: usize = 512;
const WAL_MAGIC: u32 = 0x377f_0682;

/// Pages that take the place of the database's own, each with its offset, and the length that it then has.
pub struct Pages<'a> {
    pub pages: Vec<(u64, &'a [u8])>,
    pub len: u64,
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn page_size(size: u32) -> Option<usize> {
    (size.is_power_of_two() && (512..=65536).contains(&size)).then_some(size as usize)
}

fn checksum(nonce: u32, page: &[u8]) -> u32 {
    page.iter().rev().skip(199).step_by(200).fold(nonce, |sum, &byte| sum.wrapping_add(byte.into()))
}

/// A rollback journal that restores these blocks of a database of `len` bytes.
pub fn write_journal<'a>(len: u64, blocks: impl Iterator<Item = (u64, &'a [u8])>) -> Vec<u8> {
    // SQLite takes the journal's word for the size of a page.
    let size = 1 << len.trailing_zeros().clamp(9, 12);
    let (mut journal, mut count) = (vec![0; SECTOR], 0);
    let pages = blocks.flat_map(|(offset, block)| (offset / size + 1..).zip(block.chunks(size as usize)));
    for (number, page) in pages.filter(|&(number, _)| number <= len / size) {
        journal.extend((number as u32).to_be_bytes());
        journal.extend_from_slice(page);
        journal.extend(checksum(0, page).to_be_bytes());
        count += 1;
    }
    let header = [count, 0, (len / size) as u32, SECTOR as u32, size as u32].map(u32::to_be_bytes);
    journal[..28].copy_from_slice(&[&JOURNAL_MAGIC, header.as_flattened()].concat());
    journal
}

/// What undoes the unfinished commit that left this journal. `None` if it is spent.
pub fn read_journal(journal: &[u8]) -> Option<Pages<'_>> {
    journal.starts_with(&JOURNAL_MAGIC).then_some(())?;
    let (sector, size) = (word(journal, 20)?.clamp(32, 65536) as usize, page_size(word(journal, 24)?)?);
    let (mut found, mut at) = (Pages { pages: Vec::new(), len: u64::from(word(journal, 16)?) * size as u64 }, 0);
    while journal.get(at..).is_some_and(|rest| rest.starts_with(&JOURNAL_MAGIC) && rest.len() >= sector) {
        let (count, nonce) = (word(journal, at + 8)?, word(journal, at + 12)?);
        at += sector;
        for _ in 0..count {
            let Some(record) = journal.get(at..at + size + 8) else { return Some(found) };
            let (number, page) = (word(record, 0)?, &record[4..4 + size]);
            if number == 0 || word(record, 4 + size) != Some(checksum(nonce, page)) {
                return Some(found);
            }
            found.pages.push((u64::from(number - 1) * size as u64, page));
            at += record.len();
        }
        at = at.next_multiple_of(sector);
    }
    Some(found)
}

/// What has been committed to a write-ahead log. `None` if nothing has.
pub fn read_log(log: &[u8]) -> Option<Pages<'_>> {
    let (header, frames) = log.split_at_checked(32)?;
    let (magic, size) = (word(header, 0).filter(|magic| magic & !1 == WAL_MAGIC)?, page_size(word(header, 8)?)?);
    let read = if magic & 1 == 1 { u32::from_be_bytes } else { u32::from_le_bytes };
    let add = |sums: (u32, u32), bytes: &[u8]| {
        bytes.as_chunks::<4>().0.as_chunks::<2>().0.iter().fold(sums, |(first, second), &[a, b]| {
            let first = first.wrapping_add(read(a)).wrapping_add(second);
            (first, second.wrapping_add(read(b)).wrapping_add(first))
        })
    };
    let (mut sums, mut pages, mut committed) = (add((0, 0), &header[..24]), Vec::new(), None);
    for frame in frames.chunks_exact(24 + size) {
        sums = add(add(sums, &frame[..8]), &frame[24..]);
        let (number, page_count) = (word(frame, 0)?, word(frame, 4)?);
        if number == 0 || frame[8..16] != header[16..24] || (word(frame, 16)?, word(frame, 20)?) != sums {
            break;
        }
        pages.push((u64::from(number - 1) * size as u64, &frame[24..]));
        if page_count > 0 {
            committed = Some((pages.len(), u64::from(page_count) * size as u64));
        }
    }
    let (count, len) = committed?;
    pages.truncate(count);
    Some(Pages { pages, len })
}
