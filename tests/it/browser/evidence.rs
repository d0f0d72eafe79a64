//! What a journey leaves behind.

use super::{journey, run, shop};
use crate::kit::*;
use serde_json::Value;

fn artifacts(project: &Project, criterion: &Value) -> Vec<(String, String)> {
    let read = |artifact: &Value| {
        let bytes = std::fs::read(project.root.join(artifact["path"].as_str().unwrap())).unwrap();
        (artifact["name"].as_str().unwrap().to_owned(), String::from_utf8_lossy(&bytes).into_owned())
    };
    criterion["artifacts"].as_array().unwrap().iter().map(read).collect()
}

#[test]
#[ignore = "needs Playwright and Chromium"]
fn a_failure_shows_the_page_and_no_password() {
    let login = "fill \"Password\" with \"q7z\"\nfill \"Kennwort\" with \"geheim 1234\"\nsee \"Kennwort\" is \"other\"";
    let project = shop(
        &(journey("route=/ wait=200ms", "screenshot start\nclick button \"Safe\"\nsee heading")
            + &journey("route=/ wait=200ms", login)),
    );
    let arguments = ["a.md", "--keep", "--report", "json=r.json", "--report", "html=r.html", "--report", "junit=r.xml"];
    let ran =
        run(&project, &arguments).exits(1).says("there is no button \"Safe\"").says("button \"Save\"").says("a.md:8");
    let report: Value = serde_json::from_str(&project.read("r.json")).unwrap();
    let [first, second] = [0, 1].map(|place| artifacts(&project, &report["criteria"][place]));
    let names = |files: &[(String, String)]| files.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(" ");
    assert_eq!(names(&first), "start.png failure.png console.txt accessibility.txt trace.zip");
    assert!(first[0].1.contains("PNG") && first[3].1.contains("button \"Save all\"") && first[4].1.starts_with("PK"));
    assert_eq!(names(&second), "failure.png console.txt accessibility.txt");
    assert!(second[1].1.contains("typed ***"), "{}", second[1].1);
    let shown = [("stdout".to_owned(), ran.says("not kept, since it would show a password").text)];
    let reports = ["r.json", "r.html", "r.xml"].map(|name| (name.to_owned(), project.read(name)));
    // The letters of a short password may turn up in a picture by chance.
    let pictures = regex::Regex::new("base64,[^\"]*").unwrap();
    for (name, text) in second[1..].iter().chain(&reports).chain(&shown) {
        let text = pictures.replace_all(text, "");
        assert!(!text.contains("geheim") && !text.contains("q7z"), "a password is in {name}");
    }
}
