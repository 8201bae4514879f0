//! `numpy.linalg._umath_linalg`. Single precision is worked in double.

mod loops;

use montane_arrays::ops::Faults;

use crate::prelude::*;
use crate::ufunc::{Definition, Loops};

module!(LINALG = ModuleDef::new("numpy.linalg._umath_linalg"));

#[members(LINALG)]
impl Constants {
    #[constant]
    fn __version__() -> &'static str {
        "0.1.5"
    }

    #[constant]
    fn _ilp64() -> bool {
        true
    }
}

/// The body of a ufunc: a function of [`loops`], for reals or complex numbers as the first input has them.
macro_rules! body {
    ($function:ident $(, $option:expr)*) => {
        |vm: &mut Vm, inputs: &[Array], outputs: &[Array]| -> PyResult<Faults> {
            if inputs[0].kind().is_complex() {
                loops::$function::<Complex64>(vm, inputs, outputs $(, $option)*)
            } else {
                loops::$function::<f64>(vm, inputs, outputs $(, $option)*)
            }
        }
    };
}

/// A ufunc with a body, a signature, and lists of type codes with the loop that each code `T` has.
macro_rules! routine {
    ($inputs:literal -> $outputs:literal, $signature:literal, $body:expr, $($codes:literal: $types:literal),*) => {
        Definition::new($inputs, $outputs).signature($signature).loops(&[$(Loops::whole($codes, $types, $body)),*])
    };
}

/// The last size, `p`, is the lesser of the first two.
fn with_lesser(sizes: &mut [Option<usize>]) -> PyResult<()> {
    let [m, n, .., p] = sizes else { return Ok(()) };
    let lesser = *m.min(n);
    match p.replace(lesser.unwrap_or(0)) {
        Some(given) if Some(given) != lesser => {
            Err(value_error!("core output dimension p must be min(m, n), not {given}"))
        }
        _ => Ok(()),
    }
}

crate::ufuncs! {
    LINALG, Routines;
    DET det = routine!(1 -> 1, "(m,m)->()", body!(determinant), "fdFD": "T->T");
    SLOGDET slogdet = routine!(1 -> 2, "(m,m)->(),()", body!(log_determinant), "fd": "T->TT", "F": "T->Tf", "D": "T->Td");
    INV inv = routine!(1 -> 1, "(m,m)->(m,m)", body!(inverse), "fdFD": "T->T");
    SOLVE solve = routine!(2 -> 1, "(m,m),(m,n)->(m,n)", body!(solve), "fdFD": "TT->T");
    SOLVE1 solve1 = routine!(2 -> 1, "(m,m),(m)->(m)", body!(solve), "fdFD": "TT->T");
    CHOLESKY_LO cholesky_lo = routine!(1 -> 1, "(m,m)->(m,m)", body!(cholesky, false), "fdFD": "T->T");
    CHOLESKY_UP cholesky_up = routine!(1 -> 1, "(m,m)->(m,m)", body!(cholesky, true), "fdFD": "T->T");
    EIGH_LO eigh_lo = routine!(1 -> 2, "(m,m)->(m),(m,m)", body!(hermitian, false), "fd": "T->TT", "F": "T->fT", "D": "T->dT");
    EIGH_UP eigh_up = routine!(1 -> 2, "(m,m)->(m),(m,m)", body!(hermitian, true), "fd": "T->TT", "F": "T->fT", "D": "T->dT");
    EIGVALSH_LO eigvalsh_lo = routine!(1 -> 1, "(m,m)->(m)", body!(hermitian, false), "fd": "T->T", "F": "T->f", "D": "T->d");
    EIGVALSH_UP eigvalsh_up = routine!(1 -> 1, "(m,m)->(m)", body!(hermitian, true), "fd": "T->T", "F": "T->f", "D": "T->d");
    EIG eig = routine!(1 -> 2, "(m,m)->(m),(m,m)", body!(eigen), "f": "T->FF", "dD": "T->DD");
    EIGVALS eigvals = routine!(1 -> 1, "(m,m)->(m)", body!(eigen), "f": "T->F", "dD": "T->D");
    SVD svd = routine!(1 -> 1, "(m,n)->(p)", body!(singular_values), "fd": "T->T", "F": "T->f", "D": "T->d").sizes(with_lesser);
    SVD_S svd_s = routine!(1 -> 3, "(m,n)->(m,p),(p),(p,n)", body!(svd, false), "fd": "T->TTT", "F": "T->TfT", "D": "T->TdT").sizes(with_lesser);
    SVD_F svd_f = routine!(1 -> 3, "(m,n)->(m,m),(p),(n,n)", body!(svd, true), "fd": "T->TTT", "F": "T->TfT", "D": "T->TdT").sizes(with_lesser);
    QR_R_RAW qr_r_raw = routine!(1 -> 1, "(m,n)->(p)", body!(qr), "dD": "T->T").sizes(with_lesser);
    QR_REDUCED qr_reduced = routine!(2 -> 1, "(m,n),(k)->(m,k)", body!(form_q), "dD": "TT->T");
    QR_COMPLETE qr_complete = routine!(2 -> 1, "(m,n),(n)->(m,m)", body!(form_q), "dD": "TT->T");
    LSTSQ lstsq = routine!(3 -> 4, "(m,n),(m,nrhs),()->(n,nrhs),(nrhs),(),(p)", body!(least_squares), "fd": "TTT->TTiT", "F": "TTf->Tfif", "D": "TTd->Tdid").sizes(with_lesser);
}
