//! A font with its settings, beneath matplotlib's `FT2Font` and pillow's `Font`. Lengths are in 64ths of a pixel.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use montane_graphics::font::{self, Choice, FontData, Glyph, Hinting, Scale, Shaping};
use montane_graphics::geometry::{Affine, Rect};
use montane_vm::prelude::*;

use crate::arrays::{array_of, path_arrays};
use crate::{Numbers, each, unpack};

module!(FONTS = ModuleDef::new("_charts_fonts"));

#[derive(State)]
#[state(name = "charts.Face")]
pub struct Face {
    /// The bytes of the file, or its path in a bundle.
    source: Value,
    index: u32,
    /// Of the em.
    size: Cell<i32>,
    charmap: Cell<u16>,
    #[state(serde)]
    transform: Cell<[f64; 6]>,
    #[state(skip)]
    parsed: OnceCell<(font::Face, Charge)>,
}

class!(FACE: Face = ClassDef::new("_charts_fonts.Face"));

/// From FreeType's flags for loading a glyph.
fn hinting(flags: i64) -> Hinting {
    const NO_SCALE_OR_HINTING: i64 = 3;
    const FORCE_AUTOHINT: i64 = 1 << 5;
    const NO_AUTOHINT: i64 = 1 << 15;
    const TARGET_MONO: i64 = 2;
    match flags {
        _ if flags & NO_SCALE_OR_HINTING != 0 => Hinting::None,
        _ if flags & NO_AUTOHINT != 0 => Hinting::Instructions,
        _ if flags & FORCE_AUTOHINT != 0 => Hinting::Automatic,
        _ if flags >> 16 & 15 == TARGET_MONO => Hinting::Monochrome,
        _ => Hinting::Default,
    }
}

impl Face {
    fn copied_bytes(&self) -> usize {
        self.source.downcast::<Bytes>().map_or(0, |bytes| bytes.len())
    }

    fn data(&self, vm: &mut Vm) -> PyResult<Option<FontData>> {
        if let Some(path) = self.source.downcast::<Str>() {
            return Ok(vm.bundled_file(path.to_str()?)?.map(|file| Arc::new(file) as FontData));
        }
        reserve(self.copied_bytes())?;
        vm.charge_bytes(self.copied_bytes())?;
        Ok(self.source.downcast::<Bytes>().map(|bytes| Arc::new(bytes.to_vec()) as FontData))
    }

    fn font(&self, vm: &mut Vm) -> PyResult<&font::Face> {
        let (face, charge) = match self.parsed.get() {
            Some(parsed) => parsed,
            None => {
                let face = self.data(vm)?.and_then(|data| font::Face::new(data, self.index));
                let face =
                    face.ok_or_else(|| value_error!("this is not a TrueType or OpenType font, or it is damaged"))?;
                self.parsed.get_or_init(|| (face, Charge::new(0)))
            }
        };
        charge.resize(self.copied_bytes() + face.size());
        Ok(face)
    }

    fn scale(&self, flags: i64) -> Scale {
        Scale { size: self.size.get().clamp(1, 1 << 22), hinting: hinting(flags) }
    }

    fn glyph(&self, vm: &mut Vm, glyph: i64, flags: i64) -> PyResult<Rc<Glyph>> {
        let (font, id) = (self.font(vm)?, glyph.try_into().unwrap_or(u32::MAX));
        let loaded = vm.metered(|budget| font.glyph(budget, self.scale(flags), id))?;
        let loaded = loaded.ok_or_else(|| {
            runtime_error!("FT_Load_Glyph failed with error 0x06: invalid argument: glyph {glyph} is absent or damaged")
        })?;
        vm.charge(loaded.outline.0.len()).map(|()| loaded)
    }

    fn render(&self, vm: &mut Vm, glyph: i64, flags: i64, antialiased: bool, border: f64) -> PyResult<font::Bitmap> {
        let glyph = self.glyph(vm, glyph, flags)?;
        vm.metered(|budget| glyph.render(budget, &Affine(self.transform.get()), border, antialiased))
    }
}

fn edges(Rect { min, max }: Rect) -> Value {
    Tuple::from_array([min.x, min.y, max.x, max.y].map(|edge| (edge as i64).into())).into()
}

#[members(FACE)]
impl Methods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, source: Value, index: i32) -> PyResult<Ref<Face>> {
        let (transform, index) = (Cell::new(Affine::IDENTITY.0), index as u32);
        let face =
            Face { source, index, size: Cell::new(64), charmap: Cell::new(0), transform, parsed: OnceCell::new() };
        face.font(vm)?;
        Ok(Ref::new(face))
    }

    #[getter]
    fn size(this: &Ref<Face>) -> i32 {
        this.size.get()
    }

    #[setter]
    fn set_size(this: &Ref<Face>, value: i32) {
        this.size.set(value);
    }

    #[getter]
    fn charmap(this: &Ref<Face>) -> u16 {
        this.charmap.get()
    }

    #[setter]
    fn set_charmap(this: &Ref<Face>, value: i32) {
        this.charmap.set(value as u16);
    }

    /// Sets the first two rows of the matrix that glyphs pass through.
    fn place(this: &Ref<Face>, matrix: Numbers<6>) {
        this.transform.set(matrix.0);
    }

    fn siblings(vm: &mut Vm, this: &Ref<Face>) -> PyResult<usize> {
        Ok(this.font(vm)?.siblings())
    }

    fn has_table(vm: &mut Vm, this: &Ref<Face>, tag: &str) -> PyResult<bool> {
        Ok(this.font(vm)?.table(tag.as_bytes()).is_some())
    }

    fn table(vm: &mut Vm, this: &Ref<Face>, tag: &str) -> PyResult<Ref<Bytes>> {
        let table = this.font(vm)?.table(tag.as_bytes()).unwrap_or_default();
        vm.charge_bytes(table.len()).and_then(|()| Bytes::new(table))
    }

    fn charmaps(vm: &mut Vm, this: &Ref<Face>) -> PyResult<Vec<(u16, u16)>> {
        Ok(this.font(vm)?.charmaps())
    }

    fn glyph_of(vm: &mut Vm, this: &Ref<Face>, character: i64) -> PyResult<u32> {
        Ok(this.font(vm)?.glyph_of(this.charmap.get(), character.try_into().unwrap_or(u32::MAX)))
    }

    fn characters(vm: &mut Vm, this: &Ref<Face>) -> PyResult<HeapVec<Value>> {
        let mut pairs = HeapVec::new();
        for pair in this.font(vm)?.characters(this.charmap.get()) {
            vm.charge(4).and_then(|()| pairs.add(pair.into()))?;
        }
        Ok(pairs)
    }

    fn glyph_name(vm: &mut Vm, this: &Ref<Face>, glyph: i32) -> PyResult<Option<String>> {
        vm.charge(1000)?;
        Ok(this.font(vm)?.glyph_name(glyph as u32))
    }

    fn glyph_named(vm: &mut Vm, this: &Ref<Face>, name: &str) -> PyResult<u32> {
        vm.charge(10_000)?;
        Ok(this.font(vm)?.glyph_named(name).unwrap_or(0))
    }

    /// In the font's units.
    fn kerning(vm: &mut Vm, this: &Ref<Face>, left: i32, right: i32) -> PyResult<i32> {
        Ok(this.font(vm)?.kerning(left as u32, right as u32))
    }

    /// The advance, the advance without hinting in 65536ths, and the bounds before and after the transform.
    fn metrics(vm: &mut Vm, this: &Ref<Face>, glyph: i64, flags: i64) -> PyResult<Ref<Tuple>> {
        let glyph = this.glyph(vm, glyph, flags)?;
        let [own, placed] =
            [Affine::IDENTITY, Affine(this.transform.get())].map(|transform| edges(glyph.bounds(&transform)));
        Ok(tuple![glyph.advance, glyph.linear_advance, own, placed])
    }

    /// Arrays of vertices, in pixels, and of codes.
    fn outline(vm: &mut Vm, this: &Ref<Face>, glyph: i64, flags: i64) -> PyResult<(Value, Value)> {
        let outline = this.glyph(vm, glyph, flags)?.placed(&Affine(this.transform.get()));
        path_arrays(&outline.transformed(&Affine::scaling(1.0 / 64.0, 1.0 / 64.0)), false)
    }

    /// The left and the top in pixels, and an array of covers.
    fn render_array(
        vm: &mut Vm,
        this: &Ref<Face>,
        glyph: i64,
        flags: i64,
        antialiased: bool,
    ) -> PyResult<(i64, i64, Value)> {
        let font::Bitmap { window, covers } = this.render(vm, glyph, flags, antialiased, 0.0)?;
        Ok((window.left, -window.top, array_of(&[window.height(), window.width()], covers)?))
    }

    /// The left, the top, the width and the height in pixels, and the covers as bytes.
    fn render_bytes(
        vm: &mut Vm,
        this: &Ref<Face>,
        glyph: i64,
        flags: i64,
        antialiased: bool,
        border: f64,
    ) -> PyResult<Ref<Tuple>> {
        let font::Bitmap { window, covers } = this.render(vm, glyph, flags, antialiased, border)?;
        Ok(tuple![window.left, -window.top, window.width(), window.height(), Bytes::new(&covers)?])
    }
}

fn string(_: &mut Vm, value: &Value) -> PyResult<String> {
    let text = value.downcast::<Str>().ok_or_else(|| type_error!("expected a str, not {}", value.type_name()))?;
    text.to_str().map(str::to_owned)
}

#[members(FONTS)]
impl Functions {
    fn is_bundled(vm: &mut Vm, path: &Ref<Str>) -> PyResult<bool> {
        Ok(vm.bundled_file(&path.to_str_lossy())?.is_some())
    }

    /// For each glyph: the index of its face, its own, its characters, x, y, the advance, and the advance without
    /// hinting in 65536ths. Also the bounds of them all. `languages` are triples of a name, a start and an end.
    fn shape(
        vm: &mut Vm,
        faces: &Value,
        text: &str,
        flags: i64,
        features: &Value,
        languages: &Value,
        right_to_left: Option<bool>,
    ) -> PyResult<(HeapVec<Value>, Value)> {
        let faces =
            each(vm, faces, |_, face| face.clone().into_ref::<Face>().map_err(|_| type_error!("expected a Face")))?;
        let choice = |vm: &mut Vm, face| {
            Ok(Choice { face: Face::font(face, vm)?, charmap: face.charmap.get(), scale: face.scale(flags) })
        };
        let choices: Vec<Choice> = faces.iter().map(|face| choice(vm, &**face)).collect::<PyResult<_>>()?;
        let languages = each(vm, languages, |vm, range| {
            let [name, start, end] = unpack(vm, range)?;
            Ok((string(vm, &name)?, vm.to_i64(&start)? as usize..vm.to_i64(&end)? as usize))
        })?;
        let shaping = Shaping { features: &each(vm, features, string)?, languages: &languages, right_to_left };
        reserve(text.len().saturating_mul(4))?;
        let text: Vec<char> = text.chars().collect();
        let (mut items, mut bounds) = (HeapVec::new(), Rect::NOTHING);
        for placed in vm.metered(|budget| font::shape(budget, &choices, &text, &shaping))? {
            let glyph = faces[placed.font].glyph(vm, placed.glyph.into(), flags)?;
            let Rect { min, max } = glyph.bounds(&Affine([1.0, 0.0, placed.x as f64, 0.0, 1.0, placed.y as f64]));
            bounds = bounds.including(min).including(max);
            let characters: String = text.get(placed.characters).unwrap_or_default().iter().collect();
            items.add(
                tuple![placed.font, placed.glyph, characters, placed.x, placed.y, placed.advance, glyph.linear_advance]
                    .into(),
            )?;
        }
        let bounds = if items.is_empty() { Rect::default() } else { bounds };
        Ok((items, edges(bounds)))
    }
}
