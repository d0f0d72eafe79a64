//! A journey's steps and screenshots, as reports and visual judges get them.

use crate::kit::{Project, Ran, fence, yaml};

const PAGE: &str =
    "<!doctype html><h1>Tea</h1><label>Password <input type=password></label><script>console.log('<i>hi')</script>";
const JUDGE: &str = "id: looks\njudge: visual\ncontinues: true\ninputs: [style.css]\nexpect: It is tidy.";

fn journey(steps: &str) -> String {
    fence("browser criterion id=trip route=/ wait=2s", steps)
}

fn served(criteria: &str) -> Project {
    let service = fence("sh service ready-port", "exec python3 -m http.server --bind 127.0.0.1 \"$PORT\"");
    let project = Project::new();
    project.write("specrun.yaml", "{}\n").write("index.html", PAGE).write("style.css", "");
    project.write("p.md", format!("# REQ-1: Tea is shown\n\n{service}{criteria}"));
    project
}

fn attest(project: &Project) -> Ran {
    project.run(&["attest", "p.md::looks", "pass", "--as", "agent", "--detail", "The heading stands above the field."])
}

#[test]
fn only_a_visual_judge_continues_and_only_a_journey_with_a_screenshot() {
    let lint = |steps: &str, judge: &str| served(&(journey(steps) + &yaml(judge))).run(&["list"]);
    lint("see \"Tea\"\nscreenshot top", JUDGE).exits(0);
    lint("see \"Tea\"", JUDGE).exits(2).says("only a journey that takes a screenshot");
    lint("see \"Tea\"\nscreenshot top", &JUDGE.replace("visual", "agent")).exits(2).says("cannot be part of a chain");
}

#[test]
#[ignore = "needs Playwright and chromium"]
fn a_judge_is_offered_only_the_screenshots_of_a_current_pass() {
    let project = served(&(journey("screenshot top\nsee \"Tea\"") + &yaml(JUDGE)));
    attest(&project).exits(2).says("has not run here, so first run `specrun p.md::trip`");

    let gate = project.json(&["gate"]).exits(1);
    let path = gate.json()["criteria"][1]["artifacts"][0]["path"].as_str().unwrap().to_owned();
    let fix = gate.field("fixes", "message").concat();
    assert!(fix.contains(&format!("look at {path}")) && !fix.contains("--artifact"), "{fix}");
    let seen = std::fs::read(project.root.join(&path)).unwrap();

    project.write(&path, [&seen[..], b"more"].concat());
    attest(&project).exits(2).says("gone or were changed");
    project.write(&path, &seen).write("index.html", PAGE.replace("Tea", "Milk"));
    attest(&project).exits(2).says("have changed since the screenshots were taken");
    project.write("index.html", PAGE);
    attest(&project).exits(0).says("pass, with top.png");
    let copy = std::fs::read_dir(project.root.join(".specrun/evidence")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(std::fs::read(copy).unwrap(), seen);
    assert_eq!(project.json(&["p.md::looks"]).each("status"), ["passed"]);

    project.replace("p.md", "see \"Tea\"", "see \"Milk\"");
    let failed = project.json(&[]).exits(1);
    assert_eq!(failed.each("status"), ["failed", "manual"]);
    assert!(failed.json()["criteria"][1]["artifacts"].is_null());
    attest(&project).exits(2).says("did not pass when it last ran");
}

#[test]
#[ignore = "needs Playwright and chromium"]
fn the_page_and_a_merged_report_show_each_step_with_what_it_left() {
    let project = served(&journey("fill \"Password\" with \"tea-for-two\"\nscreenshot top\nsee \"<b>Milk\"\nreload"));
    let part = project.json(&["--partition", "hash:1/1"]).exits(1);
    let merged =
        project.write("part.json", part.json().to_string()).json(&["merge", "part.json", "--report", "html=r.html"]);
    let steps = &merged.json()["criteria"][0]["steps"];
    assert_eq!(*steps, part.json()["criteria"][0]["steps"]);

    let page = project.read("r.html");
    assert!(!page.contains("tea-for-two") && !page.contains("<b>Milk") && !page.contains("<i>hi"));
    let list = page.split_once("<ol class=\"steps\">").unwrap().1.split_once("</ol>").unwrap().0;
    let [.., shot, failed, unreached] = list.split("<li class=").collect::<Vec<_>>()[..] else { panic!("{list}") };
    assert!(shot.contains("screenshot top") && shot.contains("<img"));
    for wanted in ["&lt;b&gt;Milk", "class=\"fault\"", "<img", "&lt;i&gt;hi", "heading &quot;Tea"] {
        assert!(failed.contains(wanted), "no {wanted} at the failed step");
    }
    assert!(unreached.contains("not reached") && page.matches("<img").count() == 2);
}
