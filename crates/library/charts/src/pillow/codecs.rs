//! Reading and writing the pixels of a part of an image, all at once. Readers give 0, or one of pillow's errors.

use montane_graphics::image::codec::{Reading, gif, jpeg, png};
use montane_graphics::image::raw::{RawMode, Tile};
use montane_vm::prelude::*;

use super::arguments::{Part, Size};
use super::{Core, IMAGING};
use crate::unpack;

/// An image, a part of it and a raw mode, as a triple.
struct Target(Ref<Core>, Tile);

impl FromValue<'_> for Target {
    fn from_value(vm: &mut Vm, value: &Value, site: Site) -> PyResult<Self> {
        let [core, part, name] = unpack(vm, value)?;
        let (core, Part(part)) = (<&Ref<Core>>::from_value(vm, &core, site)?, Part::from_value(vm, &part, site)?);
        let raw = RawMode::new(core.mode(), <&str>::from_value(vm, &name, site)?);
        let tile =
            Tile::new(&core.image(), part, raw.ok_or_else(|| value_error!("unknown raw mode for given image mode"))?)?;
        Ok(Self(core.clone(), tile))
    }
}

fn status(reading: Reading) -> i32 {
    match reading {
        Reading::Whole => 0,
        Reading::Truncated => 1,
        Reading::Damaged => -2,
    }
}

#[members(IMAGING)]
impl Functions {
    /// The bytes of a row.
    fn row_size(target: Target) -> usize {
        target.1.row_size()
    }

    fn read_raw(vm: &mut Vm, data: Buffer<'_>, stride: i32, upwards: bool, target: Target) -> PyResult<bool> {
        target.0.change(vm, |image, budget| target.1.read(budget, image, &data, stride.max(0) as usize, upwards))
    }

    fn write_raw(vm: &mut Vm, stride: i32, upwards: bool, target: Target) -> PyResult<Ref<Bytes>> {
        Bytes::new(&target.0.read(vm, |image, budget| target.1.write(budget, image, stride.max(0) as usize, upwards))?)
    }

    fn read_png(vm: &mut Vm, data: Buffer<'_>, interlaced: bool, target: Target) -> PyResult<i32> {
        target.0.change(vm, |image, budget| png::read(budget, image, &target.1, &data, interlaced)).map(status)
    }

    fn write_png(vm: &mut Vm, level: i32, strategy: i32, target: Target) -> PyResult<Ref<Bytes>> {
        Bytes::new(&target.0.read(vm, |image, budget| png::write(budget, image, &target.1, level, strategy))?)
    }

    fn read_gif(
        vm: &mut Vm,
        data: Buffer<'_>,
        bits: i32,
        interlaced: bool,
        transparent: i32,
        target: Target,
    ) -> PyResult<i32> {
        let frame =
            gif::Frame { bits: bits.try_into().unwrap_or(0), interlaced, transparent: transparent.try_into().ok() };
        target.0.change(vm, |image, budget| gif::read(budget, image, &target.1, &data, &frame)).map(status)
    }

    fn write_gif(vm: &mut Vm, interlaced: bool, target: Target) -> PyResult<Ref<Bytes>> {
        Bytes::new(&target.0.read(vm, |image, budget| gif::write(budget, image, &target.1, interlaced))?)
    }

    fn read_jpeg(vm: &mut Vm, core: &Ref<Core>, data: Buffer<'_>, shrink: i32) -> PyResult<i32> {
        core.change(vm, |image, budget| jpeg::read(budget, image, &data, shrink.clamp(1, 8) as usize)).map(status)
    }

    fn write_jpeg(
        vm: &mut Vm,
        core: &Ref<Core>,
        quality: i32,
        progressive: bool,
        optimise: bool,
        subsampling: i64,
        dpi: Size,
    ) -> PyResult<Ref<Bytes>> {
        let (quality, dpi) = (quality.clamp(1, 100) as u8, (dpi.0 as u16, dpi.1 as u16));
        let settings = jpeg::Settings { quality, progressive, optimise, subsampling, dpi };
        Bytes::new(&core.read(vm, |image, budget| jpeg::write(budget, image, &settings))?)
    }
}
