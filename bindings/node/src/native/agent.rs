use napi::bindgen_prelude::Uint8Array;
use napi_derive::napi;

/// See [`crate::agent`].
#[napi]
#[derive(Default)]
pub struct Agent(crate::agent::Agent);

#[napi]
impl Agent {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi]
    pub fn answer(&mut self, request: &[u8]) -> Uint8Array {
        std::mem::take(self.0.answer(request.to_vec()).bytes_mut()).into()
    }

    /// Frees what the collector would only find later.
    #[napi]
    pub fn close(&mut self) {
        *self = Self::default();
    }
}
