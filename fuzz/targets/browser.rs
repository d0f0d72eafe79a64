#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| specrun::fuzzing::browser(text));
