//! Frames as dumps hold them.

use montane_bytecode::CodeKind;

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

impl Vm {
    /// Outermost first.
    pub(crate) fn save_frames(&self) -> Vec<SavedFrame> {
        let mut saved = Vec::with_capacity(self.stack.frames.len());
        for frame in self.stack.frames.iter() {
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

    /// The recursion limit applies to calls from here on, not to the frames that the dump already has.
    pub(crate) fn load_frames(&mut self, frames: Vec<SavedFrame>) -> LoadResult<()> {
        let running = || {
            frames.iter().filter_map(|frame| {
                if let SavedFrame::Generator { generator, .. } = frame { Some(generator) } else { None }
            })
        };
        running().for_each(|generator| generator.status.set(Status::Suspended));
        self.stack.set_recursion_limit(u32::MAX, u32::MAX);
        for frame in frames {
            if !self.load_frame(frame).map_err(|_| LoadError::TooLarge)? {
                return Err(LoadError::Invalid("a frame does not fit its code".into()).into());
            }
        }
        self.set_recursion_limit(self.recursion_limit());
        Ok(())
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
