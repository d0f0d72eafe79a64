//! What each step and each target does.

use super::{hold, journey, run, shop};
use crate::kit::*;

fn passes(steps: &str) -> (String, &'static str) {
    (journey("route=/", &format!("see heading\n{steps}")), "passed")
}

fn ends(steps: &str, result: &'static str) -> (String, &'static str) {
    (journey("route=/ wait=200ms", &format!("see heading\n{steps}")), result)
}

#[test]
#[ignore = "needs Playwright and Chromium"]
fn targets_match_what_a_person_sees() {
    let with = |steps: &str, value: &str| {
        let setup = fence("sh setup", &format!("export X='{value}'"));
        format!("## With `{value}`\n\n{setup}{}", journey("route=/ wait=200ms", steps))
    };
    let project = hold(&[
        passes(
            r#"see "Order 17 costs $5 (it's \"cheap\") >> é"
            see "In the shadow"
            see no "sold out"
            see no "Faded"
            see no "Folded"
            see no "Small print"
            see no "Dark blue"
            see no "shop"
            see no button "save"
            see no status
            see 1 "Gift"
            fill "Name" with "Zora"
            see no "Zora"
            see "Name" is "Zora"
            see "Name" is focused
            see "Name of the pet" is ""
            click "Save"
            see status is "saved"
            click button "Save a"
            see status "all"
            click button "Remove" in listitem "Milk"
            see listitem is "Milk jug Remove"
            click "Remove" in "Cart"
            see no listitem in list "Cart""#,
        ),
        ends(r#"see "sold out""#, r#"failed: there is no "sold out""#),
        ends(r#"see no listitem "Milk""#, "failed: is there"),
        ends(r#"see no "Tea" in list "Basket""#, r#"failed: there is no list "Basket""#),
        ends(r#"click "Remove""#, "failed: has 2 matches"),
        ends("see 3 listitem", "failed: has 2 matches, expected 3"),
        ends(r#"see heading is "Sho""#, r#"failed: it is "Shop""#),
        ends(r#"see heading is "...""#, r#"failed: it is "Shop""#),
        ends(r#"see "Gift" is checked"#, "failed: it is not checked"),
        ends(r#"see no css "a[""#, "error: not a valid selector"),
        ends(r#"see no "${UNSET}""#, "error: `UNSET` is not set"),
        (with(r#"see heading is "${X}""#, "[..]"), "failed"),
        (with(r#"see heading "${X}""#, ".*"), "failed"),
        (with(r##"see css "#${X}""##, "none,h1"), "failed"),
        (with(r##"see css "#${X}" is "Bin""##, "bin-1"), "passed"),
        (with(r#"see "${X}""#, ""), "error: is empty"),
    ]);
    assert_eq!(project.read("browsers").lines().count(), 1);
}

#[test]
#[ignore = "needs Playwright and Chromium"]
fn styles_and_late_changes_fool_no_step() {
    let on = |query: &str, steps: &str, result| {
        (journey(&format!("route=/subtle.html{query} wait=200ms"), &format!("see heading\n{steps}")), result)
    };
    let sound = r#"see no button "Archive"
        see "Painted"
        see testid "state" is "Draft"
        see testid "loud" is "SALE"
        see testid "loud" is "Sale"
        see no "Polled""#;
    hold(&[
        on("?polls", sound, "passed"),
        on("", r#"see no button "Delete""#, "failed: is there"),
        on("", r#"see "Clear""#, "failed: there is no"),
        on("", r#"see "Tiny""#, "failed: there is no"),
        on("", r#"see testid "state" is "Draft saved""#, r#"failed: it is "Draft""#),
        on("", r#"see checkbox "All" is unchecked"#, "failed: it is not unchecked"),
        on("", r#"see "Some" is checked"#, "failed: it is not checked"),
        on("?polls", "click \"Poll\"\nsee no \"Polled\"", "failed: is there"),
        on("", "click button \"Fade\"\nsee no \"Faded in\"", "failed: is there"),
    ]);
}

#[test]
#[ignore = "needs Playwright and Chromium"]
fn actions_act_and_trouble_fails() {
    hold(&[
        passes(
            r#"check "Gift"
            see checkbox is checked
            uncheck "Gift"
            see checkbox is unchecked
            select "blue" in "Colour"
            see "Colour" is "Dark blue"
            upload "app.py" to "Photo"
            see status is "app.py"
            hover testid "card"
            see status is "over"
            drag "Card" to "Bin"
            see status is "dropped"
            dismiss dialog
            click "Ask"
            see status is "no"
            viewport 375x667
            click "Go"
            see url "/orders/[..id]?q=green tea"
            fill "Name" with "No. ${id}"
            see "Name" is "No. 42"
            back
            see title "The [..]"
            click "New tab"
            see "Cookies: none""#,
        ),
        ends(r#"select "Dark" in "Colour""#, "failed: matches 2 options"),
        ends(r#"upload "lost.png" to "Photo""#, "error: there is no file"),
        ends(r#"click "Pay""#, "failed: it is not enabled"),
        ends("click \"Go\"\nsee url /orders/42", r#"failed: the URL is "/orders/42?q=green+tea""#),
        ends(r#"click "Ask""#, r#"failed: an unexpected dialog opened: "Sure?""#),
        ends("accept dialog\nclick \"Save\"", "failed: `accept dialog`: no dialog opened"),
        ends(r#"click "Break""#, "failed: the page threw an exception"),
        ends(r#"click "Down""#, "failed: with status 503"),
        (journey("route=/down allow=page-errors", "see heading"), "passed"),
        (journey("route=/ wait=200ms", "see heading\nclick \"Load\"\nsee no \"Late news\""), "failed: is there"),
        (journey("route=/ timeout=2s wait=1m", "see \"Coffee\""), "failed: timed out after 2s"),
    ]);
}

#[test]
#[ignore = "needs Playwright and Chromium"]
fn a_login_passes_between_blocks_and_no_further() {
    let http = |keys: &str, text: &str| fence(&format!("http criterion {keys}"), text);
    let who = |name: &str, cookies: &str| {
        journey(
            "route=/",
            &format!("click \"Who\"\nsee status is \"{name}\"\nopen /cookies\nsee \"Cookies: {cookies}.\""),
        )
    };
    let login = |title: &str, role: &str| format!("## {title}\n\n{}", fence(role, "open /\nclick \"Remember\""));
    hold(&[
        (http("", "GET /set/sid=1\n\nHTTP 200"), "passed"),
        (journey("continues", "open /cookies\nsee \"sid=1\"\nopen /set/sid=2"), "passed"),
        (http("continues", "GET /cookies\n\nHTTP 200\n\nCookies: sid=2."), "passed"),
        (http("continues", "GET /set/sid=2;Max-Age=0\n\nHTTP 200"), "passed"),
        (journey("continues", "see \"Set\"\nopen /cookies\nsee \"Cookies: none\""), "passed"),
        (login("Own", "browser setup") + &who("Ada", "own=1"), "passed"),
        (login("Shared", "browser setup shared") + &who("Ada", "own=1"), "passed"),
        (http("", "GET /cookies\n\nHTTP 200\n\nCookies: own=1."), "passed"),
        (format!("## Out\n\n{}", who("nobody", "none")), "passed"),
        (
            format!("## Broken\n\n{}{}", fence("browser setup wait=100ms", "open /\nclick \"Enter\""), sh("ls")),
            "error: the setup failed",
        ),
    ]);
}

#[test]
#[ignore = "needs Playwright and Chromium"]
fn prove_tries_a_journey_on_a_blank_page() {
    let project = shop(&journey("route=/", "see heading"));
    project.commit("base");
    run(&project, &["prove", "a.md"]).exits(0);
    project.write("a.md", project.read("a.md") + &journey("route=/", "open /index.html\nback\nsee url /"));
    run(&project, &["prove", "a.md"]).exits(1).says("on a blank page");
}
