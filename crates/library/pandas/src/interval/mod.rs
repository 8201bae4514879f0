//! `pandas._libs.interval`, which is Python.

use montane_vm::prelude::*;

class!(
    /// The base of `Interval`, by which native code knows its instances.
    pub INTERVAL(OBJECT): Object = ClassDef::new("pandas._libs._time._Interval").subclassable()
);
