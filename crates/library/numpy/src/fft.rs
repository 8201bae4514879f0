//! `numpy.fft._pocketfft_umath`. Single precision is worked in double.

use montane_arrays::ops::Faults;
use montane_linalg::fourier::{self, Lines};
use montane_linalg::{Budget, Result};

use crate::budget::metered;
use crate::prelude::*;
use crate::ufunc::{Definition, Loops};

module!(FOURIER = ModuleDef::new("numpy.fft._pocketfft_umath"));

fn transform<I: Element, O: Element>(
    vm: &mut Vm,
    inputs: &[Array],
    outputs: &[Array],
    kernel: fn(Lines<'_, I, O>, &mut dyn Budget) -> Result<()>,
) -> PyResult<Faults> {
    let (input, scales) = (&inputs[0].elements::<I>(vm)?, &inputs[1].elements::<f64>(vm)?);
    outputs[0].modify(vm, |vm, output| metered(vm, |budget| kernel(Lines { input, scales, output }, budget)))?;
    Ok(Faults::NONE)
}

/// A ufunc that takes lines and a scale for each, with a loop for each precision.
macro_rules! transform {
    ($signature:literal, $kernel:expr, $($code:literal: $types:literal),*) => {
        Definition::new(2, 1)
            .signature($signature)
            .loops(&[$(Loops::whole($code, $types, |vm, inputs, outputs| transform(vm, inputs, outputs, $kernel))),*])
    };
}

crate::ufuncs! {
    FOURIER, Transforms;
    FFT fft = transform!("(n),()->(m)", |it, budget| fourier::complex(it, false, budget), "D": "Td->T", "F": "Tf->T", "G": "Tg->T");
    IFFT ifft = transform!("(m),()->(n)", |it, budget| fourier::complex(it, true, budget), "D": "Td->T", "F": "Tf->T", "G": "Tg->T");
    RFFT_EVEN rfft_n_even = transform!("(n),()->(m)", |it, budget| fourier::from_real(it, false, budget), "d": "TT->D", "f": "TT->F", "g": "TT->G");
    RFFT_ODD rfft_n_odd = transform!("(n),()->(m)", |it, budget| fourier::from_real(it, true, budget), "d": "TT->D", "f": "TT->F", "g": "TT->G");
    IRFFT irfft = transform!("(m),()->(n)", fourier::to_real, "d": "DT->T", "f": "FT->T", "g": "GT->T");
}
