//! `type`. Its storage is in `object::class`, its attribute access in `ops::attr` and its `__call__` in `ops::call`.

use crate::object::Kind;
use crate::prelude::*;

class!(pub TYPE: Type = ClassDef::new("type").kind(Kind::Type).subclassable().weak());
