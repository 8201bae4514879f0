//! `time`. Its clocks, zone and sleeps follow the session's OS policy.

mod calendar;
mod clocks;
mod struct_time;

pub(crate) use calendar::{LocalNames, asctime, local_zone, split_timestamp, time_overflow};
pub(crate) use clocks::{ask_host, unix_nanos};
pub(crate) use struct_time::{StructTime, named_repr};

use montane_vm::prelude::*;

module!(pub TIME = ModuleDef::new("time").doc("Clocks, sleeping, and conversions between timestamps and calendar time."));
