//! `strftime`, with the directives that pandas adds and for any year.

use std::io::Write;

use montane_time::Tm;
use montane_time::civil::SECOND;
use montane_time::strftime::{Moment, write_part};

use super::period::Frequency;
use super::{Instant, day_of, weekday};

pub struct Formatter<'a> {
    pub format: &'a [u8],
    /// For periods, which give `%f`, `%F`, `%l`, `%n`, `%q` and `%u` their own meanings.
    pub frequency: Option<Frequency>,
}

#[inline]
fn digits<const N: usize>(out: &mut Vec<u8>, mut value: u32) {
    let mut text = [0; N];
    for digit in text.iter_mut().rev() {
        (*digit, value) = (b'0' + (value % 10) as u8, value / 10);
    }
    out.extend_from_slice(&text);
}

#[inline]
fn year(out: &mut Vec<u8>, year: i64) {
    if (0..10_000).contains(&year) {
        digits::<4>(out, year as u32);
    } else {
        let _ = write!(out, "{year:04}");
    }
}

impl Formatter<'_> {
    /// `offset` is in seconds east of UTC.
    pub fn write(&self, out: &mut Vec<u8>, wall: Instant, offset: Option<i64>) {
        let (parts, mut format) = (wall.parts(), self.format);
        loop {
            format = match format {
                [] => return,
                [b'%', letter, rest @ ..] if self.write_common(out, *letter, &parts, wall) => rest,
                [b'%', ..] => write_part(out, format, &moment(parts, wall, offset)),
                [byte, rest @ ..] => {
                    out.push(*byte);
                    rest
                }
            };
        }
    }

    #[inline]
    fn write_common(&self, out: &mut Vec<u8>, letter: u8, parts: &[i64; 6], wall: Instant) -> bool {
        match (letter, self.frequency) {
            (b'Y', _) => year(out, parts[0]),
            (b'm', _) => digits::<2>(out, parts[1] as u32),
            (b'd', _) => digits::<2>(out, parts[2] as u32),
            (b'H', _) => digits::<2>(out, parts[3] as u32),
            (b'M', _) => digits::<2>(out, parts[4] as u32),
            (b'S', _) => digits::<2>(out, parts[5] as u32),
            (b'L', None) | (b'l', Some(_)) => digits::<3>(out, wall.nanos / 1_000_000),
            (b'f', None) | (b'u', Some(_)) => digits::<6>(out, wall.nanos / 1000),
            (b'N', _) | (b'n', Some(_)) => digits::<9>(out, wall.nanos),
            (b'q', Some(frequency)) => digits::<1>(out, frequency.quarter(wall).1 as u32),
            (b'f', Some(frequency)) => digits::<2>(out, frequency.quarter(wall).0.rem_euclid(100) as u32),
            (b'F', Some(frequency)) => year(out, frequency.quarter(wall).0),
            _ => return false,
        }
        true
    }
}

fn moment([year, month, day, hour, minute, second]: [i64; 6], wall: Instant, offset: Option<i64>) -> Moment<'static> {
    let (weekday, year_day) = (weekday(wall.day()), wall.day() - day_of(year, 1, 0));
    Moment {
        tm: Tm { year, month, day, hour, minute, second, weekday, year_day, is_dst: -1 },
        microsecond: Some((wall.nanos / 1000).into()),
        offset: offset.map(|offset| offset * SECOND),
        zone_name: b"",
        timestamp: wall.seconds.saturating_sub(offset.unwrap_or(0)),
    }
}
