//! The mounts of one feed.

use montane_types::{Answer, Call, MontyException};

/// The directories that one feed may reach; by default, none.
#[derive(Default)]
pub struct Mounts(pub(crate) Option<Box<dyn Table>>);

pub(crate) trait Table: Send {
    fn first_path(&self) -> Option<&str>;
    fn covers(&self, call: &Call) -> bool;
    fn handle(&mut self, call: &Call) -> Option<Answer>;
    /// `None` if no mount has such a file.
    fn read_source(&mut self, path: &str) -> Option<Result<Vec<u8>, Answer>>;
    fn save(&self) -> Vec<u8>;
    fn restore(&mut self, state: &[u8]) -> Result<(), MontyException>;
}

#[cfg(feature = "mounts")]
mod directories {
    use super::{Answer, Call, MontyException, Mounts, Table};
    use montane_fs::{MountSpec, MountTable};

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
            Self((!table.is_empty()).then(|| Box::new(table) as _))
        }
    }

    impl Table for MountTable {
        fn first_path(&self) -> Option<&str> {
            self.first_virtual_path()
        }

        fn covers(&self, call: &Call) -> bool {
            Self::covers(self, call)
        }

        fn handle(&mut self, call: &Call) -> Option<Answer> {
            self.handle_os_call(call)
        }

        fn read_source(&mut self, path: &str) -> Option<Result<Vec<u8>, Answer>> {
            match self.read_file(path.as_bytes())? {
                Err(error) if error.is_absent() => None,
                result => Some(result.map_err(Answer::from)),
            }
        }

        fn save(&self) -> Vec<u8> {
            self.dump_state()
        }

        fn restore(&mut self, state: &[u8]) -> Result<(), MontyException> {
            self.load_state(state).map_err(Into::into)
        }
    }
}
