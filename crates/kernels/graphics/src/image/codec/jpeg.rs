//! JPEG. Its crates work on a whole image at once, so the size is bounded and the work is paid for ahead.

use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, Encoder, PixelDensity, PixelDensityUnit, SamplingFactor};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::Reading;
use crate::image::{Image, Mode, WRONG_MODE};
use crate::metered::{Budget, Error, Result};

/// This many take a second or two.
const MOST_PIXELS: u64 = 200_000_000;
const MOST_SCANS: usize = 100;

fn pay(budget: &mut dyn Budget, width: usize, height: usize) -> Result<()> {
    let pixels = width as u64 * height as u64;
    if pixels > MOST_PIXELS {
        return Err(Error::Value("a JPEG image can have at most 200,000,000 pixels"));
    }
    budget.reserve(8 * pixels)?;
    budget.charge(2 * pixels)
}

/// Replaces the pixels of `image`, which may be 2, 4 or 8 times smaller than the file's.
pub fn read(budget: &mut dyn Budget, image: &mut Image, data: &[u8], shrink: usize) -> Result<Reading> {
    let options =
        DecoderOptions::default().set_max_width(1 << 16).set_max_height(1 << 16).jpeg_set_max_scans(MOST_SCANS);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(data), options);
    budget.charge(data.len() as u64)?;
    let Some(info) = decoder.decode_headers().ok().and_then(|()| decoder.info()) else { return Ok(Reading::Damaged) };
    let space = match image.mode {
        Mode::Grey => ColorSpace::Luma,
        Mode::Rgb => ColorSpace::RGB,
        Mode::YCbCr => ColorSpace::YCbCr,
        Mode::Cmyk if decoder.input_colorspace() == Some(ColorSpace::YCCK) => ColorSpace::YCCK,
        Mode::Cmyk => ColorSpace::CMYK,
        _ => return Err(WRONG_MODE),
    };
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(data), options.jpeg_set_out_colorspace(space));
    pay(budget, info.width.into(), info.height.into())?;
    let mut whole = Image::new(budget, image.mode, info.width.into(), info.height.into())?;
    let reading = match decoder.decode_into(&mut whole.pixels) {
        Ok(()) if has_end(data) => Reading::Whole,
        Ok(()) | Err(DecodeErrors::ExhaustedData | DecodeErrors::IoErrors(_)) => Reading::Truncated,
        Err(_) => Reading::Damaged,
    };
    if space == ColorSpace::YCCK {
        let colours = whole.map(budget, Mode::YCbCr, |ink, _| ink)?;
        whole = whole.map(budget, Mode::Cmyk, |ink, _| {
            let [red, green, blue, _] = colours.colour(ink);
            [red, green, blue, !ink[3]]
        })?;
    } else if space == ColorSpace::CMYK {
        whole.pixels.iter_mut().for_each(|level| *level = !*level);
    }
    if shrink > 1 {
        whole = whole.reduce(budget, (shrink, shrink), whole.window())?;
    }
    if whole.size() != image.size() {
        return Ok(Reading::Damaged);
    }
    *image = whole;
    Ok(reading)
}

/// Whether the end of an image follows the last start of a scan.
fn has_end(data: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: u8 = 0xD9;
    let mut rest = data.get(2..).unwrap_or_default();
    // The segments before the first scan can hold a whole image: a thumbnail.
    while let [0xFF, marker @ 0xC0..=0xFE, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.array_windows().any(|&pair| pair == [0xFF, END_OF_IMAGE])
}

pub struct Settings {
    pub quality: u8,
    pub progressive: bool,
    pub optimise: bool,
    /// 0 for 4:4:4, 1 for 4:2:2 and anything else for 4:2:0.
    pub subsampling: i64,
    /// Zeros if it is unknown.
    pub dpi: (u16, u16),
}

pub fn write(budget: &mut dyn Budget, image: &Image, settings: &Settings) -> Result<Vec<u8>> {
    let colours = match image.mode {
        Mode::Bilevel => {
            return image.convert(budget, Mode::Grey, false, None).and_then(|grey| write(budget, &grey, settings));
        }
        Mode::Grey => ColorType::Luma,
        Mode::Rgb => ColorType::Rgb,
        Mode::Rgbx => ColorType::Rgba,
        Mode::YCbCr => ColorType::Ycbcr,
        Mode::Cmyk => ColorType::Cmyk,
        _ => return Err(WRONG_MODE),
    };
    let side = |len: usize| {
        u16::try_from(len).map_err(|_| Error::Value("a JPEG image can be at most 65535 pixels wide and high"))
    };
    let (width, height, mut out) = (side(image.width)?, side(image.height)?, Vec::new());
    pay(budget, image.width, image.height)?;
    let mut encoder = Encoder::new(&mut out, settings.quality);
    encoder.set_progressive(settings.progressive);
    encoder.set_optimized_huffman_tables(settings.optimise);
    encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
    encoder.set_sampling_factor(match settings.subsampling {
        _ if image.mode == Mode::Cmyk => SamplingFactor::R_4_4_4,
        0 => SamplingFactor::R_4_4_4,
        1 => SamplingFactor::R_4_2_2,
        _ => SamplingFactor::R_4_2_0,
    });
    if settings.dpi.0 > 0 && settings.dpi.1 > 0 {
        encoder.set_density(PixelDensity { density: settings.dpi, unit: PixelDensityUnit::Inches });
    }
    encoder
        .encode(&image.pixels, width, height, colours)
        .map_err(|_| Error::Value("the image cannot be written as JPEG"))?;
    Ok(out)
}
