//! Pictures that a program shows.

use crate::{Call, MontyObject};

/// What `plt.show()` or `Image.show()` gives the host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// It starts as a file of this type does, and is otherwise as untrusted as all that a program makes.
    pub data: Vec<u8>,
    /// `image/png` or `image/jpeg`.
    pub media_type: &'static str,
}

/// SVG is not among them, since it can hold scripts.
const SIGNATURES: [(&str, &[u8]); 2] = [("image/png", b"\x89PNG\r\n\x1a\n"), ("image/jpeg", b"\xff\xd8\xff")];

impl Image {
    /// The type of a file that can be shown, by how it starts.
    pub fn media_type_of(data: &[u8]) -> Option<&'static str> {
        SIGNATURES.iter().find(|(_, signature)| data.starts_with(signature)).map(|(media_type, _)| *media_type)
    }

    /// The image of a call of [`ShowImage`](crate::OsFunction::ShowImage), if it has one.
    pub fn of(call: &Call) -> Option<Self> {
        let MontyObject::Bytes(data) = call.to_objects().ok()?.0.into_iter().next()? else { return None };
        Some(Self { media_type: Self::media_type_of(&data)?, data })
    }
}
