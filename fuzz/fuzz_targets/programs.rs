#![no_main]

use montane_fuzz::programs::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.write_seeds(), |data: &[u8]| {
    (TARGET.run)(data);
});
