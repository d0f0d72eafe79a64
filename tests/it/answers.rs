//! Comparisons and reports that must not take one thing for another.

use crate::kit::*;

fn json(printed: &str, expected: &str) -> String {
    yaml(&format!("run: cat\nstdin: '{printed}'\nstdout-json: {expected}\nenv: {{N: '0.12345678901234567899'}}"))
}

#[test]
fn json_numbers_are_compared_by_all_their_digits() {
    let (low, high) = ("0.12345678901234567891", "0.12345678901234567899");
    check(&[
        (json(low, high), "failed"),
        (json(high, high), "passed"),
        (json(&format!("[{low}]"), &format!("'[{high}]'")), "failed"),
        (json(&format!("[{high}]"), "'[1234567890123456789900E-22]'"), "passed"),
        (json("0.1000000000000000000001", "0.1"), "failed"),
        (json("0.1", "0.1000000000000000000001"), "failed"),
        (json("0.1000000000000000000000", "1e-1"), "passed"),
        (json("1.0000000000000000000001", "1"), "failed"),
        (json("1000000000000000000000000000001", "1e30"), "failed"),
        (json("[1e-400]", "[0]"), "failed"),
        (json("[-0.0, true, false]", "[0, true, false]"), "passed"),
        (json(low, "${N}"), "failed"),
        (json(high, "${N}"), "passed"),
        (json(high, "{}"), "failed"),
        (json(high, "'[..]'"), "failed"),
        (json(&format!(r#"["\" {high}", {high}]"#), &format!(r#"['" {high}', {high}]"#)), "passed"),
    ]);
    Project::with(&json(low, high)).run(&[]).exits(1).says(&format!("expected {high}, got {low}"));
}

#[test]
fn exact_unordered_lines_may_end_in_a_break() {
    let lines = |printed: &str, expected: &str| {
        yaml(&format!("run: printf '{printed}'\nexact: true\nstdout-unordered: {expected}"))
    };
    check(&[
        (lines(r"Hello\n", "[Hello]"), "passed"),
        (lines("Hello", "[Hello]"), "passed"),
        (lines(r"Hello\n\n", "[Hello]"), "failed"),
        (lines(r"Hello \n", "[Hello]"), "failed"),
        (lines(r"b\na\n", "|\n  a\n  b"), "passed"),
        (lines(r"b\na", "|\n  a\n  b"), "failed"),
    ]);
}

#[test]
fn the_order_of_env_decides_no_value() {
    let prints = |env: &str, value: &str| yaml(&format!("env: {{{env}}}\nrun: test \"$C\" = '{value}'"));
    check(&[
        (prints("A: x, B: '${A}y', C: '${B}z'", "xyz"), "passed"),
        (prints("C: '${B}z', B: '${A}y', A: x", "xyz"), "passed"),
        (prints("B: '${C}b', C: '${B}c'", "${C}bc"), "passed"),
        (prints("C: '${B}c', B: '${C}b'", "${C}bc"), "passed"),
    ]);
}

#[test]
fn only_the_key_cases_takes_a_table_out_of_the_prose() {
    for block in [
        yaml("# cases: table\nrun: test -f a.md"),
        yaml("run: test -f a.md\ntext: 'cases: table'"),
        yaml("run: test -f a.md\nenv: {cases: table}"),
        sh("cases=table\ntest -f a.md"),
        sh_with("text='cases=table'", "test -f a.md"),
        fence("yaml", "cases: table"),
    ] {
        let spec = |limit: u32| format!("## REQ-1: Limits\n\n| limit |\n|---|\n| {limit} |\n\n{block}{}", sh("ls"));
        let project = Project::with(&spec(10));
        for git in ["init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm start"] {
            finish(&mut project.command("git", &git.split(' ').collect::<Vec<_>>()), "").exits(0);
        }
        project.write("a.md", spec(99)).run(&["diff", "--base", "HEAD"]).exits(1).says("REQ-1");
    }
}

#[test]
fn a_secret_masks_no_name() {
    let project = Project::new();
    project.write("checkout.md", format!("## REQ-1: One\n\n{}", sh("echo \"key $CACHE_KEY\"; false")));
    for format in ["human", "json", "junit", "github", "markdown", "sarif", "html"] {
        let mut command = project.command(SPECRUN, &["checkout.md", "--format", format]);
        let shown = finish(command.env("CACHE_KEY", "checkout"), "").exits(1).says("checkout.md").says("key ***").text;
        assert!(!shown.contains("***.md") && !shown.contains("key checkout"), "{format}: {shown}");
    }
}

#[test]
fn an_encoded_secret_is_masked() {
    let forms = [
        "hush%20a%2Bb/%C3%A9%3C%F0%9F%94%91",
        "hush+a%2bb%2f%c3%a9%3c%f0%9f%94%91",
        "hush+a%2Bb%2F%E9%3C%26%23128273%3B",
        r"hush a+b\/\u00e9\u003C\ud83d\udd11",
        r"hush a+b\\/é<🔑",
    ];
    let project = Project::with(&console("$ cat forms\nother"));
    project.write("forms", forms.map(|form| format!("[{form}]")).concat());
    let mut command = project.command(SPECRUN, &["--update"]);
    finish(command.env("API_TOKEN", "hush a+b/é<🔑"), "").exits(1).says(&"[***]".repeat(forms.len()));
    assert!(!project.read("a.md").contains("hush"));
}
