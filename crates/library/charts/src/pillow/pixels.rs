//! Reading and writing single pixels, the palette, and statistics.

use montane_graphics::image::raw::RawMode;
use montane_graphics::image::{Mode, Palette};
use montane_vm::prelude::*;

use super::arguments::{ink, mode_named, number_value, pixel_value, window_value};
use super::{CORE, Core};
use crate::{Numbers, unpack};

impl Core {
    /// The index of the pixel at a column and a row, which count from the end if they are negative.
    fn index(&self, vm: &mut Vm, place: &Value) -> PyResult<usize> {
        let [x, y] = match place.downcast::<Tuple>().map(|items| &items[..]) {
            Some([x, y]) => [x.clone(), y.clone()],
            _ => unpack(vm, place)?,
        };
        let mut coordinate =
            |value: &Value| value.as_small_int().map_or_else(|| vm.to_f64(value).map(|number| number as i64), Ok);
        let (x, y, (width, height)) = (coordinate(&x)?, coordinate(&y)?, self.image().size());
        let inside = sequence::position(x, width).zip(sequence::position(y, height));
        inside.map(|(x, y)| y * width + x).ok_or_else(|| index_error!("image index out of range"))
    }

    fn len(&self) -> usize {
        let (width, height) = self.image().size();
        width * height
    }

    fn pixel(&self, index: usize) -> Value {
        pixel_value(self.mode(), self.image().get(index))
    }

    fn put(&self, vm: &mut Vm, place: &Value, colour: &Value) -> PyResult<()> {
        let (index, ink) = (self.index(vm, place)?, ink(vm, self.mode(), colour)?);
        self.image.borrow_mut().set(index, ink);
        Ok(())
    }

    fn palette(&self) -> PyResult<Palette> {
        self.mode()
            .is_indexed()
            .then(|| self.image().palette.clone())
            .ok_or_else(|| value_error!("image has no palette"))
    }

    /// Gives the entries from `first` on these alphas.
    fn put_alphas(&self, first: usize, alphas: &[u8]) -> PyResult<()> {
        let mut palette = self.palette()?;
        let end = first
            .checked_add(alphas.len())
            .filter(|&end| end <= 256)
            .ok_or_else(|| value_error!("palette index out of range"))?;
        palette.colours.resize(palette.colours.len().max(end), [0, 0, 0, 255]);
        palette.colours[first..].iter_mut().zip(alphas).for_each(|(colour, &alpha)| colour[3] = alpha);
        self.image.borrow_mut().palette = Palette { mode: Mode::Rgba, ..palette };
        Ok(())
    }

    fn counts(&self, vm: &mut Vm, range: Option<Numbers<2>>, mask: Option<&Ref<Self>>) -> PyResult<Vec<u64>> {
        if self.mode().is_wide() && range.is_none() {
            return Err(value_error!("min/max not given"));
        }
        let mask = mask.map(|mask| mask.image());
        self.read(vm, |image, budget| image.histogram(budget, mask.as_deref(), range.map(|range| range.0)))
    }
}

fn palette_layout(mode: Mode, name: &str) -> PyResult<RawMode> {
    let raw = RawMode::new(mode, name).filter(|_| mode.bands() >= 3);
    raw.ok_or_else(|| value_error!("unrecognized raw mode"))
}

#[members(CORE)]
impl Pixels {
    fn __len__(this: &Ref<Core>) -> usize {
        this.len()
    }

    fn __getitem__(this: &Ref<Core>, index: i64) -> PyResult<Value> {
        sequence::position(index, this.len())
            .map(|index| this.pixel(index))
            .ok_or_else(|| index_error!("image index out of range"))
    }

    fn getpixel(vm: &mut Vm, this: &Ref<Core>, place: &Value) -> PyResult<Value> {
        Ok(this.pixel(this.index(vm, place)?))
    }

    fn putpixel(vm: &mut Vm, this: &Ref<Core>, place: &Value, colour: &Value) -> PyResult<()> {
        this.put(vm, place, colour)
    }

    fn pixel_access(this: &Ref<Core>, #[default(false)] readonly: bool) -> Ref<Access> {
        Ref::new(Access { core: this.clone(), readonly })
    }

    fn putdata(
        vm: &mut Vm,
        this: &Ref<Core>,
        data: Items,
        #[default(1.0)] scale: f64,
        #[default(0.0)] offset: f64,
    ) -> PyResult<()> {
        if data.0.len() > this.len() {
            return Err(type_error!("too many data entries"));
        }
        for (index, item) in data.0.iter().enumerate() {
            vm.charge(2)?;
            let ink = match this.mode() {
                mode if mode.bands() > 1 => ink(vm, mode, item)?,
                _ if item.downcast::<Tuple>().is_some() || item.downcast::<List>().is_some() => {
                    return Err(type_error!("sequence must be flattened"));
                }
                mode => mode.ink(vm.to_f64(item)? * scale + offset),
            };
            this.image.borrow_mut().set(index, ink);
        }
        Ok(())
    }

    fn getpalettemode(this: &Ref<Core>) -> PyResult<&'static str> {
        Ok(this.palette()?.mode.name())
    }

    fn getpalette(this: &Ref<Core>, #[default("RGB")] mode: &str, rawmode: Option<&str>) -> PyResult<Ref<Bytes>> {
        let (colours, raw, mode) =
            (this.palette()?.colours, palette_layout(mode_named(mode)?, rawmode.unwrap_or(mode))?, mode_named(mode)?);
        let row: Vec<u8> = colours.iter().flat_map(|colour| &colour[..mode.depth()]).copied().collect();
        let mut bytes = vec![0; raw.row_size(colours.len())];
        raw.pack(&row, &mut bytes);
        Bytes::new(&bytes)
    }

    fn putpalette(this: &Ref<Core>, mode: &str, rawmode: &str, data: Buffer<'_>) -> PyResult<()> {
        let (raw, mode) = (palette_layout(mode_named(mode)?, rawmode)?, mode_named(mode)?);
        let count = data.len() / raw.bits().div_ceil(8);
        if count > 256 {
            return Err(value_error!("invalid palette size"));
        }
        let mut row = vec![0; count * mode.depth()];
        raw.unpack(&data, &mut row);
        let colours = row
            .chunks(mode.depth())
            .map(|entry| std::array::from_fn(|at| entry.get(at).copied().unwrap_or(255)))
            .collect();
        let mut image = this.image.borrow_mut();
        image.palette = Palette { mode, colours };
        if image.use_palette() { Ok(()) } else { Err(value_error!("image has wrong mode")) }
    }

    fn putpalettealpha(this: &Ref<Core>, index: i64, #[default(0)] alpha: i64) -> PyResult<()> {
        this.put_alphas(index.try_into().unwrap_or(usize::MAX), &[alpha as u8])
    }

    fn putpalettealphas(this: &Ref<Core>, alphas: Buffer<'_>) -> PyResult<()> {
        this.put_alphas(0, &alphas)
    }

    fn histogram(
        vm: &mut Vm,
        this: &Ref<Core>,
        range: Option<Numbers<2>>,
        mask: Option<&Ref<Core>>,
    ) -> PyResult<Vec<u64>> {
        this.counts(vm, range, mask)
    }

    fn entropy(vm: &mut Vm, this: &Ref<Core>, range: Option<Numbers<2>>, mask: Option<&Ref<Core>>) -> PyResult<f64> {
        let counts = this.counts(vm, range, mask)?;
        let total = counts.iter().sum::<u64>() as f64;
        let shares = counts.iter().filter(|&&count| count > 0).map(|&count| count as f64 / total);
        Ok(-shares.map(|share| share * share.ln() * std::f64::consts::LOG2_E).sum::<f64>())
    }

    fn getcolors(vm: &mut Vm, this: &Ref<Core>, #[default(256)] most: i64) -> PyResult<Option<HeapVec<Value>>> {
        let Some(census) = this.read(vm, |image, budget| image.census(budget, most.try_into().unwrap_or(0)))? else {
            return Ok(None);
        };
        let mut pairs = HeapVec::new();
        for (ink, count) in census {
            vm.charge(4).and_then(|()| pairs.add((count, pixel_value(this.mode(), ink)).into()))?;
        }
        Ok(Some(pairs))
    }

    fn getextrema(vm: &mut Vm, this: &Ref<Core>) -> PyResult<Option<(Value, Value)>> {
        let range = this.read(vm, |image, budget| image.extrema(budget))?;
        Ok(range.map(|range| range.map(|number| number_value(this.mode(), number)).into()))
    }

    fn getbbox(vm: &mut Vm, this: &Ref<Core>, #[default(true)] alpha_only: bool) -> PyResult<Option<Value>> {
        Ok(this.read(vm, |image, budget| image.bounds(budget, alpha_only))?.map(window_value))
    }

    fn getprojection(vm: &mut Vm, this: &Ref<Core>) -> PyResult<(Ref<Bytes>, Ref<Bytes>)> {
        let [columns, rows] = this.read(vm, |image, budget| image.projections(budget, false))?;
        Ok((Bytes::new(&columns)?, Bytes::new(&rows)?))
    }
}

#[derive(State)]
#[state(name = "charts.PixelAccess")]
pub struct Access {
    core: Ref<Core>,
    readonly: bool,
}

class!(ACCESS: Access = ClassDef::new("_charts_imaging.PixelAccess"));

#[members(ACCESS)]
impl AccessMethods {
    fn __getitem__(vm: &mut Vm, this: &Ref<Access>, place: &Value) -> PyResult<Value> {
        Ok(this.core.pixel(this.core.index(vm, place)?))
    }

    fn __setitem__(vm: &mut Vm, this: &Ref<Access>, place: &Value, colour: &Value) -> PyResult<()> {
        if this.readonly { Err(value_error!("image is readonly")) } else { this.core.put(vm, place, colour) }
    }
}
