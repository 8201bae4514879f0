macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident = $code:literal [$($field:ident),*],)*) => {
        /// A type that crosses as a fixed list of fields, each of them a value. Codes are part of the dump format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Kind {
            $($(#[$doc])* #[doc = concat!("\n\nFields:" $(, " `", stringify!($field), "`")*)] $name = $code,)*
        }

        impl Kind {
            pub(super) fn from_code(code: u8) -> Option<Self> {
                match code {
                    $($code => Some(Self::$name),)*
                    _ => None,
                }
            }

            /// The name of the variant, for bindings that take records apart in their own language.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }

            /// The kind with this name, as the bindings spell it.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($name) => Some(Self::$name),)*
                    _ => None,
                }
            }

            /// The names of the values that follow the record's header.
            pub fn fields(self) -> &'static [&'static str] {
                match self {
                    $(Self::$name => &[$(stringify!($field)),*],)*
                }
            }
        }
    };
}

kinds! {
    Decimal = 0 [text],
    Date = 1 [year, month, day],
    Time = 2 [hour, minute, second, microsecond, tzinfo, fold],
    DateTime = 3 [year, month, day, hour, minute, second, microsecond, tzinfo, fold],
    TimeDelta = 4 [days, seconds, microseconds],
    /// `offset` is a `TimeDelta`, `name` a str or `None`.
    TimeZone = 5 [offset, name],
    ZoneInfo = 6 [key],
    /// A POSIX path.
    Path = 7 [text],
    Uuid = 8 [int],
    Fraction = 9 [numerator, denominator],
    Range = 10 [start, stop, step],
    /// `base` names the nearest builtin class.
    Exception = 11 [type_name, base, args],
    /// `names` and `values` are tuples of one length.
    NamedTuple = 12 [type_name, names, values],
    /// A function of the host. `object` is `None`, or the id of the host object that has it as a member.
    HostFunction = 13 [name, object],
    /// An object of the host. An `id` is 16 bytes; `class` is a `HostClass`, `attributes` a dict of copies, and
    /// `methods` a tuple of the names that are called without being looked up first.
    HostInstance = 14 [id, class, attributes, methods],
    HostClass = 15 [id, name, is_dataclass, attributes, methods],
    HostModule = 16 [id, attributes],
    /// An instance of a class of the sandbox, which resolves to the original when it comes back.
    Instance = 17 [id, name, is_dataclass, attributes],
    /// A function or type of the interpreter: `kind` is `function` or `type`; `name` is dotted outside `builtins`.
    Builtin = 18 [kind, name],
    FileHandle = 19 [path, mode, position],
    /// Anything else, as the text of its `repr`. It only leaves the sandbox, and never for a host function.
    Opaque = 20 [repr],
    /// A member of an enum that a `Sandbox` has defined for its tools. It only enters the sandbox.
    EnumMember = 21 [type_name, value],
    /// A numpy array. `dtype` is its little-endian `dtype.str`, or for a structured one the tuple `(names, formats,
    /// offsets, itemsize)`, in which a format is a `(dtype, shape)`. `data` has the items in C order: as bytes, or
    /// as a list for `|O` and for `T`, which is `StringDType`. `mask` is `None`, or for a masked array an `Array`.
    Array = 22 [dtype, shape, data, mask],
    /// A numpy number or time. `value` is the nearest plain number, which for a time is its count of units.
    NumpyScalar = 23 [dtype, value],
    /// A pandas array that is not a plain numpy one. By `dtype`, the other two fields are:
    ///
    /// - `str`, `string`: a list with `None` for what is missing, and `None`;
    /// - `masked`, as `Int64` and `boolean` are: an `Array`, and an `Array` that is true where a value is missing;
    /// - `zoned`: an `Array` of times in UTC, and their `TimeZone` or `ZoneInfo`;
    /// - `category`: an `Array` of codes, and `(categories as an Index, is ordered)`;
    /// - `period`: an `Array` of ordinals, and the frequency;
    /// - `interval`: `(left, right)`, each an `Index`, and which side is closed;
    /// - `plain`: an `Array`, and `None`.
    Column = 24 [dtype, values, details],
    /// A pandas index. `levels` has an `Array`, a `Column` or a `Range` for each of `names`. `codes` is `None`, or for
    /// a `MultiIndex` has an `Array` of positions in each level. `freq` is a str or `None`.
    Index = 25 [names, levels, codes, freq],
    /// `values` is an `Array` or a `Column`.
    Series = 26 [name, index, values],
    /// `columns` and `index` are each an `Index`, and `data` has an `Array` or a `Column` for each column.
    DataFrame = 27 [columns, index, data],
    /// `NA` or `NaT`, with `None`; or a `Period`, an `Interval`, or a `Timestamp` or `Timedelta` that `datetime` cannot
    /// hold, with an `Array` or a `Column` of which it is the one item.
    PandasScalar = 28 [type_name, values],
}
