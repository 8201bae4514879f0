use montane_pool::{MountMode, MountSpec};
use napi::Error;
use napi_derive::napi;

/// An open directory, which closes with the last feed that uses it.
#[napi]
pub struct Mount(Option<MountSpec>);

#[napi]
impl Mount {
    #[napi(constructor)]
    pub fn new(
        host_path: String,
        virtual_path: String,
        mode: String,
        write_bytes_limit: Option<f64>,
        memory_usage_limit: Option<f64>,
    ) -> napi::Result<Self> {
        let opened = mode.parse::<MountMode>().and_then(|mode| MountSpec::new(host_path, &virtual_path, mode));
        let mut spec = opened.map_err(|error| Error::from_reason(error.to_string()))?;
        spec.write_bytes_limit = write_bytes_limit.map(|limit| limit as u64);
        spec.memory_usage_limit = memory_usage_limit.map_or(spec.memory_usage_limit, |limit| limit as u64);
        Ok(Self(Some(spec)))
    }

    pub(super) fn spec(&self) -> napi::Result<&MountSpec> {
        self.0.as_ref().ok_or_else(|| Error::from_reason("the mount is closed"))
    }

    #[napi(getter)]
    pub fn host_path(&self) -> napi::Result<String> {
        Ok(self.spec()?.host_path().to_string_lossy().into_owned())
    }

    #[napi(getter)]
    pub fn virtual_path(&self) -> napi::Result<String> {
        Ok(self.spec()?.virtual_path().to_owned())
    }

    #[napi(getter)]
    pub fn memory_usage_limit(&self) -> napi::Result<f64> {
        Ok(self.spec()?.memory_usage_limit as f64)
    }

    #[napi]
    pub fn close(&mut self) {
        self.0 = None;
    }
}
