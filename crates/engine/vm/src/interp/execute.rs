//! What each portable instruction does.

use montane_bytecode::{AwaitSource, ContextMethod, Conversion, FunctionPart, Instr, Label, Reg, Src};

use super::Link;
use super::running::Running;
use crate::builtins::exception::Exception;
use crate::builtins::function::ClosureCell;
use crate::builtins::generator::{Generator, Resume};
use crate::builtins::set::Set;
use crate::builtins::slice::Slice;
use crate::object::{Kind, Payload};
use crate::ops::is_plain_method;
use crate::prelude::*;

/// A value that the compiler guarantees to be a `T`, and a dump does not.
#[inline]
pub(super) fn expect<T: Payload>(value: Value) -> PyResult<Ref<T>> {
    value.into_ref().map_err(|other| system_error!("an instruction met an unexpected '{}'", other.type_name()))
}

/// The register after the one that holds a method.
fn receiver_of(method: Reg) -> Reg {
    Reg(method.0 + 1)
}

impl Vm {
    /// Runs the top frame's current instruction, and returns the outcome for whichever frame is then on top.
    /// A frame that it pushes is linked by `link`.
    pub(super) fn execute(&mut self, link: Link) -> Step {
        let run = &self.stack.running();
        let flow = match *run.instr {
            Instr::Move { src, .. } => Flow::ready(run.read(src)),
            Instr::Clear { reg } => done(run.take(reg)),
            Instr::CheckBound { reg } => done(run.check_bound(reg)?),

            Instr::LoadGlobal { name, called, .. } => {
                self.start_load_global(run.body.code(), run.name(name), called)?
            }
            Instr::StoreGlobal { name, src } => {
                done(run.body.code().globals().set_name(run.name(name), run.read(src))?)
            }
            Instr::DeleteGlobal { name } => {
                done(self.delete_name(run.body.code().globals().as_value(), run.name(name))?)
            }
            Instr::LoadNamespace { namespace, name, .. } => {
                Flow::next(self.find_name(&run.read(namespace), run.name(name))?)
            }
            Instr::DeleteNamespace { namespace, name } => done(self.delete_name(&run.read(namespace), run.name(name))?),
            Instr::MakeCell { reg } => {
                run.set(reg, ClosureCell::new(run.take(reg).bound()));
                done(())
            }
            Instr::LoadCell { cell, .. } => Flow::ready(run.cell_contents(cell)?),
            Instr::StoreCell { cell, src } => done(run.cell(cell)?.0.replace(run.read(src))),
            Instr::DeleteCell { cell } => done(run.cell_contents(cell).and(run.cell(cell))?.0.replace(Value::empty())),
            Instr::LoadClosure { cell, .. } => Flow::ready(run.cell(cell)?),

            Instr::GetAttr { object, name, .. } => self.start_get_attr(&run.read(object), run.name(name))?,
            Instr::SetAttr { object, name, value } => {
                self.start_set_attr(&run.read(object), run.name(name), Some(run.read(value)))?
            }
            Instr::DeleteAttr { object, name } => self.start_set_attr(&run.read(object), run.name(name), None)?,
            Instr::GetItem { object, key, .. } => self.start_get_item(&run.read(object), &run.read(key))?,
            Instr::SetItem { object, key, value } => {
                self.start_set_item(&run.read(object), &run.read(key), run.read(value))?
            }
            Instr::DeleteItem { object, key } => self.start_delete_item(&run.read(object), &run.read(key))?,
            Instr::GetSlice { object, start, stop, .. } => {
                self.start_get_slice(&run.read(object), &run.read(start), &run.read(stop))?
            }

            Instr::Unary { op, src, .. } => self.start_unary(op, &run.read(src))?,
            Instr::Binary { op, dst, left, right } => self.execute_binary(run, op, false, dst, left, right)?,
            Instr::InPlace { op, dst, left, right } => self.execute_binary(run, op, true, dst, left, right)?,
            Instr::Compare { op, left, right, .. } => self.start_compare(op, &run.read(left), &run.read(right))?,
            Instr::Is { left, right, negate, .. } => Flow::ready(run.read(left).is(&run.read(right)) != negate),
            Instr::Contains { item, container, .. } => self.start_contains(&run.read(container), &run.read(item))?,

            Instr::Jump { target } => return self.jump(target),
            Instr::JumpIf { test, .. } => self.start_truth(&run.read(test))?,
            Instr::GetIter { src, .. } => self.start_iter(&run.read(src))?,
            Instr::ForIter { iterator, .. } => self.start_next(&run.get(iterator))?,

            Instr::BuildTuple { ref items, .. } => Flow::ready(Tuple::from_fn(items.len(), |at| run.read(items[at]))?),
            Instr::BuildList { ref items, .. } => {
                Flow::ready(items.iter().map(|&item| run.read(item)).collect::<HeapVec<_>>())
            }
            Instr::BuildSet { ref items, .. } => {
                let set = Set::empty();
                items.iter().try_for_each(|&item| set.add(self, &run.read(item)).map(drop))?;
                Flow::ready(set)
            }
            Instr::BuildDict { ref items, .. } => {
                let items: HeapVec<_> = items.iter().map(|&item| run.read(item)).collect();
                let dict = Dict::from_table(Table::for_display(items.iter().step_by(2))?);
                items.as_chunks().0.iter().try_for_each(|[key, value]| dict.set(self, key, value.clone()))?;
                Flow::ready(dict)
            }
            Instr::BuildSlice { start, stop, step, .. } => {
                Flow::ready(Slice::new(run.read(start), run.read(stop), run.read(step)))
            }
            Instr::ListAppend { list, item } => done(expect::<List>(run.get(list))?.push(run.read(item))?),
            Instr::ListExtend { list, items } => {
                let items = run.read(items);
                if !self.is_iterable(&items) {
                    return Err(type_error!("Value after * must be an iterable, not {}", items.type_name()));
                }
                self.start_extend(&expect(run.get(list))?, &items)?
            }
            Instr::ListToTuple { list, .. } => {
                Flow::ready(Tuple::from_slice(&expect::<List>(run.read(list))?.items())?)
            }
            Instr::SetAdd { set, item } => done(expect::<Set>(run.get(set))?.add(self, &run.read(item))?),
            Instr::SetUpdate { set, items } => Set::start_update(self, &expect(run.get(set))?, &run.read(items))?,
            Instr::DictUpdate { dict, mapping } => {
                let mapping = run.read(mapping);
                if mapping.kind() != Kind::Dict && self.find_attr(&mapping, s!("keys"))?.is_none() {
                    return Err(type_error!("'{}' object is not a mapping", mapping.type_name()));
                }
                self.start_dict_update(&expect(run.get(dict))?, &mapping)?
            }
            Instr::MergeKeywords { dict, mapping, callee } => {
                done(self.merge_keywords(&*expect::<Dict>(run.get(dict))?, &run.read(mapping), &run.read(callee))?)
            }
            Instr::Unpack { src, ref targets, star } => self.start_unpack(run.read(src), targets.len(), star)?,

            Instr::Convert { src, conversion: Conversion::Str, .. } => self.start_str(&run.read(src))?,
            Instr::Convert { src, conversion: Conversion::Repr, .. } => self.start_repr(&run.read(src))?,
            Instr::Convert { src, conversion: Conversion::Ascii, .. } => Flow::ready(self.ascii(&run.read(src))?),
            Instr::Format { value, spec, .. } => {
                let spec = spec.map_or_else(|| Ok(Str::empty()), |spec| expect(run.read(spec)))?;
                self.start_format(&run.read(value), &spec)?
            }
            Instr::BuildString { ref parts, .. } => {
                let parts: HeapVec<Value> = parts.iter().map(|&part| run.read(part)).collect();
                Flow::ready(self.join_parts(parts.iter())?)
            }

            Instr::Call { callee, ref args, .. } => self.execute_call(run, &run.read(callee), None, args, link)?,
            Instr::LoadMethod { method, object, name } => {
                let object = run.read(object);
                match Self::plain_method(&object, run.name(name)) {
                    Some(function) => return self.load_pair(run, method, function, object),
                    None => self.start_get_attr(&object, run.name(name))?,
                }
            }
            Instr::LoadContextMethod { method, object, which } => {
                let object = run.read(object);
                match context_method(&object, which)? {
                    function if is_plain_method(&function) => return self.load_pair(run, method, function, object),
                    other => self.start_descriptor_get(other, Some(&object), &object.class())?,
                }
            }
            Instr::CallMethod { method, ref args, .. } => {
                self.execute_call(run, &run.take(method), run.take(receiver_of(method)).bound(), args, link)?
            }
            Instr::CallSpread { callee, args, kwargs, .. } => {
                let (callee, args, kwargs) = (run.read(callee), run.read(args), kwargs.map(|kwargs| run.read(kwargs)));
                self.call_spread(&callee, &args, kwargs.as_ref(), Some(link))?
            }
            Instr::CallExit { method, exception, .. } => {
                let exception = expect::<Exception>(run.get(exception))?;
                let (receiver, class) = (run.take(receiver_of(method)), exception.as_value().class());
                let skip = usize::from(receiver.is_empty());
                let args = [receiver, class.into(), exception.to_value(), exception.traceback.get().into()];
                self.enter_call(&run.take(method), Args::new(&args[skip..]), link)?
            }
            Instr::Intrinsic { name, ref args, .. } => {
                self.start_intrinsic(run.name(name), &args.iter().map(|&arg| run.read(arg)).collect::<HeapVec<_>>())?
            }
            Instr::MakeFunction { .. } => Flow::ready(self.stack.frame().make_function(run.instr)),
            Instr::SetFunctionPart { function, part, value } => {
                let (function, value) = (expect::<Function>(run.get(function))?, run.read(value));
                match part {
                    FunctionPart::Defaults => function.defaults.set(Some(expect(value)?)),
                    FunctionPart::KeywordDefaults => function.keyword_defaults.set(Some(expect(value)?)),
                    FunctionPart::Annotate => function.annotate.set(Some(value)),
                    FunctionPart::TypeParams => function.set_detail(s!("__type_params__"), value)?,
                }
                done(())
            }
            Instr::Return { src } => return self.leave_frame(Ok(run.read(src))),

            Instr::Yield { value, .. } => return self.suspend_generator(run.read(value)),
            Instr::GetYieldFromIter { src, .. } => self.start_yield_from_iter(&run.read(src))?,
            Instr::GetAwaitable { src, source, .. } => Flow::ready(self.await_iterator(&run.read(src), source)?),
            Instr::Delegate { iterator, .. } => return self.delegate(&run.get(iterator), Value::none()),

            Instr::Raise { exception: Some(exception), cause } => {
                return Err(self.raise(&run.read(exception), cause.map(|cause| run.read(cause)))?);
            }
            Instr::Raise { exception: None, .. } => {
                let handled =
                    self.handled_exception().ok_or_else(|| runtime_error!("No active exception to reraise"))?;
                return self.reraise(handled);
            }
            Instr::Reraise { exception } => return self.reraise(expect(run.read(exception))?),
            Instr::JumpUnlessCaught { exception, class, .. } => {
                Flow::ready(catches(&run.read(class), &run.get(exception))?)
            }

            Instr::JumpUnlessShape { subject, shape, .. } => Flow::ready(self.has_shape(&run.read(subject), shape)?),
            Instr::MatchKeys { subject, ref keys, ref values, .. } => {
                Flow::ready(self.match_keys(run, &run.read(subject), keys, values)?)
            }
            Instr::MatchClass { subject, class, ref keywords, ref values, .. } => {
                Flow::ready(self.match_class(run, &run.read(subject), &run.read(class), keywords, values)?)
            }
        };
        if flow.is_paused() { Ok(flow) } else { self.conclude(run, flow) }
    }

    /// Gives the top frame the result that its current instruction was waiting for.
    pub(super) fn complete(&mut self, flow: Flow) -> Step {
        self.conclude(&self.stack.running(), flow)
    }

    /// What each instruction does with its result, whether it came at once or after a pause.
    #[inline(always)]
    fn conclude(&mut self, run: &Running<'_>, flow: Flow) -> Step {
        match *run.instr {
            Instr::ForIter { dst, iterator, body } => match flow.item() {
                Some(item) => {
                    run.set(dst, item);
                    return self.jump(body);
                }
                None => drop((run.take(iterator), self.take_returned())),
            },
            Instr::LoadNamespace { dst, found, .. } if !flow.is_exhausted() => {
                run.set(dst, flow.value());
                return self.jump(found);
            }
            Instr::Delegate { dst, iterator } => match flow.item() {
                Some(item) => return self.suspend_generator(item),
                None => {
                    drop(run.take(iterator));
                    run.set(dst, self.take_returned());
                }
            },
            Instr::JumpIf { when, target, .. } => {
                return self.jump_if(run, flow.value().as_bool() == Some(when), target);
            }
            Instr::JumpUnlessCaught { target, .. }
            | Instr::JumpUnlessShape { target, .. }
            | Instr::MatchKeys { target, .. }
            | Instr::MatchClass { target, .. } => {
                return self.jump_if(run, flow.value().as_bool() == Some(false), target);
            }
            Instr::Contains { dst, negate, .. } => run.set(dst, flow.value().as_bool() == Some(!negate)),
            Instr::Unpack { ref targets, .. } => {
                targets
                    .iter()
                    .zip(expect::<Tuple>(flow.value())?.iter())
                    .for_each(|(&target, item)| run.set(target, item));
            }
            Instr::LoadMethod { method, .. } | Instr::LoadContextMethod { method, .. } => {
                return self.load_pair(run, method, flow.value(), Value::empty());
            }
            // A generator that `send` or `next` resumed as a frame has returned.
            Instr::Call { .. } | Instr::CallMethod { .. } if flow.is_exhausted() => return self.raise_at_end(Ok(flow)),
            ref instr => {
                if let Some(dst) = instr.destination() {
                    run.set(dst, flow.value());
                }
            }
        }
        self.advance(run)
    }

    /// The last instruction never falls through, but a dump can claim that it was waiting.
    #[inline(always)]
    fn advance(&mut self, run: &Running<'_>) -> Step {
        if run.position + 1 >= run.body.bytecode.instrs.len() {
            return Err(system_error!("the code has no next instruction"));
        }
        self.stack.frame_mut().jump(run.position + 1);
        Self::go_on()
    }

    /// Every jump that is taken costs a step.
    fn jump(&mut self, target: Label) -> Step {
        self.burn();
        self.stack.frame_mut().jump(target.0 as usize);
        Self::go_on()
    }

    fn jump_if(&mut self, run: &Running<'_>, condition: bool, target: Label) -> Step {
        if condition { self.jump(target) } else { self.advance(run) }
    }

    fn load_pair(&mut self, run: &Running<'_>, method: Reg, function: Value, receiver: Value) -> Step {
        run.set(method, function);
        run.set(receiver_of(method), receiver);
        self.advance(run)
    }

    #[inline]
    pub(super) fn join_parts<'a>(&mut self, parts: impl Iterator<Item = &'a Value> + Clone) -> PyResult<Value> {
        let text = Str::concat(parts.filter_map(|part| Some(&**part.downcast::<Str>()?)), 0)?;
        self.charge_bytes(text.byte_len())?;
        Ok(text.into())
    }

    /// A string that nothing else needs is appended to in place, which keeps `text += more` linear.
    fn execute_binary(
        &mut self,
        run: &Running<'_>,
        op: BinaryOp,
        in_place: bool,
        dst: Reg,
        left: Src,
        right: Src,
    ) -> Step {
        let (mut a, b) = (run.read(left), run.read(right));
        let (BinaryOp::Add, Kind::Str, Some(more)) = (op, a.kind(), b.exact::<Str>()) else {
            return if in_place { self.start_in_place(op, &a, &b) } else { self.start_binary(op, &a, &b) };
        };
        self.charge_bytes(more.byte_len())?;
        let replaced = self.release_target(run, dst, &a);
        if Str::try_append(&mut a, more) {
            return Ok(Flow::ready(a));
        }
        let text = expect::<Str>(a)?;
        let spare = if replaced.is_some() && text.as_value().is_unique() { text.byte_len() / 4 } else { 0 };
        // A copy that makes room for appending is paid for by the appends.
        let joined = self.charge_bytes(if spare > 0 { 0 } else { text.byte_len() });
        let joined = joined.and_then(|()| Str::concat([&*text, &**more].into_iter(), spare));
        joined
            .map(Flow::ready)
            .inspect_err(|_| replaced.into_iter().for_each(|target| target.restore(run, text.to_value())))
    }

    /// What `yield from` and `await` do with the value that their generator is sent.
    pub(super) fn delegate(&mut self, iterator: &Value, sent: Value) -> Step {
        let flow = match Generator::delegate(iterator) {
            Some(generator) => self.enter_generator(generator, Resume::Send(sent), Link::Delegate)?,
            None => self.start_send(iterator, sent)?,
        };
        if flow.is_paused() { Ok(flow) } else { self.complete(flow) }
    }

    fn start_yield_from_iter(&mut self, iterable: &Value) -> Step {
        let can_await = self.stack.frame().generator().is_some_and(|generator| generator.is_iterable_coroutine());
        match iterable.kind() {
            Kind::Coroutine if can_await => Ok(Flow::ready(iterable)),
            Kind::Coroutine => Err(type_error!("cannot 'yield from' a coroutine object in a non-coroutine generator")),
            _ => self.start_iter(iterable),
        }
    }

    fn await_iterator(&mut self, value: &Value, source: AwaitSource) -> PyResult<Value> {
        let iterator = self.awaitable(value)?.ok_or_else(|| {
            let given = value.type_name();
            let unawaitable = type_error!("'{given}' object can't be awaited");
            let from = |method| {
                type_error!("'async with' received an object from {method} that does not implement __await__: {given}")
            };
            match source {
                AwaitSource::Expression => unawaitable,
                AwaitSource::AsyncEnter => from("__aenter__"),
                AwaitSource::AsyncExit => from("__aexit__"),
                AwaitSource::AsyncNext => {
                    type_error!("'async for' received an invalid object from __anext__: {given}").caused_by(unawaitable)
                }
            }
        })?;
        if iterator.kind() == Kind::Coroutine
            && Generator::delegate(&iterator).is_some_and(|it| it.delegated_to().is_some())
        {
            return Err(runtime_error!("coroutine is being awaited already"));
        }
        Ok(iterator)
    }

    fn raise(&mut self, value: &Value, cause: Option<Value>) -> PyResult<PyErr> {
        let exception = self.instantiate_exception(value, &[])?;
        let exception = exception.ok_or_else(|| type_error!("exceptions must derive from BaseException"))?;
        if let Some(cause) = cause {
            let instance = self.instantiate_exception(&cause, &[])?;
            if instance.is_none() && !cause.is_none() {
                return Err(type_error!("exception causes must derive from BaseException"));
            }
            exception.cause.set(instance);
            exception.suppress_context.set(true);
        }
        // Unwinding chains one that is new.
        if exception.traceback.get().is_some() || exception.context.get().is_some() {
            self.chain_context(&exception);
        }
        Ok(exception.into())
    }

    fn reraise(&mut self, exception: Ref<Exception>) -> Step {
        self.reraising = true;
        Err(exception.into())
    }
}

/// The result of an instruction that has none.
#[inline(always)]
fn done<T>(_effect: T) -> Flow {
    Flow::ready(())
}

pub(super) fn catches(classes: &Value, exception: &Value) -> PyResult<bool> {
    let classes = classes.downcast::<Tuple>().map_or(std::slice::from_ref(classes), |tuple| tuple);
    classes.iter().try_fold(false, |caught, class| match class.downcast::<Type>() {
        Some(class) if exception.has_class(class) => Ok(true),
        Some(class) if class.has_payload::<Exception>() => Ok(caught || exception.is_instance(class)),
        _ => Err(type_error!("catching classes that do not inherit from BaseException is not allowed")),
    })
}

pub(super) fn context_method_name(which: ContextMethod) -> &'static Ref<Str> {
    match which {
        ContextMethod::Enter => s!("__enter__"),
        ContextMethod::Exit => s!("__exit__"),
        ContextMethod::AsyncEnter => s!("__aenter__"),
        ContextMethod::AsyncExit => s!("__aexit__"),
    }
}

fn context_method(manager: &Value, which: ContextMethod) -> PyResult<Value> {
    let plain = [ContextMethod::Enter, ContextMethod::Exit];
    let asynchronous = [ContextMethod::AsyncEnter, ContextMethod::AsyncExit];
    let (name, is_async) = (context_method_name(which), asynchronous.contains(&which));
    let class = manager.class();
    class.lookup(name).ok_or_else(|| {
        let (wanted, other, other_methods, statement) = if is_async {
            ("asynchronous ", "", plain, "with")
        } else {
            ("", "asynchronous ", asynchronous, "async with")
        };
        let mut message = format!(
            "'{}' object does not support the {wanted}context manager protocol (missed {name} method)",
            class.full_name()
        );
        if other_methods.iter().all(|&method| class.lookup(context_method_name(method)).is_some()) {
            message +=
                &format!(" but it supports the {other}context manager protocol. Did you mean to use '{statement}'?");
        }
        PyErr::new(&exc::TYPE_ERROR, message)
    })
}
