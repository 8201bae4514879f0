//! Time zones, from the IANA database that is compiled in.
//!
//! An *instant* is a Unix time in seconds. A *wall time* is what a clock in the zone shows, counted the same way.

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase, TimeZoneTransition};

use crate::{Invalid, Result};

#[derive(Clone, Debug)]
pub struct Zone(Rules);

#[derive(Clone, Debug)]
enum Rules {
    Fixed { offset: i64, name: String },
    Changing(TimeZone),
}

/// Beyond the years that the library can represent, the nearest that it can stands in.
fn timestamp(instant: i64) -> Timestamp {
    Timestamp::from_second(instant).unwrap_or(if instant < 0 { Timestamp::MIN } else { Timestamp::MAX })
}

/// The POSIX rule on the last line of a TZif file, if the file has nothing else but its two headers.
fn sole_rule(data: &[u8]) -> Option<&[u8]> {
    const HEADER: usize = 44;
    let is_empty = |header: &[u8]| header.starts_with(b"TZif") && header.ends_with(&[0; 24]);
    let (headers, footer) = data.split_at_checked(2 * HEADER)?;
    footer.strip_prefix(b"\n")?.strip_suffix(b"\n").filter(|_| headers.chunks(HEADER).all(is_empty))
}

impl Zone {
    pub fn fixed(offset: i64, name: String) -> Self {
        Self(Rules::Fixed { offset, name })
    }

    /// The zone with exactly this IANA key.
    pub fn named(key: &str) -> Option<Self> {
        let zone = TimeZoneDatabase::bundled().get(key).ok()?;
        (zone.iana_name() == Some(key)).then_some(Self(Rules::Changing(zone)))
    }

    /// The zone that a value of `TZ` gives: a key or a POSIX rule. As in glibc, anything else is a name for UTC.
    pub fn from_variable(value: &str) -> Self {
        let value = value.strip_prefix(':').unwrap_or(value);
        let name = value.split(|letter: char| !letter.is_ascii_alphabetic()).next().filter(|name| name.len() > 2);
        Self::named(value)
            .or_else(|| TimeZone::posix(value).ok().map(|zone| Self(Rules::Changing(zone))))
            .unwrap_or_else(|| Self::fixed(0, name.unwrap_or("UTC").to_owned()))
    }

    /// The zone in a TZif file.
    pub fn from_tzif(data: &[u8]) -> Result<Self> {
        if !data.starts_with(b"TZif") {
            return Err(Invalid("Invalid TZif file: magic not found".into()));
        }
        let zone = match sole_rule(data).map(String::from_utf8_lossy) {
            Some(rule) => TimeZone::posix(&rule).map_err(|_| Invalid(format!("Invalid TZ string: {rule}")))?,
            None => TimeZone::tzif("file", data).map_err(|error| Invalid(format!("Invalid TZif file: {error}")))?,
        };
        // A file may list transitions that change nothing.
        let first = zone.to_offset_info(Timestamp::MIN);
        let is_idle = |change: TimeZoneTransition| {
            change.dst().is_std() && change.offset() == first.offset() && change.abbreviation() == first.abbreviation()
        };
        if first.dst().is_std() && zone.following(Timestamp::MIN).all(is_idle) {
            return Ok(Self::fixed(first.offset().seconds().into(), first.abbreviation().to_owned()));
        }
        Ok(Self(Rules::Changing(zone.clone())))
    }

    pub fn keys() -> Vec<String> {
        TimeZoneDatabase::bundled().available().map(|name| name.as_str().to_owned()).collect()
    }

    /// Seconds east of UTC.
    pub fn offset(&self, instant: i64) -> i64 {
        match &self.0 {
            Rules::Fixed { offset, .. } => *offset,
            Rules::Changing(zone) => zone.to_offset(timestamp(instant)).seconds().into(),
        }
    }

    pub fn abbreviation(&self, instant: i64) -> String {
        match &self.0 {
            Rules::Fixed { name, .. } => name.clone(),
            Rules::Changing(zone) => zone.to_offset_info(timestamp(instant)).abbreviation().to_owned(),
        }
    }

    /// Seconds ahead of standard time. The data only says whether it is daylight time, so as in CPython the amount
    /// is the difference from the neighbouring standard time, or else an hour.
    pub fn daylight_saving(&self, instant: i64) -> i64 {
        let Rules::Changing(zone) = &self.0 else { return 0 };
        let now = zone.to_offset_info(timestamp(instant));
        if now.dst().is_std() {
            return 0;
        }
        let standard = |change: TimeZoneTransition| change.dst().is_std().then(|| change.offset());
        let before = zone.preceding(timestamp(instant.saturating_add(1))).take(4).find_map(standard);
        let after = zone.following(timestamp(instant)).take(4).find_map(standard);
        let amounts =
            [before, after].map(|offset| offset.map_or(0, |offset| now.offset().seconds() - offset.seconds()));
        let usual = amounts.iter().find(|amount| **amount == 3600);
        usual
            .or(amounts.iter().find(|amount| (1..86_400).contains(&amount.abs())))
            .map_or(3600, |amount| (*amount).into())
    }

    pub fn never_changes(&self) -> bool {
        match &self.0 {
            Rules::Fixed { .. } => true,
            Rules::Changing(zone) => zone.following(Timestamp::MIN).next().is_none(),
        }
    }

    /// An instant whose rules apply to this wall time. Where a change skips or repeats it, `fold` picks the rules
    /// after the change.
    pub fn governing_instant(&self, wall: i64, fold: bool) -> i64 {
        let offset = match &self.0 {
            Rules::Fixed { offset, .. } => *offset,
            Rules::Changing(zone) => {
                let offset = match zone.to_ambiguous_timestamp(Offset::UTC.to_datetime(timestamp(wall))).offset() {
                    AmbiguousOffset::Unambiguous { offset } => offset,
                    AmbiguousOffset::Gap { before, after } => {
                        if fold {
                            before
                        } else {
                            after
                        }
                    }
                    AmbiguousOffset::Fold { before, after } => {
                        if fold {
                            after
                        } else {
                            before
                        }
                    }
                };
                offset.seconds().into()
            }
        };
        wall.saturating_sub(offset)
    }

    pub fn instant(&self, wall: i64, fold: bool) -> i64 {
        wall.saturating_sub(self.offset(self.governing_instant(wall, fold)))
    }

    /// The wall time, and whether the clock shows it for the second time.
    pub fn wall(&self, instant: i64) -> (i64, bool) {
        let wall = instant.saturating_add(self.offset(instant));
        (wall, self.instant(wall, false) != instant)
    }
}
