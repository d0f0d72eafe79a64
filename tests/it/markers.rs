//! Roles in comments, and the words that documentation sites put on fences.

use crate::kit::*;

fn marked(words: &str, info: &str, body: &str) -> String {
    format!("<!-- specrun: {words} -->\n{}", fence(info, body))
}

fn after(comment: &str) -> String {
    format!("{comment}\n{}", fence("sh", "false"))
}

#[test]
fn a_marker_gives_each_role() {
    let supports = marked("fixture=a.json", "json", "{}")
        + &marked("setup", "sh", "word=tea")
        + &marked("service ready-log=up", "sh", "echo up; sleep 60");
    let table = "| n |\n|---|\n| 1 |\n| 2 |\n";
    check(&[
        (supports + &marked("criterion", "sh", "test -f a.json -a $word = tea"), "passed"),
        (marked("teardown", "sh", "false") + &sh("ls"), "error"),
        (marked("criterion", "", "run: 'false'"), "failed"),
        (marked("criterion", "shell-session", "$ echo 1\n2"), "failed"),
        (marked("console criterion", "text", "$ echo 1\n2"), "failed"),
        (marked("criterion", "{.SH title=\"a b\"}", "false"), "failed"),
        (table.to_owned() + &marked("criterion cases=table", "sh", "test $n = 1"), "passed failed"),
        (marked("skip it is an example", "yaml service", "a: 1") + &sh("ls"), "passed"),
        (marked("criterion", "toml", "a = 1"), "invalid: unknown-language"),
    ]);
}

#[test]
fn a_marker_is_read_however_it_is_laid_out() {
    let layouts = [
        after("<!--specrun:criterion-->"),
        after("<!-- SpecRun: Criterion -->"),
        after("<!--- specrun: criterion --->"),
        after("<!--\tspecrun:\tcriterion\t-->\n\n"),
        after("<!-- specrun: criterion\n     id=a -->"),
        after("<!-- specrun: criterion -->\n<!-- prettier-ignore -->"),
        after("Try it: <!-- specrun: criterion -->"),
        format!("\u{feff}{}", after("<!-- specrun: criterion -->").replace('\n', "\r\n")),
        format!("---\n\n{}---\n", after("<!-- specrun: criterion -->")),
        "- <!-- specrun: criterion -->\n  ```sh\n  false\n  ```\n".to_owned(),
        "> <!-- specrun: criterion\n> id=a -->\n>\n> ~~~sh\n> false\n> ~~~\n".to_owned(),
    ];
    check(&layouts.map(|spec| (spec, "failed")));
}

#[test]
fn no_marker_vanishes_in_silence() {
    let mistakes = [
        after("<!-- specrun: critrion -->"),
        after("<!-- specrun criterion -->"),
        after("<!-- specurn: criterion -->"),
        after("<!-- spec-run: criterion -->"),
        after("<!-- specrun: check -->"),
        after("<!-- specrun: id=a -->"),
        after("<!-- specrun: fixture a.txt -->"),
        after("<!-- specrun: -->"),
        after("<!- specrun: criterion -->"),
        after("<!-- specrun: criterion ->"),
        after("{/* specrun: criterion */}"),
        after("<!-- specrun: criterion -->\nWords."),
        after("<!-- specrun: criterion -->\n# A heading"),
        after("<!-- specrun: setup -->\n<!-- specrun: criterion -->"),
        after("<details>\n<!-- specrun: criterion -->"),
        after("```sh\nnever closed\n\n<!-- specrun: criterion -->"),
        "<!-- specrun: criterion -->\n".to_owned(),
        "!!! note\n\n    <!-- specrun: criterion -->\n    ```sh\n    false\n    ```\n".to_owned(),
        marked("criterion", "sh criterion", "false"),
        marked("criterion", "sh timeout=5s", "false"),
        marked("skip", "sh criterion", "false"),
    ];
    for spec in mistakes {
        // Beside a good spec, where a file that is taken for prose would leave the run green.
        let ran = Project::with(&spec).write("b.md", sh("ls")).json(&[]);
        assert_eq!((ran.code, ran.diagnostics("error")), (2, vec!["marker".to_owned()]), "{spec}");
    }
}

#[test]
fn an_example_is_no_marker_and_a_remark_only_warns() {
    let examples = "Write `<!-- specrun: criterion -->`.\n\n```html\n<!-- specrun: skip -->\n```\n\n\
                    ````markdown\n<!-- specrun: criterion -->\n```sh\nfalse\n```\n````\n\n\
                    <!-- specrun runs this page in CI -->\n<!-- spectrum: wide -->\n\n";
    let ran = Project::with(&(examples.to_owned() + &sh("ls"))).json(&[]).exits(0);
    assert_eq!((ran.each("status").len(), ran.field("diagnostics", "code").len()), (1, 0));

    for (spec, code) in [
        ("<!-- specrun: this page runs in CI -->\n\n".to_owned(), "marker"),
        (after("<!-- criterion -->"), "marker"),
        (after("<!-- later\n<!-- specrun: criterion -->"), "switched-off"),
    ] {
        assert_eq!(Project::with(&(spec + &sh("ls"))).json(&[]).exits(0).diagnostics("warning"), [code]);
    }
}

#[test]
fn a_wrong_key_is_reported_on_the_markers_line() {
    let ran = Project::with(&format!("# A\n\n{}", marked("criterion timout=5s", "sh", "ls"))).json(&[]).exits(2);
    assert_eq!([ran.field("diagnostics", "code"), ran.field("diagnostics", "line")], [["unknown-key"], ["3"]]);
    check(&[(marked("criterion id=a", "yaml", "id: b\nrun: ls"), "invalid: duplicate-key")]);
}

#[test]
fn only_what_sites_read_is_ignored_on_a_fence() {
    check(&[
        (sh_with("title=\"A b\" linenums=\"1\" hl_lines=\"2 3\" {1,3-5} showLineNumbers", "false"), "failed"),
        (fence("sh title='a.sh' criterion", "false"), "failed"),
        (fence("json fixture=a.json title=\"a.json\"", "{}") + &sh("test -f a.json"), "passed"),
        (sh_with("title=\"A timeout=5s", "ls"), "invalid: invalid-value"),
        (sh_with("{timeout=5s}", "ls"), "invalid: unknown-key"),
        (sh_with("titel=a", "ls"), "invalid: unknown-key"),
    ]);
}

#[test]
fn diff_sees_a_markers_keys_and_not_where_they_stand() {
    let project = Project::with(&format!("## REQ-1: One\n\n{}", sh_with("id=a timeout=5s", "test -f a.md")));
    project.commit("first");
    project.replace(
        "a.md",
        "```sh criterion id=a timeout=5s",
        "<!-- specrun: criterion id=a timeout=5s -->\n```sh title=A",
    );
    assert!(project.json(&["diff", "--base", "main"]).exits(0).field("changes", "class").is_empty());
    project.replace("a.md", "5s", "9s").run(&["diff", "--base", "main"]).exits(1).says("loosened");
}

#[test]
fn update_and_done_edit_around_a_marker() {
    let spec = "## REQ-1: One\r\n\r\n> <!-- specrun: criterion id=a pending-->\r\n> ```console title=\"pending\"\r\n> $ ls a.md\r\n> b.md\r\n> ```\r\n";
    let project = Project::with(spec);
    project.ok(&["--update", "--pending"]);
    assert_eq!(project.read("a.md"), spec.replace("b.md", "a.md"));
    project.ok(&["done", "--as", "agent"]);
    let done = project.read("a.md");
    assert!(done.ends_with(&spec.replace("b.md", "a.md").replace(" pending-", "-")), "{done}");
}

#[test]
fn new_blocks_take_the_form_of_those_in_the_file() {
    let first = format!("## REQ-1: One\n\n{}", marked("criterion", "sh", "test -f a.md"));
    let project = Project::with(&format!("{first}## REQ-2: Two\n"));
    project.ok(&["init", "a.md"]);
    assert!(project.read("a.md").contains("<!-- specrun: criterion id=REQ-2 covers=REQ-2 -->\n```yaml\n"));

    project.replace("a.md", "```yaml", "```yaml title=\"Two\"");
    project.write("specrun.yaml", "suites: { unit: { runner: pytest } }\n");
    project.write("test_a.py", "def test_two():  # REQ-2\n    pass\n").ok(&["link", "a.md"]);
    let linked = project.read("a.md");
    assert!(linked.contains("<!-- specrun: criterion id=REQ-2 covers=REQ-2 -->\n```tests title=\"Two\"\n"), "{linked}");
    assert_eq!(linked.matches("<!--").count(), 2);
}

#[test]
fn the_html_report_shows_a_marker_with_its_block() {
    let page = Project::with(&marked("criterion id=a", "sh", "ls")).ok(&["--format", "html"]).stdout;
    assert!(page.contains("sh criterion id=a") && !page.contains("specrun: criterion"), "{page}");
}
