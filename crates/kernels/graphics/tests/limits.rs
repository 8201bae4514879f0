//! Work that is too large ends when the budget does, and no coordinate causes a panic.

use montane_graphics::geometry::{Affine, Window};
use montane_graphics::image::codec::{Reading, png};
use montane_graphics::image::raw::{RawMode, Tile};
use montane_graphics::image::{Image, Mode};
use montane_graphics::path::stroke::{Cap, Dashes, Join, Pen};
use montane_graphics::path::{Path, Snap};
use montane_graphics::raster::{Canvas, Clip, Painter, Scratch, Style};
use montane_num::{Budget, Error, Result, Unlimited};

/// So many steps, and a few megabytes.
struct Small(u64);

impl Budget for Small {
    fn charge(&mut self, steps: u64) -> Result<()> {
        self.0 = self.0.checked_sub(steps).ok_or(Error::Stopped)?;
        Ok(())
    }

    fn reserve(&mut self, bytes: u64) -> Result<()> {
        if bytes > 1 << 22 { Err(Error::Stopped) } else { Ok(()) }
    }
}

fn draw(scratch: &mut Scratch, points: &[[f64; 2]], codes: Option<&[u8]>, dashes: &[f64]) -> Result<Vec<u8>> {
    let style = Style {
        face: Some([255, 0, 0, 255]),
        edge: [0, 0, 255, 255],
        pen: Pen { width: 2.0, cap: Cap::Round, join: Join::Round },
        dashes: Dashes { lengths: dashes.to_vec(), offset: 0.0 },
        antialiased: true,
        snap: Snap::Auto,
        sketch: None,
        hatch: None,
    };
    let (mut pixels, mut budget) = (vec![0; 40 * 30 * 4], Small(100_000));
    let (canvas, path) = (Canvas::new(&mut pixels, 40, 30).unwrap(), Path::new(&mut Unlimited, points, codes)?);
    Painter::new(&mut budget, canvas, scratch, Clip::default())?.path(path, &Affine::IDENTITY, &style, None)?;
    Ok(pixels)
}

const TRIANGLE: [[f64; 2]; 3] = [[3.0, 4.0], [35.0, 9.0], [12.0, 27.0]];

#[test]
fn a_long_path_stops_and_leaves_nothing_behind() {
    let mut scratch = Scratch::default();
    let before = draw(&mut scratch, &TRIANGLE, None, &[]).unwrap();
    assert_eq!(draw(&mut scratch, &TRIANGLE.repeat(2000), None, &[]), Err(Error::Stopped));
    assert_eq!(draw(&mut scratch, &TRIANGLE, None, &[1e-300, 1e-300]), Err(Error::Stopped));
    assert_eq!(draw(&mut scratch, &TRIANGLE, None, &[]), Ok(before));
}

#[test]
fn any_coordinates_can_be_drawn() {
    const NUMBERS: [f64; 10] = [0.0, 7.5, 30.0, 40.0, -1e-300, 1e9, -1e17, f64::MAX, f64::INFINITY, f64::NAN];
    let (mut scratch, mut seed) = (Scratch::default(), 1u64);
    let before = draw(&mut scratch, &TRIANGLE, None, &[]);
    let mut pick = |count: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % count
    };
    for _ in 0..300 {
        let points: [[f64; 2]; 5] = std::array::from_fn(|_| [NUMBERS[pick(10)], NUMBERS[pick(10)]]);
        let codes: [u8; 5] = std::array::from_fn(|_| [1, 2, 2, 2, 3, 4, 79][pick(7)]);
        assert!(matches!(draw(&mut scratch, &points, Some(&codes), &[]), Ok(_) | Err(Error::Stopped)));
    }
    assert_eq!(draw(&mut scratch, &TRIANGLE, None, &[]), before);
}

#[test]
fn a_huge_image_is_refused() {
    assert!(matches!(Image::new(&mut Small(u64::MAX), Mode::Rgba, 1 << 30, 1 << 30), Err(Error::Stopped)));
}

#[test]
fn only_as_much_is_inflated_as_an_image_holds() {
    let blank = |side: usize| {
        let image = Image::new(&mut Unlimited, Mode::Grey, side, side).unwrap();
        let tile = Tile::new(&image, Window::at(0, 0, side, side), RawMode::new(Mode::Grey, "L").unwrap()).unwrap();
        (image, tile)
    };
    let ((large, whole), (mut small, tile)) = (blank(500), blank(4));
    let bomb = png::write(&mut Unlimited, &large, &whole, 9, -1).unwrap();
    assert_eq!(png::read(&mut Small(500), &mut small, &tile, &bomb, false), Ok(Reading::Whole));
}
