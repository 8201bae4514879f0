//! `object`. Its attribute access is in `ops::attr`.

use crate::prelude::*;

#[derive(State)]
pub struct Object;

const OBJECT_DEF: ClassDef = ClassDef::new("object").subclassable();
class!(@class pub OBJECT, None, Object, OBJECT_DEF);
class!(@payload OBJECT, Object, OBJECT_DEF, of);
