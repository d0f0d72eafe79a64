//! What is verified, and the statements, in every report.

use crate::kit::*;

const PRD: &str = "### Requirement 1\n\n#### Acceptance Criteria\n\n1. WHEN empty THEN it SHALL show <0>.\n\
    2. WHEN taxed THEN it SHALL add it.\n3. WHEN odd THEN it SHALL refuse.\n\n\
    ### Requirement 2\n\n#### Acceptance Criteria\n\n1. WHEN paid THEN it SHALL say so.\n";
const LEAD: &str = "1 of 2 requirements verified, 2 of 4 statements verified";

/// Of the first requirement's statements one holds, one fails and one has no criterion. The second is verified.
fn shop() -> Project {
    let blocks = [("empty", "1/1", "prd.md"), ("tax", "1/2", "tax"), ("paid", "2/1", "prd.md")]
        .map(|(id, name, file)| sh_with(&format!("id={id} covers=Requirement-{name}"), &format!("test -f {file}")));
    let project = Project::with(&format!("---\nspecrun: {{ sources: [prd.md] }}\n---\n{}", blocks.concat()));
    project.write("prd.md", PRD);
    project
}

/// The part of the page's table that is about one name.
fn row<'a>(page: &'a str, name: &str) -> &'a str {
    let start = format!("<b class=\"name\">{}</b>", name.replace('/', "&#x2f;"));
    page.split("<tr").find(|row| row.contains(&start) && row.contains("standing")).expect(name)
}

#[test]
fn each_report_of_results_says_what_is_verified() {
    let project = shop();
    project.run(&["--record"]).exits(1);
    for command in ["run", "gate", "status"] {
        let shown = |format: &str| project.run(&[command, "--format", format]);
        shown("human").says(LEAD);
        assert_eq!(shown("markdown").stdout.lines().nth(2), Some(&*format!("**{LEAD}**")));
        assert!(shown("github").stdout.starts_with(&format!("::notice title=specrun::{LEAD}\n")));
        shown("junit").says(LEAD).says(r#"name="statement" value="Requirement-1/2""#);
        shown("html").says("1 of 2 requirements verified").says("2 of 4 statements verified");
        assert_eq!(shown("sarif").json()["runs"][0]["properties"]["summary"], shown("json").json()["summary"]);
        assert_eq!(shown("json").field("statements", "standing"), ["verified", "failing", "unchecked", "verified"]);
    }
}

#[test]
fn what_scripts_read_stays_where_it_was() {
    let project = Project::with(&format!("## REQ-1: One\n\n{}", sh("test -f a.md")));
    assert!(project.ok(&["gate", "-q"]).stdout.starts_with("ACCEPT"));
    assert!(project.ok(&["gate"]).stdout.ends_with("1 of 1 requirement verified\nACCEPT  score 1.000  1 passed\n"));
    assert!(project.ok(&["gate", "--format", "markdown"]).stdout.starts_with("## specrun: ACCEPT"));
    assert!(!project.ok(&["lint"]).text.contains("verified"));
    assert!(!Project::with(&sh("test -f a.md")).ok(&[]).text.contains("verified"));
}

#[test]
fn statements_stand_under_their_requirement_and_in_a_failure() {
    let project = shop();
    let list = project.ok(&["list"]).says("2 ids, 3 criteria, 4 statements");
    let list = list.says("Requirement-1/2 WHEN taxed THEN it SHALL add it.\n│  │  └─ a.md::tax");
    assert_eq!(list.says("SHALL refuse.  no criterion").text.matches("a.md::tax").count(), 1);
    project.run(&[]).says("Requirement-1/2: WHEN taxed THEN").says("No criterion yet:\n  Requirement-1/3");
}

#[test]
fn the_page_tells_how_each_one_stands_and_lists_a_gap_once() {
    let project = shop();
    let page = project.run(&["gate", "--format", "html"]).stdout;
    for (name, word) in
        [("1", "failing"), ("1/1", "verified"), ("1/2", "failing"), ("1/3", "unchecked"), ("2", "verified")]
    {
        let row = row(&page, &format!("Requirement-{name}"));
        assert!(row.contains(&format!("</span> {word}</span>")), "{row}");
    }
    assert!(!page.contains("<0>"));

    let project = Project::with(&format!("## REQ-1: One\n\n{}## REQ-2: Two\n", sh("test -f a.md")));
    let gap = project.json(&["gate"]).field("gaps", "message").remove(0);
    let page = project.run(&["gate", "--format", "html"]).stdout;
    assert_eq!(page.matches(gap.split(['`', '"', '\'']).next().unwrap()).count(), 1, "{gap}");
    assert!(!page.contains("class=\"score\"") && !page.contains("width=\"100.0%\""), "{page}");
    project.ok(&["--format", "html"]).says("verdict open").says("not everything is verified");
}

#[test]
fn no_gaps_comes_with_what_it_leaves_open() {
    let (live, pending) = (sh("test -f a.md"), sh_with("pending", "test -f a.md"));
    for (spec, words) in [
        (live.clone(), "but nothing is due"),
        (format!("## REQ-1: One\n\n{pending}"), "but every criterion is pending"),
        (format!("## REQ-1: One\n\n{pending}{live}"), "but 1 of 2 criteria is pending"),
    ] {
        for format in ["human", "markdown", "github", "html"] {
            Project::with(&spec).ok(&["lint", "--format", format]).says(words);
        }
    }
    let apart = Project::with(&sh_with("covers=prd.md::REQ-1 pending", "test -f a.md"));
    apart.write("prd.md", "## REQ-1: One\n").ok(&["lint", "prd.md"]).says("may be pending");
    assert!(!Project::with(&format!("## REQ-1: One\n\n{live}")).ok(&["lint"]).text.contains("but"));
}

#[test]
#[ignore = "needs git"]
fn the_hook_leads_with_what_is_verified_and_tells_a_doubt_once() {
    for (policy, more) in [("note", String::new()), ("note", sh("test -f missing")), ("revise", String::new())] {
        let project = Project::with(&format!("## REQ-1: Gone\n\n{}{more}", yaml("file: scr/old.c\nabsent: true")));
        project.write("specrun.yaml", format!("policy: {{ doubts: {policy} }}")).commit("Start");
        project.ok(&["goal", "set", "a.md"]);
        let mut hook = project.command(SPECRUN, &["hook", "stop"]);
        let told = finish(hook.env_remove("CLAUDE_PROJECT_DIR").env_remove("SPECRUN_HOOK"), "{}").json();
        let text = told["reason"].as_str().or(told["systemMessage"].as_str()).unwrap();
        assert!(text.lines().nth(2).unwrap().ends_with("of 1 requirement verified."), "{text}");
        assert_eq!(["missing-folder", "check the spelling"].map(|words| text.matches(words).count()), [1, 1], "{text}");
    }
}
