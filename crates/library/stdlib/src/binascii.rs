//! `binascii`

use montane_binary::checksum;
use montane_text::armor::{base64, hex, quoted_printable, uu};
use montane_vm::prelude::text::hex_of;
use montane_vm::prelude::*;

module!(BINASCII = ModuleDef::new("binascii"));
class!(ERROR(exc::VALUE_ERROR): Exception = exc::exception("binascii.Error"));
class!(INCOMPLETE(exc::EXCEPTION): Exception = exc::exception("binascii.Incomplete"));

/// A bytes-like object, or an ASCII string.
struct Ascii<'a>(Buffer<'a>);

impl<'a> FromValue<'a> for Ascii<'a> {
    fn from_value(vm: &mut Vm, value: &'a Value, _: Site) -> PyResult<Self> {
        let wrong = || type_error!("argument should be bytes, buffer or ASCII string, not '{}'", value.type_name());
        match value.downcast::<Str>() {
            Some(text) if text.is_ascii() => Ok(Self(Buffer::borrowed(text.as_bytes()))),
            Some(_) => Err(value_error!("string argument should contain only ASCII characters")),
            None => Buffer::of(vm, value)?.map(Self).ok_or_else(wrong),
        }
    }
}

/// The low 32 bits of any integer: where a checksum goes on from.
pub struct Checksum(pub u32);

impl FromValue<'_> for Checksum {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        let int = vm.index(value)?;
        Ok(Self(vm.binary(BinaryOp::And, &int, &u32::MAX.into())?.as_i64().unwrap_or(0) as u32))
    }
}

/// Runs a conversion whose output is at most about `size` bytes.
fn convert(vm: &mut Vm, size: usize, write: impl FnOnce(&mut Vec<u8>) -> Result<(), String>) -> PyResult<Ref<Bytes>> {
    let mut out = Vec::new();
    out.grow(size)?;
    vm.charge(size / 8)?;
    write(&mut out).map_err(|message| PyErr::new(&ERROR, message))?;
    Bytes::new(&out)
}

#[members(BINASCII)]
impl Functions {
    /// Encode a line of base 64.
    fn b2a_base64(
        vm: &mut Vm,
        data: Buffer<'_>,
        #[keyword]
        #[default(true)]
        newline: bool,
    ) -> PyResult<Ref<Bytes>> {
        convert(vm, data.len().saturating_add(data.len() / 3 + 5), |out| {
            base64::encode(out, &data);
            out.extend(newline.then_some(b'\n'));
            Ok(())
        })
    }

    /// Decode base 64. In strict mode, anything else in the data is an error.
    fn a2b_base64(
        vm: &mut Vm,
        data: Ascii<'_>,
        #[keyword]
        #[default(false)]
        strict_mode: bool,
    ) -> PyResult<Ref<Bytes>> {
        convert(vm, data.0.len(), |out| base64::decode(out, &data.0, strict_mode))
    }

    /// Return two hexadecimal digits for each byte, with sep between groups of bytes_per_sep.
    #[alias("b2a_hex")]
    fn hexlify(
        vm: &mut Vm,
        #[named] data: Buffer<'_>,
        #[named] sep: Given<&Value>,
        #[named]
        #[default(1)]
        bytes_per_sep: i32,
    ) -> PyResult<Ref<Bytes>> {
        Bytes::new(&hex_of(vm, &data, sep.0, bytes_per_sep)?)
    }

    /// Decode pairs of hexadecimal digits.
    #[alias("a2b_hex")]
    fn unhexlify(vm: &mut Vm, hexstr: Ascii<'_>) -> PyResult<Ref<Bytes>> {
        convert(vm, hexstr.0.len() / 2, |out| hex::decode(out, &hexstr.0))
    }

    /// Uuencode a line of at most 45 bytes.
    fn b2a_uu(
        vm: &mut Vm,
        data: Buffer<'_>,
        #[keyword]
        #[default(false)]
        backtick: bool,
    ) -> PyResult<Ref<Bytes>> {
        convert(vm, 64, |out| uu::encode(out, &data, backtick))
    }

    /// Decode a uuencoded line.
    fn a2b_uu(vm: &mut Vm, data: Ascii<'_>) -> PyResult<Ref<Bytes>> {
        convert(vm, data.0.len(), |out| uu::decode(out, &data.0))
    }

    /// Encode as quoted-printable.
    fn b2a_qp(
        vm: &mut Vm,
        #[named] data: Buffer<'_>,
        #[named]
        #[default(false)]
        quotetabs: bool,
        #[named]
        #[default(true)]
        istext: bool,
        #[named]
        #[default(false)]
        header: bool,
    ) -> PyResult<Ref<Bytes>> {
        convert(vm, data.len().saturating_mul(4), |out| {
            quoted_printable::encode(
                out,
                &data,
                quoted_printable::Options { quote_tabs: quotetabs, is_text: istext, header },
            );
            Ok(())
        })
    }

    /// Decode quoted-printable data.
    fn a2b_qp(
        vm: &mut Vm,
        #[named] data: Ascii<'_>,
        #[named]
        #[default(false)]
        header: bool,
    ) -> PyResult<Ref<Bytes>> {
        convert(vm, data.0.len(), |out| {
            quoted_printable::decode(out, &data.0, header);
            Ok(())
        })
    }

    /// Compute CRC-32, going on from crc.
    fn crc32(vm: &mut Vm, data: Buffer<'_>, #[default(Checksum(0))] crc: Checksum) -> PyResult<u32> {
        vm.charge_bytes(data.len()).map(|()| checksum::crc32(crc.0, &data))
    }

    /// Compute CRC-CCITT, going on from crc.
    fn crc_hqx(vm: &mut Vm, data: Buffer<'_>, crc: Checksum) -> PyResult<u16> {
        vm.charge(data.len() / 4).map(|()| checksum::crc16(crc.0 as u16, &data))
    }
}
