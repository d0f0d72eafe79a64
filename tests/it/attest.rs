//! Attestations: who may give one, and how long it counts.

use crate::kit::*;
use crate::repo::*;

fn page(judge: &str, keys: &str) -> Project {
    let criterion = judged(judge, &format!("id: j\nsteps: [Open it.]\nexpect: [It is bold.]\n{keys}"));
    let project = Project::with(&format!("## REQ-1: The total stands out\n\nEven in print.\n\n{criterion}"));
    project.write("src/page", "one\n").write("notes", "one\n");
    project
}

#[test]
fn each_finding_gives_one_status_in_the_command_and_the_harness() {
    let project = page("agent", "");
    for (finding, status, verdict, line) in [
        ("pass", "passed", "accept", "1 passed; 0 failed"),
        ("partial", "failed", "revise", "0 passed; 1 failed"),
        ("blocked", "manual", "block", "0 passed; 0 failed; 1 ignored"),
        ("fail", "failed", "revise", "0 passed; 1 failed"),
    ] {
        project.attest("j", finding, &[]).exits(0);
        assert_eq!([project.statuses(), project.verdict(&[])], [status, verdict]);
        finish(project.command(harness(), &[]).env("CARGO_MANIFEST_DIR", &project.root).env_remove("NEXTEST"), "")
            .says(line);
    }
}

#[test]
fn a_claim_that_breaks_a_rule_leaves_no_record() {
    let blocks = [
        judged("agent", "id: j"),
        judged("human", "id: h"),
        judged("visual", "id: v"),
        judged("agent", "id: i\nindependent: true"),
        judged("agent", "id: n\ninputs: [nothing]"),
        needs("no", ""),
    ];
    let project = Project::with(&blocks.concat());
    project.write("fake.png", "words").write("empty", "");
    let claims = [
        ("h", &[][..]),
        ("v", &[]),
        ("v", &["--artifact", "fake.png"]),
        ("j", &["--artifact", "empty"]),
        ("j", &["--artifact", "gone"]),
        ("j", &["--key", "fake.png"]),
        ("i", &[]),
        ("i", &["--by", " "]),
        ("n", &[]),
        ("no", &[]),
        ("*", &[]),
    ];
    let refusals = claims.map(|(id, more)| (format!("{id} {more:?}"), project.attest(id, "pass", more).exits(2)));
    insta::assert_snapshot!("refusals", transcript(refusals));
    for detail in ["", "done", "Looks good to me!", "x x x"] {
        project.run(&["attest", "a.md::j", "pass", "--as", "agent", "--detail", detail]).exits(2).says("say something");
    }
    project.run(&["attest", "a.md::h", "pass", "--as", "human", "--detail", DETAIL]).exits(2).says("--key");
    project.run(&["attest"]).exits(2).says("terminal");
    assert_eq!(project.records(), [""; 0]);
}

#[test]
fn it_goes_stale_by_content_alone() {
    type Change = fn(&Project) -> &Project;
    let cases: [(&str, &str, Change, &str); 15] = [
        ("", "", |p| p.write("notes", "one\n"), "passed"),
        ("", "", |p| p.write("notes", "one\r\n").replace("a.md", "\n", "\r\n"), "passed"),
        ("", "", |p| p.write("b.spec.md", "Words.").replace("a.md", "## REQ", "Intro.\n\n## REQ"), "passed"),
        ("", "", |p| p.remove(".specrun/cache"), "passed"),
        ("", "", |p| p.write("notes", "two\n"), "manual"),
        ("", "", |p| p.write(".hidden", ""), "manual"),
        ("", "", |p| p.remove("notes"), "manual"),
        ("", "", |p| p.replace("a.md", "bold", "red"), "manual"),
        ("", "", |p| p.replace("a.md", "stands out", "is hidden"), "manual"),
        ("", "", |p| p.replace("a.md", "Even in print", "Only on screen"), "manual"),
        ("scope: [src]", "", |p| p.write("notes", "two\n"), "passed"),
        ("scope: [src]", "", |p| p.write("src/page", "two\n"), "manual"),
        ("scope: [scr]", "", |p| p.write("src/page", "two\n"), "manual"),
        ("scope: [src]", "inputs: [notes]", |p| p.write("src/page", "two\n"), "passed"),
        ("scope: [src]", "inputs: [notes]", |p| p.write("notes", "two\n"), "manual"),
    ];
    for (number, (settings, keys, change, expected)) in cases.into_iter().enumerate() {
        let project = page("agent", keys);
        project.write("specrun.yaml", settings).attest("j", "pass", &[]).exits(0);
        assert_eq!(change(&project).statuses(), expected, "case {number}");
    }
}

#[test]
fn inputs_count_even_where_git_ignores_them() {
    let project = page("agent", "inputs: [dist]");
    project.write("dist/.gitignore", "*\n!.gitignore\n").write("dist/app", "one").attest("j", "pass", &[]).exits(0);
    assert_eq!(project.statuses(), "passed");
    assert_eq!(project.write("dist/app", "two").statuses(), "manual");
}

#[test]
fn it_follows_its_criterion_through_a_renumbering() {
    let block = |words: &str| judged("agent", &format!("expect: [{words}]"));
    let project = Project::with(&format!("## REQ-1: One\n{}{}", block("Bold."), block("Red.")));
    project.attest("REQ-1#2", "pass", &[]).exits(0);
    project.write("a.md", format!("## REQ-1: One\n{}{}{}", block("Red."), block("Bold."), block("Red.")));
    assert_eq!(project.statuses(), "passed manual manual");
}

#[test]
fn an_artifact_is_kept_and_must_stay_as_it_was() {
    let project = Project::with(
        &[judged("agent", "id: j"), judged("agent", "id: k\ninputs: [art]"), judged("visual", "id: v")].concat(),
    );
    project.write("art/old", "1");
    for id in ["j", "k"] {
        project.attest(id, "pass", &[]).exits(0);
    }
    project.write("art/shot.png", PNG).attest("v", "pass", &["--artifact", "art/shot.png"]).exits(0);
    assert_eq!(project.statuses(), "passed manual passed", "new evidence changes only what names it as an input");
    assert_eq!(project.write("art/shot.png", [PNG, b"1"].concat()).statuses(), "passed manual manual");

    let outside = project.outside("shot.png");
    std::fs::write(&outside, PNG).unwrap();
    project.attest("v", "pass", &["--artifact", outside.to_str().unwrap()]).exits(0);
    std::fs::remove_file(outside).unwrap();
    assert_eq!(project.statuses(), "passed manual passed");
    assert_eq!(project.remove(".specrun/evidence").statuses(), "passed manual manual");
}

#[test]
fn blocked_turns_a_failure_into_block_and_never_into_a_pass() {
    let project = Project::with(&needs("no", ""));
    project.attest("no", "blocked", &[]).exits(0);
    assert_eq!([project.statuses(), project.verdict(&[])], ["failed", "block"]);
    assert_eq!(project.write("other", "").verdict(&[]), "revise");
}

#[test]
#[ignore = "needs git"]
fn an_author_is_not_independent() {
    let project = page("agent", "independent: true");
    project
        .commit("start")
        .branch("work")
        .write("src/page", "two")
        .commit("work\n\nCo-authored-by: pair <p@example.com>");
    for name in ["author", " AUTHOR", "dev", "dev@example.com", "author <other@example.com>", "pair"] {
        project.attest("j", "pass", &["--by", name]).exits(2).says("authored the change");
    }
    project.attest("j", "pass", &["--by", "reviewer"]).exits(0);
    assert_eq!(project.verdict(&[]), "accept");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn with_signers_only_their_keys_make_a_person() {
    let (project, claim) = (page("human", "inputs: [src]"), ["attest", "a.md::j", "pass", "--detail", DETAIL]);
    project.as_person("stranger", &claim).exits(0);
    assert_eq!(project.verdict(&[]), "accept");
    project.write("signers", project.signer("lead")).write("specrun.yaml", "signers: signers");
    assert_eq!(project.verdict(&[]), "block");
    project.as_person("stranger", &claim).exits(2).says("signers");
    project.run(&[&claim[..], &["--as", "human", "--key", "gone"]].concat()).exits(2).says("cannot sign with gone");
    project.as_person("lead", &claim).exits(0);
    assert_eq!(project.verdict(&[]), "accept");
    project.ok(&["log"]).says("lead (human, signed)");
    assert_eq!(project.remove("signers").verdict(&[]), "block");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn an_agent_does_not_overrule_a_person() {
    let project = page("agent", "");
    project.as_person("lead", &["attest", "a.md::j", "fail", "--detail", "The total is grey."]).exits(0);
    project.attest("j", "pass", &[]).exits(0);
    assert_eq!(project.statuses(), "failed");
    project.write("src/page", "two").attest("j", "pass", &[]).exits(0);
    assert_eq!(project.statuses(), "manual");
}

#[test]
#[ignore = "needs util-linux's script"]
fn a_person_confirms_at_a_terminal() {
    let (project, line) = (page("human", ""), "specrun attest a.md::j pass --as human --detail 'The total is bold.'");
    for refusal in ["n\n", "\n"] {
        project.at_terminal(line, refusal).exits(2).says("nothing was recorded");
    }
    assert_eq!(project.statuses(), "manual");
    project.at_terminal(line, "y\n").exits(0).says("Attest a.md::j pass, as a person?");
    assert_eq!(project.statuses(), "passed");
}

#[test]
#[ignore = "needs util-linux's script"]
fn the_walk_through_shows_each_waiting_criterion() {
    let project = page("human", "");
    project.write("b [1].md", judged("human", "id: s") + &judged("visual", "id: v")).write("a shot.png", PNG);
    let typed = "what\np\ndone\n\nP\nThe total is bold.\n\ns\nf\nThe logo is cut off.\na\\ shot.png\n";
    let ran = project.at_terminal("specrun attest", typed).exits(0);
    ran.says("REQ-1: The total stands out").says("1. Open it.").says("must say something").says("Recorded 2 of 3");
    assert_eq!(project.statuses(), "passed manual failed");
    project.at_terminal("specrun attest", "q\n").exits(0).says("Recorded 0 of 1");
    project.at_terminal("specrun attest a.md", "").exits(0).says("Nothing waits");
}

#[test]
fn a_pass_is_refused_while_one_of_the_inputs_is_misspelt() {
    let project = Project::with(&format!("{ANCHOR}{}", judged("agent", "id: j\ninputs: [one, tow]")));
    let attest = ["attest", "a.md::j", "pass", "--as", "agent", "--detail", DETAIL];
    project.write("one", "1").run(&attest).exits(2).says("`tow`");
    project.write("tow", "2").ok(&attest);
}
