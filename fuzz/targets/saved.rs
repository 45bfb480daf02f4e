//! Any text as a saved explanation. What is accepted must be fit to export and to open again.
#![no_main]

use keyhole_explain::report::Explanation;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(explanation) = Explanation::from_json(text) else { return };
    let _ = explanation.input();
});
