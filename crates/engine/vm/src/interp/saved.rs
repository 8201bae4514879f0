//! Frames as dumps hold them, and threads that are not running.

use montane_bytecode::CodeKind;
use rustc_hash::FxHashSet;

use super::Link;
use crate::builtins::generator::{Generator, Status};
use crate::dump::{LoadError, LoadResult};
use crate::ops::ReturnInstance;
use crate::prelude::*;

#[derive(State)]
pub(crate) enum SavedFrame {
    /// The state of a paused builtin.
    Native(Value),
    Function {
        function: Ref<Function>,
        code: Ref<Code>,
        position: u32,
        registers: Vec<Value>,
    },
    Generator {
        generator: Ref<Generator>,
        position: u32,
    },
}

impl SavedFrame {
    /// The memory that these take.
    pub fn bytes(frames: &[Self]) -> usize {
        let registers = |frame: &Self| if let Self::Function { registers, .. } = frame { registers.len() } else { 0 };
        size_of_val(frames) + frames.iter().map(registers).sum::<usize>() * size_of::<Value>()
    }

    fn generator(&self) -> Option<&Ref<Generator>> {
        if let Self::Generator { generator, .. } = self { Some(generator) } else { None }
    }
}

impl Vm {
    /// Outermost first.
    pub(crate) fn save_frames(&self) -> Vec<SavedFrame> {
        self.save_frames_from(0)
    }

    /// Moves the frames of a thread off the stack. Its generators still count as running.
    pub(crate) fn take_frames(&mut self, first: usize) -> Vec<SavedFrame> {
        let saved = self.save_frames_from(first);
        (first..self.stack.frames.len()).for_each(|_| drop(self.stack.pop()));
        saved
    }

    /// Moves them back, on top of whatever is there.
    pub(crate) fn restore_frames(&mut self, frames: Vec<SavedFrame>) -> PyResult<()> {
        let first = self.stack.frames.len();
        crate::heap::heap().note_work(SavedFrame::bytes(&frames) + size_of_val(&*self.stack.frames));
        // Two frames must never share registers, whatever a dump says.
        let is_apart = frames.iter().all(|frame| frame.generator().is_none()) || {
            let beneath: FxHashSet<_> = self.stack.frames.iter().map(|frame| frame.owner.bits()).collect();
            frames.iter().filter_map(SavedFrame::generator).all(|it| !beneath.contains(&it.as_value().bits()))
        };
        if !(is_apart && self.push_saved(frames)?) {
            return Err(system_error!("a frame of a thread does not fit its code"));
        }
        if let Some(outermost) = self.stack.frames[first..].iter_mut().find(|frame| frame.body().is_some()) {
            outermost.nothing_handled_beneath = true;
        }
        Ok(())
    }

    fn save_frames_from(&self, first: usize) -> Vec<SavedFrame> {
        let mut saved = Vec::with_capacity(self.stack.frames.len() - first);
        for frame in &self.stack.frames[first..] {
            saved.extend(
                frame.held.bound().map(|instance| SavedFrame::Native(Ref::new(ReturnInstance(instance)).into())),
            );
            let position = frame.position() as u32;
            saved.push(match (frame.generator(), frame.function().zip(frame.body())) {
                (Some(generator), _) => SavedFrame::Generator { generator: generator.clone(), position },
                (_, Some((function, body))) => {
                    let registers = (0..body.registers).map(|at| frame.read(at).unwrap_or_else(Value::empty)).collect();
                    SavedFrame::Function { function: function.clone(), code: body.code_ref(), position, registers }
                }
                _ => SavedFrame::Native(frame.owner.clone()),
            });
        }
        saved
    }

    pub(crate) fn load_frames(&mut self, frames: Vec<SavedFrame>) -> LoadResult<()> {
        let fit = self.push_saved(frames).map_err(|_| LoadError::TooLarge)?;
        if fit { Ok(()) } else { Err(LoadError::Invalid("a frame does not fit its code".into()).into()) }
    }

    /// False if one does not fit its code. The recursion limit applies to calls from here on, not to these.
    fn push_saved(&mut self, frames: Vec<SavedFrame>) -> PyResult<bool> {
        frames.iter().filter_map(SavedFrame::generator).for_each(|generator| generator.status.set(Status::Suspended));
        self.stack.set_recursion_limit(u32::MAX, u32::MAX);
        let failure = frames.into_iter().map(|frame| self.load_frame(frame)).find(|fits| !matches!(fits, Ok(true)));
        self.set_recursion_limit(self.recursion_limit());
        failure.unwrap_or(Ok(true))
    }

    fn load_frame(&mut self, frame: SavedFrame) -> PyResult<bool> {
        let has_position = |code: &Code, position: u32| (position as usize) < code.bytecode.instrs.len();
        let position = match frame {
            SavedFrame::Native(state) => {
                self.stack.insert_native(self.stack.frames.len(), state);
                return Ok(true);
            }
            SavedFrame::Function { function, code, position, registers } => {
                let fits = code.bytecode.kind == CodeKind::Plain && code.bytecode.registers as usize == registers.len();
                if !fits || !has_position(&code, position) {
                    return Ok(false);
                }
                if !function.code().is(&code) {
                    function.keep_alive(&code)?;
                }
                let body = code.body(self)?;
                self.stack
                    .push_function(function, body, Link::Driver)?
                    .iter_mut()
                    .zip(registers)
                    .for_each(|(place, value)| *place = value);
                position
            }
            SavedFrame::Generator { generator, position } => {
                // Two frames must never share registers.
                if generator.status.replace(Status::Running) == Status::Running
                    || !has_position(&generator.code, position)
                {
                    return Ok(false);
                }
                let body = generator.code.body(self)?;
                self.stack.push_generator(&generator, body, Link::Driver)?;
                position
            }
        };
        self.stack.frame_mut().jump(position as usize);
        Ok(true)
    }
}
