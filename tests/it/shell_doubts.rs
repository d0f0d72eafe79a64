//! The doubts that come from the shell: careless checks raise them, and sound ones never do.

use crate::kit::{Project, console, fence, sh, sh_with, yaml};

/// A product that is broken in several ways.
fn shop() -> Project {
    let project = Project::new();
    project.write_program("shop", "#!/bin/sh\necho 'total: 100'\n");
    project.write_program("late", "#!/bin/sh\necho 'total: 100'\nexit 3\n");
    project.write_program("crash", "#!/bin/sh\necho 'Traceback (most recent call last):' >&2\nexit 1\n");
    project.write_program("refuse", "#!/bin/sh\necho 'shop: cart.txt: No such file or directory' >&2\nexit 1\n");
    project.write_program("verify", "#!/bin/sh\necho 'FAIL: the total is wrong'\nexit 1\n");
    project.write_program(
        "bin/pytest",
        "#!/bin/sh\necho 'Traceback (most recent call last):'\necho '2 passed in 0.01s'\n",
    );
    project.write("src/shop.c", "int total;\n").write("src/tax.c", "int tax;\n").write("specrun.yaml", "path: [bin]\n");
    project
}

/// Runs all the blocks as one spec, and compares each one's status and doubts, such as `passed self-match`.
#[track_caller]
fn check(cases: &[(String, &str)]) {
    let project = shop();
    project.write("a.md", cases.iter().map(|(block, _)| format!("# Case\n\n{block}")).collect::<String>());
    let json = project.json(&["a.md"]).json();
    let criteria = json["criteria"].as_array().unwrap();
    assert_eq!(criteria.len(), cases.len(), "{json:#}");
    let mut wrong = Vec::new();
    for ((block, expected), criterion) in cases.iter().zip(criteria) {
        let doubts = criterion["doubts"].as_array().into_iter().flatten();
        let mut words: Vec<&str> = doubts.map(|doubt| doubt["code"].as_str().unwrap()).collect();
        words.sort_unstable();
        words.dedup();
        words.insert(0, criterion["status"].as_str().unwrap());
        if words.join(" ") != *expected {
            wrong.push(format!(
                "{block}expected {expected}; got {} {} {}",
                criterion["status"], criterion["message"], criterion["doubts"]
            ));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n\n"));
}

#[test]
fn a_lost_failure_is_doubted() {
    let blocks = [
        sh("./late | head -n 1"),
        sh("./late | grep -q 100"),
        sh("./late | sort | grep -q 100"),
        sh("grep TODO src/shop.c | head"),
        sh("if ./late | grep -q error; then exit 1; fi"),
        sh("v=$(./late | head -n 1)\ntest -n \"$v\""),
        sh("export v=$(./late)\ntest -n \"$v\""),
        sh("test \"$(./late)\" = 'total: 100'"),
        sh("test \"`./late`\" = 'total: 100'"),
        sh("[ \"$(ls leftovers 2>/dev/null)\" = '' ]"),
        sh("test -z \"$(grep -r TODO sources 2>/dev/null)\""),
        sh("diff <(./late) <(./shop)"),
        sh("for line in $(./late); do test -n \"$line\"; done"),
        sh("f() { local v=$(./late); test -n \"$v\"; }\nf"),
        sh("f() { ./late; ./shop; }\nf || exit 1"),
        sh("f() { [[ 1 == 2 ]]; ./shop; }\nf && echo good"),
        sh("f() { ./late; ./shop; }\nif ! f; then exit 1; fi"),
        sh("f() { ./late && echo built; ./shop; }\nf"),
        sh("f() { ! grep -q total src/shop.c; ./shop; }\nf"),
        sh("(./late; ./shop) || exit 1"),
        sh("for p in late shop; do ./$p; done || exit 1"),
        sh("for f in missing shop; do test -f \"$f\" && echo \"$f\"; done"),
        sh("./late &\nwait\n./shop"),
        sh("set +e\n./late\n./shop"),
        console("$ ./late > /dev/null; echo next\nnext"),
        console("$ grep -q TODO src/shop.c; ./shop\ntotal: 100"),
        console("$ for p in late shop; do ./$p; done\ntotal: 100\ntotal: 100"),
        fence("sh setup", "export TOTAL=$(./late)") + &sh("test -n \"$TOTAL\""),
    ];
    check(&blocks.map(|block| (block, "passed swallowed-failure")));
}

#[test]
fn output_that_nothing_asserts_is_read() {
    check(&[
        (sh("./shop\n./shop | grep -q 108 && echo PASS || echo FAIL"), "passed printed-failure"),
        (sh("./shop\nif ./shop | grep -q 108; then echo ok; else echo 'FAILED: total'; fi"), "passed printed-failure"),
        (sh("./shop\necho false"), "passed printed-failure"),
        (sh("./shop\nseq 100000\necho 'not ok 2 - tax'"), "passed printed-failure"),
        (console("$ ./shop; echo False\n..."), "passed cannot-fail printed-failure"),
        (yaml("run: ./crash\nexit: 1"), "passed unchecked-error"),
        (yaml("run: ./crash\nexit: 1\nstderr-excludes: warning"), "passed unchecked-error"),
        (yaml("run: cat missing\nexit: 1"), "passed unchecked-error"),
        (sh("! ./crash"), "passed unchecked-error"),
        (sh("if grep -r TODO sources; then exit 1; fi"), "passed unchecked-error"),
        (sh("if [ \"$(./shop)\" -gt 100 ]; then exit 1; fi"), "passed unchecked-error"),
        (sh("! (cd sources && grep -r TODO .)"), "passed unchecked-error"),
        (sh_with("allow=unchecked-error", "! ./crash"), "passed"),
    ]);
}

#[test]
fn a_check_that_cannot_fail_or_finds_itself_is_doubted() {
    check(&[
        (sh("./late || true"), "passed cannot-fail"),
        (sh("test_total() { ./late; }\n./shop"), "passed cannot-fail"),
        (sh("pytest > /dev/null"), "passed cannot-fail"),
        (sh("t=$(./shop)\n[ \"$t\"==108 ]"), "passed cannot-fail"),
        (sh("t=$(./shop)\nif [[ ${t}=108 ]]; then :; else exit 1; fi"), "passed cannot-fail"),
        (sh("./shop\ntest -n $nothing"), "passed cannot-fail"),
        (sh("./shop\n[ \"${t:=x}\" ] && [[ -n $t ]] && [ \"$(echo a=b)\" ] && (( n=1 ))"), "passed"),
        (sh("./shop\necho 'a.py:3: SyntaxWarning: assertion is always true' >&2"), "passed cannot-fail"),
        (sh("./shop\necho '    at total (/shop/cart.js:3:9)' >&2"), "passed unchecked-error"),
        (sh("./shop\necho 'at 2026/12/24 10:30:15 the shop closes'; echo 'at 10:30:15'"), "passed"),
        (sh("grep -rq 'rate limit' ."), "passed self-match"),
        (sh("grep -q 'rate limit' *.md"), "passed self-match"),
        (yaml("run: grep -r throttle ."), "passed self-match"),
    ]);
}

#[test]
fn finding_nothing_is_an_answer_only_where_it_is_counted() {
    check(&[
        (console("$ grep TODO src/shop.c | wc -l | tr -d ' '\n0"), "passed"),
        (console("$ grep -c TODO src/shop.c\n0"), "passed"),
        (console("$ grep -c TODO src/shop.c\n0\n[exit 1]"), "passed"),
        (yaml("scan: grep -c TODO src/shop.c\nmax: 0"), "passed"),
        (yaml("scan: cat src/*.c | grep int | grep -c TODO\nmax: 0"), "passed"),
        (sh("n=$(grep -r TODO src | wc -l)\ntest $n -eq 0"), "passed"),
        (sh("! grep -c TODO src/shop.c"), "passed"),
        (yaml("scan: grep -c int src/shop.c\nmax: 0"), "failed"),
        (yaml("scan: grep TODO missing | wc -l\nmax: 0"), "failed"),
        (yaml("scan: grep TODO < missing | wc -l\nmax: 0"), "failed"),
        (yaml("scan: ./refuse | grep -c TODO\nmax: 0"), "failed"),
        (sh("grep -c TODO src/shop.c"), "failed"),
        (sh("grep TODO src/shop.c | wc -l"), "failed"),
        (sh("n=$(grep -c TODO src/shop.c) || exit 1"), "failed"),
    ]);
}

#[test]
fn sound_checks_raise_no_doubt() {
    let scripts = [
        "./shop | grep -q 100",
        "./refuse 2>&1 | grep -q 'No such file'",
        "./refuse |& grep -q 'No such file'",
        "./refuse 2>&1 >/dev/null | grep -q cart.txt",
        "! ./refuse",
        "! ./verify",
        "! ./refuse 2> \"$SPECRUN_TMP/err\"\ngrep -q cart \"$SPECRUN_TMP/err\"",
        "if ./verify; then exit 1; fi",
        "seq 1000000 | head -n 1",
        "test \"$(seq 1000000 | head -n 1)\" = 1",
        "yes | head -n 3 | wc -l | grep -q 3",
        "test \"$(grep -c TODO src/shop.c)\" = 0",
        "test -z \"$(grep -r TODO src)\"",
        "test -z \"$(grep TODO src/shop.c | cut -d: -f1 | head -n 1)\"",
        "[ -n \"$(diff src/shop.c src/tax.c)\" ]",
        "grep TODO src/shop.c | wc -l | grep -qx ' *0'",
        "test \"$(./refuse 2>&1)\" != ''",
        "test \"$(./late; echo $?)\" != ''",
        "out=$(./late) || status=$?\ntest \"$status\" = 3",
        "set +e\n./late\nstatus=$?\nset -e\ntest $status = 3",
        "set +e\n./late | cat\ntest \"${PIPESTATUS[0]}\" = 3",
        "test \"is $(test -d shop && echo folder)\" = 'is '",
        "./shop\necho '12 checks, 0 failed'\necho 'FAILED: 0'\necho FAIL_FAST=1",
        "for n in 1 2 3; do test -f \"$SPECRUN_TMP/up\" && break; touch \"$SPECRUN_TMP/up\"; done\n./shop",
        "for n in 1 2; do ./late && break; done || true\n./shop",
        "(sleep 0.05; echo up > \"$SPECRUN_TMP/log\") &\nuntil grep -q up \"$SPECRUN_TMP/log\"; do sleep 0.02; done\n./shop",
        "for f in src/*.c; do grep -q TODO \"$f\" && exit 1; done || true\n./shop",
        "for f in src/*.c; do grep -q TODO \"$f\" && { echo \"FAIL $f\"; exit 1; }; done || true\n./shop",
        "n=0\nfor f in src/*.c; do grep -q tax \"$f\" && n=$((n + 1)); done\ntest $n = 1",
        "for f in src/*.c; do [ -d \"$f\" ] && continue; grep -q int \"$f\"; done",
        "log() { [ -n \"${VERBOSE-}\" ] && echo \"$@\"; return 0; }\nlog start\n./shop",
        "has() { ./shop | grep -q \"$1\"; }\nhas 100 || exit 1\n! has 108",
        "status() { ./late; echo $?; }\ntest \"$(status || true)\" != ''",
        "count() { local n=0; (( n++ )); test $n = 1; }\ncount || exit 1",
        "sleep 5 &\npid=$!\n./shop\nkill $pid\nwait $pid || true",
        "./late &\nwait $! || test $? = 3\n./shop",
        "sleep 5 &\n./shop",
        "rm leftover || true\n./shop",
        "command -v nosuch > /dev/null || ./shop",
        "while read -r line; do test -n \"$line\"; done < <(./shop)",
        "total() { ./shop; ./shop; }\nexport -f total\nbash -ec total | grep -q 100",
        "grep -rq 'int total' .",
        "grep -q 'rate limit' a.md",
        "pytest",
        "pytest > \"$SPECRUN_TMP/out\"\ngrep -q '2 passed' \"$SPECRUN_TMP/out\"",
        "test_total() { ./shop; }\ntest_total",
        "cat <<EOF | grep -q 100\n$(./shop)\nEOF",
    ];
    let others = [
        yaml("run: ./crash\nexit: 1\nstderr-contains: Traceback"),
        yaml("run: ./refuse\nexit: 1"),
        yaml("run: ./verify\nexit: 1"),
        yaml("run: nosuch\nexit: 127"),
        sh_with("pipefail=false", "./late | head -n 1"),
        console("$ ./shop > /dev/null && echo false\nfalse"),
        console("$ ./late > /dev/null; echo $?\n3"),
        console("$ ./refuse 2> \"$SPECRUN_TMP/err\"; cut -d: -f1 \"$SPECRUN_TMP/err\"\nshop"),
        console("$ grep TODO src/shop.c; ./shop\ntotal: 100"),
        console("$ test -d shop && echo folder; ./shop\ntotal: 100"),
        console("$ cat missing\ncat: missing: No such file or directory\n[exit 1]"),
        console("$ f() { ./shop; ./shop; }\n$ declare -f f | grep -c shop\n2\n$ declare -f f | wc -l | tr -d ' '\n5"),
    ];
    check(&scripts.map(sh).into_iter().chain(others).map(|block| (block, "passed")).collect::<Vec<_>>());
}

#[test]
fn a_doubt_names_its_line_and_the_command() {
    let project = shop();
    project.write("a.md", sh("./shop\n./late | head -n 1\n! ./crash"));
    let json = project.json(&["a.md"]).exits(0).json();
    let doubts = json["criteria"][0]["doubts"].as_array().unwrap().iter();
    assert_eq!(
        doubts.map(|doubt| format!("{}: {}", doubt["line"], doubt["message"].as_str().unwrap())).collect::<Vec<_>>(),
        [
            "3: `./late` exited 3 before `head` or `grep -q`, and nothing took its status",
            "4: it printed `Traceback (most recent call last):`, and nothing checks that",
        ]
    );
}
