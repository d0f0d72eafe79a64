//! The outputs are those of pytest 9, Node 20 and 22, Go 1.26, mocha and Playwright, cut to the lines that matter.

use crate::expect::TestTally;

/// The answer must not depend on where the pipe cuts the output.
#[track_caller]
fn check(output: &str, expected: Option<&str>) {
    for size in [1, 7, 64, usize::MAX] {
        let mut tally = TestTally::default();
        output.as_bytes().chunks(size).for_each(|chunk| tally.feed(chunk));
        assert_eq!(TestTally::take_empty([&mut tally]), expected, "{output:?} in pieces of {size}");
    }
}

#[test]
fn pytest() {
    for empty in [
        "test_a.py::test_ok\n\n3 tests collected in 0.02s\n",
        "====== 1 test collected in 0.03s ======\n",
        "1/3 tests collected (2 deselected) in 0.01s\n",
        "test_a.py: 3\ntests/b_test.py: 1\n\n",
        "ss            [100%]\n",
        "ssss [ 66%]\n\x1b[33ms\x1b[0mx\x1b[33m   [100%]\x1b[0m\n",
    ] {
        check(empty, Some("pytest"));
    }
    for sound in [
        ".ss           [100%]\n",
        "s.ss [ 66%]\nss   [100%]\n",
        "collected 3 items\n\ntest_a.py .ss   [100%]\n\n=== 1 passed, 2 skipped in 0.01s ===\n",
        "test_a.py: 3\ntest_b.py: 1\n",
        "copying [100%]\n",
    ] {
        check(sound, None);
    }
}

#[test]
fn node() {
    let idle = "TAP version 13\n1..0\n# Subtest: a.test.js\nok 1 - a.test.js\n";
    check(&format!("{idle}1..1\n# tests 1\n# pass 1\n"), Some("node --test"));
    check(&format!("{idle}1..0\n# Subtest: b.test.js\nok 2 - b.test.js\n1..2\n# pass 2\n"), Some("node --test"));
    check("ok 1 - total # SKIP test name does not match pattern\n1..1\n# pass 0\n", Some("node --test"));
    check(&format!("{idle}# Subtest: other\nok 2 - other\n1..2\n# pass 2\n"), None);
    // A file of bare assertions.
    check("TAP version 13\n# Subtest: a.test.js\nok 1 - a.test.js\n1..1\n# pass 1\n", None);
}

#[test]
fn go() {
    let skipped = "=== RUN   TestS\n--- SKIP: TestS (0.00s)\nPASS\nok  \tm/s\t0.003s\n";
    let passed = "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tm/a\t(cached)\n";
    let event = |action: &str, rest: &str| {
        format!("{{\"Time\":\"2026-01-02T03:04:05Z\",\"Action\":\"{action}\",\"Package\":\"m/a\",{rest}}}\n")
    };
    let (end, test) = (event("pass", r#""Elapsed":0.005"#), r#""Test":"TestA","Elapsed":0"#);
    for empty in [
        skipped,
        "\tm/n\t\tcoverage: 0.0% of statements\n",
        "ok  \tm/a\t0.007s\tcoverage: 0.0% of statements [no tests to run]\n",
        &end,
        &(event("skip", test) + &end),
        &event("skip", r#""Elapsed":0"#),
    ] {
        check(empty, Some("go test"));
    }
    for sound in [
        &format!("{skipped}{passed}"),
        &format!("{passed}{skipped}"),
        "\tm/n\t\tcoverage: 0.0% of statements\nok  \tm/a\t0.004s\tcoverage: 100.0% of statements\n",
        &(event("pass", test) + &end),
        &(event("output", r#""Test":"BenchmarkB","Output":"       1\t       261.0 ns/op\n""#) + &end),
    ] {
        check(sound, None);
    }
}

#[test]
fn mocha() {
    check("\n\n  0 passing (2ms)\n\n", Some("mocha"));
    check("  d\n    - two\n\n  0 passing (18ms)\n  1 pending\n", Some("mocha"));
    check("  0 passing (2ms)\n  1 passing (3s)\n  1 pending\n", None);
    check("0 passing (of 3 cars)\n", None);
}

#[test]
fn playwright() {
    check("\nRunning 1 test using 1 worker\n°\n  1 skipped\n", Some("Playwright"));
    check("Listing tests:\n  p.spec.js:1:43 › one\nTotal: 2 tests in 1 file\n", Some("Playwright"));
    check("Running 2 tests using 1 worker\n\n  1 skipped\n  1 passed (2.6s)\n", None);
    check("Running 2 tests using 1 worker\n\n  1 flaky\n  1 skipped\n", None);
    check("3 copied\n1 skipped\n", None);
}
