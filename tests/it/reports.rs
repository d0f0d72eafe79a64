//! The formats for CI, each read back as its reader would.

use crate::kit::{Project, Ran, SPECRUN, fence, finish, sh, yaml};
use pulldown_cmark::{Event, Options, Parser, Tag};

const FORMATS: [&str; 8] = ["human", "json", "junit", "github", "markdown", "html", "sarif", "xunit"];
const MARKUP: &str = "<b>x</b> ]]> [a](b) ![c](d) *e* | 100% {0} &amp; </details> ##[error]";

/// One pass, one pending, and a failure with markup in its words and its output.
fn noisy() -> Project {
    let script = "cat out; exit 1";
    let spec = format!("## REQ-1: `{MARKUP}`\n\n{}## REQ-2: b\n\n{}", sh(script), sh("test -f out"));
    let project = Project::with(&format!("{spec}## REQ-3: c\n\n{}", yaml("pending: later")));
    project.write("out", format!("{MARKUP}\n::error::a\r::error::b\n`````\n# big\n\0\x1b[31m\u{ffff}\n"));
    project
}

fn python(project: &Project, program: &str, input: &str) -> Ran {
    finish(&mut project.command("python3", &["-c", program]), input)
}

#[test]
#[ignore = "needs python3 with junitparser"]
fn junit_reads_back() {
    let program = "import sys, junitparser
for case in (case for suite in junitparser.JUnitXml.fromstring(sys.stdin.buffer.read()) for case in suite):
    print(case.name, [type(each).__name__ for each in case.result], *(each.text for each in case.result))";
    let project = noisy();
    // A secret that is also the name of an element.
    let mut command = project.command(SPECRUN, &["--format", "junit"]);
    let xml = finish(command.env("A_KEY", "testcase"), "").exits(1).stdout;
    let read = python(&project, program, &xml).exits(0).says(&format!("│ {MARKUP}\n"));
    read.says("a.md::REQ-1 ['Failure']").says("a.md::REQ-2 []").says("a.md::REQ-3 ['Skipped']");
}

#[test]
#[ignore = "needs python3 with sarif-pydantic"]
fn sarif_is_valid() {
    let program = "import sys, sarif_pydantic
for result in sarif_pydantic.Sarif.model_validate_json(sys.stdin.read()).runs[0].results:
    place = result.locations[0].physical_location
    print(result.level.value, place.artifact_location.uri, place.region.start_line)";
    let project = Project::new();
    project.write("my prd.md", "# Shop\n\n## REQ-1: Pay\n");
    let sarif = project.run(&["lint", "my prd.md", "--format", "sarif"]).exits(1).stdout;
    python(&project, program, &sarif).exits(0).says("error my%20prd.md 3");
    python(&project, program, &sarif.replace("\"error\"", "\"grave\"")).exits(1).says("validation error");
}

#[test]
fn nothing_escapes_in_markdown() {
    let page = noisy().run(&["--format", "markdown"]).exits(1).stdout;
    let (mut html, mut text, mut headings, mut cells) = (String::new(), String::new(), 0, Vec::new());
    for event in Parser::new_ext(&page, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Html(piece) | Event::InlineHtml(piece) => html += &piece,
            Event::Text(piece) => text += &piece,
            Event::Start(Tag::Heading { .. }) => headings += 1,
            Event::Start(Tag::TableCell) => cells.push(text.len()),
            Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. } | Tag::Emphasis)) => panic!("{tag:?} in {page}"),
            _ => {}
        }
    }
    assert_eq!(html, "<details><summary>3 criteria</summary>\n</details>\n");
    assert_eq!((headings, cells.len()), (2, 16), "{page}");
    assert!(text[cells[7]..cells[8]].contains(MARKUP), "{page}");
}

#[test]
fn a_long_failure_does_not_push_out_the_next() {
    let long = fence("console criterion", "$ for n in $(seq 200); do printf '%0999d\\n' $n; done\nx");
    let page = Project::with(&(long + &sh("echo short$((1+1)); false"))).run(&["-v", "--format=markdown"]).exits(1);
    assert!(page.says("short2").says("lack of room: 1.").stdout.len() < 65_536);
}

#[test]
fn output_gives_no_workflow_command() {
    let ran = noisy().run(&["--format", "github"]).exits(1).says("100%25");
    let lines: Vec<&str> = ran.text.split_terminator(['\n', '\r']).collect();
    assert!(lines.len() == 3 && lines[1].starts_with("::error file=a.md,line="), "{lines:?}");
    assert!(!ran.text.contains("##[") && !lines[2].contains("::"), "{lines:?}");
}

#[test]
fn secrets_are_masked_in_every_format() {
    let inherited = "hush_<&>'\"/%{@}*1";
    let spec = [
        format!("## REQ-1: `{inherited}` and hush_env_2\n\n"),
        yaml("env: {A_TOKEN: hush_env_2}\nrun: echo \"shown $A_TOKEN $MY_KEY\"; exit 1"),
        yaml("run: echo $B_TOKEN; exit 1\ncases:\n  - {B_TOKEN: hush_case_3}"),
        "## REQ-2: Exported\n\n".to_owned(),
        fence("sh setup", "export C_SECRET=$(printf 'hu%s' sh_setup_4)"),
        sh("echo $C_SECRET; false"),
    ];
    let project = Project::with(&spec.concat());
    let mut command = project.command(SPECRUN, &[]);
    command.args(FORMATS.map(|format| format!("--report={format}=out/{format}"))).env("MY_KEY", inherited);
    let shown = finish(&mut command, "").exits(1).text;
    assert!(!shown.contains("hush"), "{shown}");
    for format in FORMATS {
        let report = project.read(&format!("out/{format}"));
        assert!(!report.contains("hush") && report.contains("shown *** ***"), "{format}: {report}");
    }
}

#[test]
fn a_red_exit_is_red_in_every_report() {
    let passes = format!("## REQ-1: a\n\n{}", sh("true"));
    for (spec, arguments) in [
        (passes.clone(), &["missing.md"][..]),
        (passes.clone() + "## REQ-2: b\n", &["lint"]),
        (passes.clone() + &yaml("pending: later"), &["gate"]),
        (passes.clone() + &yaml("rnu: x"), &["run"]),
        (passes.clone() + &yaml("rnu: x"), &["list"]),
        (passes.clone() + &yaml("rnu: x"), &["status"]),
        (passes.clone() + &sh("kill -TERM $(cat pid); sleep 60"), &["-j1"]),
    ] {
        let project = Project::with(&spec);
        let start = ["-c", "echo $$ >pid; exec specrun \"$@\"", "-"];
        let reports = ["--report=junit=j", "--report=github=g", "--report=markdown=m", "--report=sarif=s"];
        let ran = finish(&mut project.command("bash", &[&start, arguments, &reports].concat()), "");
        assert_ne!(ran.code, 0, "{arguments:?}");
        let (junit, page) = (project.read("j"), project.read("m"));
        assert!(junit.contains("<failure") || junit.contains("<error"), "{arguments:?}: {junit}");
        assert!(project.read("g").contains("::error ") && project.read("s").contains("\"level\": \"error\""));
        let title = page.lines().next().unwrap();
        assert!(["FAILED", "REVISE", "2 gaps", "1 error"].iter().any(|red| title.contains(red)), "{page}");
    }
}

#[test]
fn a_report_file_replaces_a_report_and_never_a_spec() {
    let project = Project::with(&sh("true"));
    project.run(&["--report", "markdown=a.md"]).exits(2).says("would be overwritten");
    assert_eq!(project.read("a.md"), sh("true"));
    project.ok(&["--report", "markdown=r.md"]);
    project.run(&["missing.md", "--report", "markdown=r.md"]).exits(2);
    assert!(project.read("r.md").starts_with("## specrun: FAILED"));
    project.run(&["--report", "junit=a.md/r.xml"]).exits(4);
    project.run(&["--report", "junti=r.xml"]).exits(2).says("junit");
    project.ok(&["--report", "junit=/dev/stdout"]).says("<testsuites");
}
