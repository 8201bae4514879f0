//! `np.busdaycalendar` and the functions on business days.

use std::rc::Rc;

use montane_arrays::datetime::busday::{Calendar, MONDAY_TO_FRIDAY, Roll, WeekMask, parse_week_mask};

use super::units::{required_spelling, spelling};
use super::{Base, error};
use crate::prelude::*;
use crate::{cast, coerce};

#[derive(State)]
#[state(name = "numpy.BusinessCalendar")]
pub struct BusinessCalendar {
    #[state(serde)]
    calendar: Rc<Calendar>,
    #[state(charge = |this: &Self| size_of_val(this.calendar.holidays()))]
    _memory: Charge,
}

class!(CALENDAR: BusinessCalendar = ClassDef::new("numpy.busdaycalendar").doc("The days of the week that are worked, and the holidays."));

fn days() -> PyResult<DType> {
    DType::time(Kind::Datetime, Base::Day.into())
}

fn week_mask(vm: &mut Vm, value: &Value) -> PyResult<WeekMask> {
    if let Some(text) = spelling(value) {
        return parse_week_mask(&text).map_err(error);
    }
    if !coerce::is_sequence(value) {
        return Err(value_error!("Couldn't convert object into a business day weekmask"));
    }
    let flags = vm.collect(value)?.iter().map(|flag| vm.truth(flag)).collect::<PyResult<Vec<_>>>()?;
    flags.try_into().map_err(|_| value_error!("A business day weekmask array must have length 7"))
}

/// An array as it is, and any other object as datetimes.
fn dates_of(vm: &mut Vm, value: &Value, dtype: &DType) -> PyResult<Array> {
    coerce::array(vm, value, value.downcast::<NdArray>().is_none().then_some(dtype))
}

fn holidays_of(vm: &mut Vm, value: &Value) -> PyResult<Vec<i64>> {
    let (dates, days) = (dates_of(vm, value, &Kind::Datetime.into())?, days()?);
    if !cast::can_cast(vm, dates.dtype(), &days, Casting::Safe)? {
        return Err(value_error!("Cannot safely convert provided holidays input into an array of dates"));
    }
    if dates.ndim() != 1 {
        return Err(value_error!("holidays must be a provided as a one-dimensional array"));
    }
    let dates = dates.into_dtype(vm, &days)?.elements::<i64>(vm)?;
    sequence::charge_sort(vm, &dates)?;
    reserve(size_of_val(&*dates)).map(|()| dates.to_vec())
}

/// `None` if no day is worked.
fn new_calendar(vm: &mut Vm, mask: Option<&Value>, holidays: Option<&Value>) -> PyResult<Option<Rc<Calendar>>> {
    let mask = mask.map_or(Ok(MONDAY_TO_FRIDAY), |mask| week_mask(vm, mask))?;
    let holidays = holidays.map_or(Ok(Vec::new()), |holidays| holidays_of(vm, holidays))?;
    Ok(Calendar::new(mask, holidays).map(Rc::new))
}

#[members(CALENDAR)]
impl CalendarMembers {
    fn __new__(
        vm: &mut Vm,
        _cls: &Ref<Type>,
        #[named] weekmask: Given<&Value>,
        #[named] holidays: Given<&Value>,
    ) -> PyResult<Ref<BusinessCalendar>> {
        let calendar = new_calendar(vm, weekmask.0, holidays.0)?;
        let calendar =
            calendar.ok_or_else(|| value_error!("Cannot construct a numpy.busdaycal with a weekmask of all zeros"))?;
        Ok(Ref::new(BusinessCalendar { _memory: Charge::new(size_of_val(calendar.holidays())), calendar }))
    }

    #[getter]
    fn weekmask(this: &Ref<BusinessCalendar>) -> PyResult<Ref<NdArray>> {
        Array::from_slice(&this.calendar.mask().map(Bool::from)).map(NdArray::new)
    }

    #[getter]
    fn holidays(this: &Ref<BusinessCalendar>) -> PyResult<Ref<NdArray>> {
        Array::from_slice(this.calendar.holidays())?.reinterpreted(days()?).map(NdArray::new)
    }
}

/// The calendar that a function's `weekmask`, `holidays` and `busdaycal` describe.
fn calendar_for(
    vm: &mut Vm,
    function: &str,
    [mask, holidays]: [Given<&Value>; 2],
    given: Given<&Ref<BusinessCalendar>>,
) -> PyResult<Rc<Calendar>> {
    match given.0 {
        Some(given) if mask.0.is_none() && holidays.0.is_none() => Ok(given.calendar.clone()),
        Some(_) => {
            Err(value_error!("Cannot supply both the weekmask/holidays and the busdaycal parameters to {function}()"))
        }
        None => new_calendar(vm, mask.0, holidays.0)?
            .ok_or_else(|| value_error!("the business day weekmask must have at least one valid business day")),
    }
}

fn in_days(vm: &mut Vm, position: usize, dates: Array) -> PyResult<Array> {
    let days = days()?;
    if !cast::can_cast(vm, dates.dtype(), &days, Casting::Safe)? {
        return Err(type_error!(
            "Iterator operand {position} dtype could not be cast from {} to dtype('<M8[D]') according to the rule 'safe'",
            dates.dtype().repr(vm)?
        ));
    }
    dates.into_dtype(vm, &days)
}

fn date_operand(vm: &mut Vm, position: usize, value: &Value) -> PyResult<Array> {
    let dates = dates_of(vm, value, &Kind::Datetime.into())?;
    in_days(vm, position, dates)
}

/// Applies `compute` to each pair of items, and gives the result as a function does that has an `out`.
fn pairwise<T: Element>(
    vm: &mut Vm,
    operands: [&Array; 2],
    dtype: DType,
    out: Option<&Value>,
    compute: impl Fn(i64, i64) -> montane_arrays::datetime::Result<T>,
) -> PyResult<Value> {
    let operands = Array::broadcast_together(&operands)?;
    let (left, right) = (operands[0].elements::<i64>(vm)?, operands[1].elements::<i64>(vm)?);
    let result = Array::build_as(operands[0].shape(), dtype, |results: &mut [T]| {
        results.iter_mut().zip(left.iter().zip(right.iter())).try_for_each(|(result, (left, right))| {
            *result = compute(*left, *right).map_err(error)?;
            vm.charge(1)
        })
    })?;
    let Some(out) = out else { return result.or_scalar(vm) };
    let array =
        out.downcast::<NdArray>().ok_or_else(|| value_error!("busday_offset: must provide a NumPy array for 'out'"))?;
    let target = array.get();
    cast::check(vm, &result, target.dtype(), Casting::Safe)?;
    target.assign(vm, &result).map(|()| out.clone())
}

#[members(CORE)]
impl BusinessDayFunctions {
    #[constant]
    fn busdaycalendar() -> Value {
        CALENDAR.to_value()
    }

    /// Which of the dates are business days.
    fn is_busday(
        vm: &mut Vm,
        #[named] dates: &Value,
        #[named] weekmask: Given<&Value>,
        #[named] holidays: Given<&Value>,
        #[named] busdaycal: Given<&Ref<BusinessCalendar>>,
        #[named] out: Option<&Value>,
    ) -> PyResult<Value> {
        let calendar = calendar_for(vm, "is_busday", [weekmask, holidays], busdaycal)?;
        let dates = dates_of(vm, dates, &days()?)?;
        let dates = in_days(vm, 0, dates)?;
        pairwise(vm, [&dates, &dates], Kind::Bool.into(), out, |date, _| Ok(Bool::from(calendar.is_business_day(date))))
    }

    /// The dates, rolled to business days and then moved by so many of them.
    fn busday_offset(
        vm: &mut Vm,
        #[named] dates: &Value,
        #[named] offsets: &Value,
        #[named] roll: Given<&Value>,
        #[named] weekmask: Given<&Value>,
        #[named] holidays: Given<&Value>,
        #[named] busdaycal: Given<&Ref<BusinessCalendar>>,
        #[named] out: Option<&Value>,
    ) -> PyResult<Value> {
        let roll = roll.0.map_or(Ok(Roll::Raise), |name| Roll::parse(&required_spelling(name)?).map_err(error))?;
        let calendar = calendar_for(vm, "busday_offset", [weekmask, holidays], busdaycal)?;
        let offsets = coerce::array_as(vm, offsets, &Kind::Int64.into(), Casting::Safe)?;
        let dates = date_operand(vm, 0, dates)?;
        pairwise(vm, [&dates, &offsets], days()?, out, |date, offset| calendar.offset(date, offset, roll))
    }

    /// The business days from each first date, up to but without each second.
    fn busday_count(
        vm: &mut Vm,
        #[named] begindates: &Value,
        #[named] enddates: &Value,
        #[named] weekmask: Given<&Value>,
        #[named] holidays: Given<&Value>,
        #[named] busdaycal: Given<&Ref<BusinessCalendar>>,
        #[named] out: Option<&Value>,
    ) -> PyResult<Value> {
        let calendar = calendar_for(vm, "busday_count", [weekmask, holidays], busdaycal)?;
        let (begin, end) = (date_operand(vm, 0, begindates)?, date_operand(vm, 1, enddates)?);
        pairwise(vm, [&begin, &end], Kind::Int64.into(), out, |begin, end| calendar.count(begin, end))
    }
}
