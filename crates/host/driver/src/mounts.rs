//! The mounts of one feed, with the time spent in them.

use montane_types::{Answer, Call, MontyException};
use std::time::Duration;

/// The directories that one feed may reach; by default, none.
#[derive(Default)]
pub struct Mounts(pub(crate) Option<Box<dyn Table>>);

pub(crate) trait Table: Send {
    fn first_path(&self) -> Option<&str>;
    fn covers(&self, call: &Call) -> bool;
    fn handle(&mut self, call: &Call) -> Option<Answer>;
    /// `None` if no mount has such a file.
    fn read_source(&mut self, path: &str) -> Option<Result<Vec<u8>, Answer>>;
    fn time_spent(&self) -> Duration;
    fn save(&self) -> Vec<u8>;
    fn restore(&mut self, state: &[u8]) -> Result<(), MontyException>;
}

#[cfg(feature = "mounts")]
mod directories {
    use super::{Answer, Call, Duration, MontyException, Mounts, Table};
    use montane_fs::{MountSpec, MountTable};
    use std::time::Instant;

    struct Timed {
        table: MountTable,
        spent: Duration,
    }

    impl Mounts {
        /// Fails with a `ValueError` if two of the mounts overlap.
        pub fn new(specs: Vec<MountSpec>) -> Result<Self, MontyException> {
            if specs.is_empty() {
                Ok(Self::default())
            } else {
                MountTable::new(specs).map(Self::from).map_err(Into::into)
            }
        }
    }

    impl From<MountTable> for Mounts {
        fn from(table: MountTable) -> Self {
            Self((!table.is_empty()).then(|| Box::new(Timed { table, spent: Duration::ZERO }) as _))
        }
    }

    impl Timed {
        fn timed<T>(&mut self, operation: impl FnOnce(&mut MountTable) -> T) -> T {
            let start = Instant::now();
            let result = operation(&mut self.table);
            self.spent += start.elapsed();
            result
        }
    }

    impl Table for Timed {
        fn first_path(&self) -> Option<&str> {
            self.table.first_virtual_path()
        }

        fn covers(&self, call: &Call) -> bool {
            self.table.covers(call)
        }

        fn handle(&mut self, call: &Call) -> Option<Answer> {
            self.timed(|table| table.handle_os_call(call))
        }

        fn read_source(&mut self, path: &str) -> Option<Result<Vec<u8>, Answer>> {
            match self.timed(|table| table.read_file(path.as_bytes()))? {
                Err(error) if error.is_absent() => None,
                result => Some(result.map_err(Answer::from)),
            }
        }

        fn time_spent(&self) -> Duration {
            self.spent
        }

        fn save(&self) -> Vec<u8> {
            self.table.dump_state()
        }

        fn restore(&mut self, state: &[u8]) -> Result<(), MontyException> {
            self.table.load_state(state).map_err(Into::into)
        }
    }
}
