//! pillow's images, and what draws on them and reads and writes them.

mod arguments;
mod codecs;
mod draw;
mod operations;
mod pixels;

use std::cell::{self, RefCell};

use montane_graphics::image::{Image, Mode};
use montane_num::Budget;
use montane_vm::prelude::*;

use arguments::{Size, ink, mode_named};

module!(IMAGING = ModuleDef::new("_charts_imaging"));

/// pillow's `ImagingCore`. Its image is borrowed only while no Python code can run.
#[derive(State)]
#[state(name = "charts.Image", check = Self::is_valid)]
pub struct Core {
    #[state(serde)]
    image: RefCell<Image>,
    #[state(charge = Self::size)]
    charge: Charge,
}

class!(CORE: Core = ClassDef::new("_charts_imaging.ImagingCore"));

impl Core {
    fn new(image: Image) -> Ref<Self> {
        let core = Self { image: RefCell::new(image), charge: Charge::new(0) };
        core.charge.resize(core.size());
        Ref::new(core)
    }

    fn is_valid(&self) -> bool {
        self.image().is_valid()
    }

    fn size(&self) -> usize {
        self.image().bytes().len() + 1024
    }

    fn image(&self) -> cell::Ref<'_, Image> {
        self.image.borrow()
    }

    fn mode(&self) -> Mode {
        self.image().mode()
    }

    fn read<T>(
        &self,
        vm: &mut Vm,
        read: impl FnOnce(&Image, &mut dyn Budget) -> montane_num::Result<T>,
    ) -> PyResult<T> {
        vm.metered(|budget| read(&self.image(), budget))
    }

    /// A new image that is made from this one.
    fn derive(
        &self,
        vm: &mut Vm,
        make: impl FnOnce(&Image, &mut dyn Budget) -> montane_num::Result<Image>,
    ) -> PyResult<Ref<Self>> {
        self.read(vm, make).map(Self::new)
    }

    /// What `change` reads of other images, it takes from [`Self::apart`].
    fn change<T>(
        &self,
        vm: &mut Vm,
        change: impl FnOnce(&mut Image, &mut dyn Budget) -> montane_num::Result<T>,
    ) -> PyResult<T> {
        let outcome = vm.metered(|budget| change(&mut self.image.borrow_mut(), budget));
        self.charge.resize(self.size());
        outcome
    }

    /// `other`, or a copy if it is this image.
    fn apart(&self, vm: &mut Vm, other: &Ref<Self>) -> PyResult<Ref<Self>> {
        if std::ptr::eq(self, &**other) { self.derive(vm, Image::copy) } else { Ok(other.clone()) }
    }
}

#[members(IMAGING)]
impl Functions {
    #[alias("new")]
    fn fill(vm: &mut Vm, mode: &str, size: Size, colour: Option<&Value>) -> PyResult<Ref<Core>> {
        let mode = mode_named(mode)?;
        let ink = colour.map_or(Ok([0; 4]), |colour| ink(vm, mode, colour))?;
        let mut image = vm.metered(|budget| Image::new(budget, mode, size.0, size.1))?;
        if ink != [0; 4] {
            let whole = image.window();
            vm.metered(|budget| {
                image.paste(budget, montane_graphics::image::compose::Source::Colour(ink), whole, None)
            })?;
        }
        Ok(Core::new(image))
    }
}

#[members(CORE)]
impl Attributes {
    #[getter]
    fn mode(this: &Ref<Core>) -> &'static str {
        this.mode().name()
    }

    #[getter]
    fn size(this: &Ref<Core>) -> (usize, usize) {
        this.image().size()
    }

    #[getter]
    fn bands(this: &Ref<Core>) -> usize {
        this.mode().bands()
    }

    #[getter]
    fn readonly(_this: &Ref<Core>) -> u8 {
        0
    }

    /// What other compiled modules know the image by.
    #[getter]
    fn ptr(this: &Ref<Core>) -> Ref<Core> {
        this.clone()
    }
}
