//! The code of one Python file, decoded a function at a time.

use crate::format::{FunctionEntry, ModuleEntry};
use crate::wheel::{Origin, cached};
use crate::{BundleError, ROOT, WheelId};
use bytes::Bytes;
use montane_bytecode::{Code, Const, Instr, MAX_NESTING, Source, Span, Src, verify_code};
use std::sync::{Arc, LazyLock, OnceLock};

/// A compiled file. Its body, and each class and function in it, has a number.
pub struct Module {
    origin: Arc<Origin>,
    entry: ModuleEntry,
    /// Its text is empty: see [`text`](Self::text).
    source: Arc<Source>,
    text: OnceLock<Bytes>,
    functions: Box<[(Bytes, OnceLock<Decoded>)]>,
}

struct Decoded {
    code: Arc<Code>,
    first_child: u32,
}

/// Valid code that does nothing, with this many free variables.
fn stand_in(closure: u32) -> Arc<Code> {
    fn make(closure: usize) -> Arc<Code> {
        Arc::new(Code {
            free_names: vec![Box::default(); closure].into(),
            consts: [Const::None].into(),
            instrs: [Instr::Return { src: Src::Const(0) }].into(),
            spans: [Span::default()].into(),
            ..Code::default()
        })
    }
    static COMMON: LazyLock<[Arc<Code>; 4]> = LazyLock::new(|| std::array::from_fn(make));
    COMMON.get(closure as usize).cloned().unwrap_or_else(|| make(closure as usize))
}

impl Module {
    pub(crate) fn read(origin: &Arc<Origin>, path: &str, entry: ModuleEntry) -> Result<Self, BundleError> {
        let code = origin.bundle.read(entry.code)?;
        let functions: Vec<&[u8]> = postcard::from_bytes(&code).map_err(|_| origin.bundle.damage())?;
        Ok(Self {
            origin: origin.clone(),
            entry,
            source: Arc::new(Source { filename: format!("{ROOT}/{path}").into(), ..Source::default() }),
            text: OnceLock::new(),
            functions: functions.into_iter().map(|bytes| (code.slice_ref(bytes), OnceLock::new())).collect(),
        })
    }

    /// The wheel that it came from.
    pub fn wheel(&self) -> &WheelId {
        &self.origin.wheel
    }

    /// Relative to the root of the packages.
    pub fn path(&self) -> &str {
        &self.source.filename[ROOT.len() + 1..]
    }

    /// It differs between two modules whose code differs, as it may when two releases compile one file.
    pub fn fingerprint(&self) -> u64 {
        self.entry.code.checksum
    }

    /// The file's name, with no text.
    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    /// What it was compiled from, or nothing if that is damaged. No span has been checked against it.
    pub fn text(&self) -> &str {
        let bytes = cached(&self.text, || self.origin.bundle.read(self.entry.text));
        bytes.ok().and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }

    /// The code of this number. The body is 0.
    pub fn function(self: &Arc<Self>, number: u32) -> Function {
        Function { module: self.clone(), number }
    }

    fn decode(&self, number: u32, bytes: &[u8]) -> Option<Decoded> {
        let FunctionEntry { first_child, closures, mut code } = postcard::from_bytes(bytes).ok()?;
        // Every cell of a closure is an operand, and so takes a byte at least.
        let cells: u64 = closures.iter().map(|&cells| u64::from(cells)).sum();
        let is_sound = first_child > number && cells <= bytes.len() as u64;
        code.children = is_sound.then(|| closures.into_iter().map(stand_in).collect())?;
        verify_code(&code, &self.source).ok()?;
        (number > 0 || code.free_names.is_empty()).then(|| Decoded { code: Arc::new(code), first_child })
    }
}

/// The body of a module, class or function, which may not have been decoded yet.
#[derive(Clone)]
pub struct Function {
    /// The file that it is in.
    pub module: Arc<Module>,
    /// Its place there.
    pub number: u32,
}

impl Function {
    fn decoded(&self) -> Result<&Decoded, BundleError> {
        let damage = || self.module.origin.bundle.damage();
        let (bytes, cache) = self.module.functions.get(self.number as usize).ok_or_else(damage)?;
        cached(cache, || self.module.decode(self.number, bytes).ok_or_else(damage))
    }

    /// Verified code, whose children are stand-ins for those that [`children`](Self::children) gives.
    pub fn code(&self) -> Result<&Arc<Code>, BundleError> {
        self.decoded().map(|decoded| &decoded.code)
    }

    /// As [`code`](Self::code), with a stand-in for what is damaged.
    pub fn code_or_stand_in(&self) -> Arc<Code> {
        self.code().map_or_else(|_| stand_in(0), Arc::clone)
    }

    /// The classes and functions directly inside it.
    pub fn children(&self) -> Result<impl Iterator<Item = Self>, BundleError> {
        let Decoded { code, first_child } = self.decoded()?;
        Ok((0..code.children.len() as u32).map(|position| self.module.function(first_child.saturating_add(position))))
    }

    /// The code with its real children, and theirs. It has to be verified as a whole.
    pub fn whole(&self) -> Result<Code, BundleError> {
        self.gather(MAX_NESTING, &mut self.module.functions.len())
    }

    /// In a sound module no function is met twice, which bounds how many are `left`.
    fn gather(&self, depth: usize, left: &mut usize) -> Result<Code, BundleError> {
        let (depth, rest) =
            depth.checked_sub(1).zip(left.checked_sub(1)).ok_or_else(|| self.module.origin.bundle.damage())?;
        *left = rest;
        let mut code = Code::clone(self.code()?);
        code.children =
            self.children()?.map(|child| child.gather(depth, left).map(Arc::new)).collect::<Result<_, _>>()?;
        Ok(code)
    }
}
