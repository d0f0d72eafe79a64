//! The steps of a `browser` block.

use super::kit::{fence, read, read_valid};
use crate::model::BrowserCheck;
use crate::parse::browser::{parse, password_on};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// The canonical spelling, or else the first problem.
fn spelled(body: &str) -> String {
    let mut problems = Vec::new();
    let steps = parse(body, 1, &mut problems);
    match problems.first() {
        Some(first) => format!("{}: {} ({})", first.line, first.message, first.hint.as_deref().unwrap_or_default()),
        None => BrowserCheck { steps, ..BrowserCheck::default() }.to_string(),
    }
}

#[test]
fn a_step_means_the_same_however_it_is_saved() {
    for (body, expected) in [
        ("\tCLICK\tButton  “Save”  # why\r\n\r\n#later\r\n", r#"click button "Save""#),
        ("click\u{a0}„Save“", r#"click "Save""#),
        (r#"see "a “b” # in \"c\" \\ \n" in list"#, r#"see "a “b” # in \"c\" \\ \n" in list"#),
        (r#"see “say "hi"”"#, r#"see "say \"hi\"""#),
        (r#"click css ".sm\:wide" in testid "x""#, r#"click css ".sm\\:wide" in testid "x""#),
        (r#"select "in" in combobox in form"#, r#"select "in" in combobox in form"#),
        (r#"drag "a" in list to "b" in list"#, r#"drag "a" in list to "b" in list"#),
        (r#"fill textbox with """#, r#"fill textbox with """#),
        ("open #/active\nsee URL /a#b", "open \"#/active\"\nsee url \"/a#b\""),
        ("see 0 row\nsee 02 row\nsee radio is CHECKED", "see no row\nsee 2 row\nsee radio is checked"),
        (
            "press ctrl+shift+A\npress esc\npress Control++",
            "press \"Control+Shift+A\"\npress \"Escape\"\npress \"Control++\"",
        ),
        ("viewport 375×667\nAccept Dialog", "viewport 375x667\naccept dialog"),
    ] {
        assert_eq!(spelled(body), expected);
    }
}

#[test]
fn a_mistake_is_named_at_its_line() {
    for (body, expected) in [
        ("\n# a\nclik button", "3: `clik` is no step (did you mean `click`?)"),
        ("visit /", "did you mean `open`?"),
        ("click buton", "`buton` is no role (did you mean `button`?"),
        ("click image", "did you mean `img`?"),
        ("click #save", "write a selector as"),
        ("see 'Tea'", "put text between double quotes"),
        ("see radio is chekced", "`chekced` is no state (did you mean `checked`?)"),
        ("press Entr", "`Entr` is no key (did you mean `Enter`?)"),
        ("press Contrl+a", "did you mean `Control`?"),
        ("press Control+", "is no key"),
        ("see \"Tea", "a quote is never closed"),
        ("see \"a\"b\"", "goes on after its closing quote"),
        ("see \" \"", "a text that is not empty"),
        ("see no radio is checked", "words left over"),
        ("see \"a\" \"b\"", "words left over"),
        ("fill \"a\" \"b\"", "needs the word `with`"),
        ("see 99999999999999999999 row", "is no count"),
        ("screenshot ../a", "is no name for a screenshot"),
        ("screenshot a\nscreenshot A", "2: an earlier screenshot"),
        ("viewport 0x600", "is no size"),
        (&format!("see row{}", " in row".repeat(8)), "at most 8 parts"),
        (&"reload\n".repeat(1001), "1001: a block has at most 1000 steps"),
    ] {
        assert!(spelled(body).contains(expected), "{}", spelled(body));
    }
}

#[test]
fn a_journey_that_a_blank_page_would_pass_is_invalid() {
    let is_invalid = |body: &str| read("", &fence("browser criterion route=/notes", body)).is_invalid();
    #[rustfmt::skip]
    let blind = [
        "# nothing", "click button", "see no alert", "see 0 row", "see no row in table", "see url /notes", "see url /no[..]",
        "open /a\nreload\nsee url /a", "click link\nsee url /[..path]", "see title \"[..]\"", "see title \"\"", "see css \"body\"",
    ];
    for body in blind {
        assert!(is_invalid(body), "{body}");
    }
    for body in
        ["see row", "see url /login", "see url /notes/[..id]", "click link\nsee url /notes", "see title \"[..] Notes\""]
    {
        assert!(!is_invalid(body), "{body}");
    }
    read_valid("", &(fence("browser setup route=/ wait=1s", "click button") + &fence("browser criterion", "see row")));
}

#[test]
fn a_journey_without_a_kind_is_about_interaction() {
    for (keys, layer) in [("", Some("L4")), ("layer=L1", Some("L1")), ("journey=core", None)] {
        assert_eq!(read_valid("", &fence(&format!("browser criterion {keys}"), "see row")).criteria[0].layer(), layer);
    }
}

#[test]
fn a_password_is_in_neither_spelling_of_its_step() {
    let line = r#"fill textbox "New password" with "hunter22" # as before"#;
    assert_eq!(parse(line, 1, &mut Vec::new())[0].text, r#"fill textbox "New password" with "***""#);
    assert!(!spelled(line).contains("hunter22"));
    assert_ne!(spelled(line), spelled(&line.replace("22", "23")));
    for line in
        [line, r#"> fil "PIN" with "hunter22"#, r#"fill "Password" "hunter22""#, r#"fill "API key" with hunter22"#]
    {
        assert_eq!(password_on(line).map(|found| found.text).as_deref(), Some("hunter22"), "{line}");
    }
    for line in [r#"fill "Passenger" with "Ada""#, r#"fill "Password" with "${PASSWORD}""#] {
        assert!(password_on(line).is_none());
        assert_eq!(spelled(line), line);
    }
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\nsee ", "\nclick ", "\nfill ", "\npress ", "\nopen ", "url ", "no ", "3 ", "row ", " in ", " with ", " is ", "\"a\"",
    "\"PIN\"", "\"", "“", "”", "\\", "#", "+", "é", "\t", "\r", "[..]", "//a:b@",
];

proptest! {
    #![proptest_config(Config { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_canonical_spelling_reads_back_as_itself(body in super::soup(PIECES)) {
        body.lines().for_each(|line| drop(password_on(line)));
        let canonical = BrowserCheck { steps: parse(&body, 1, &mut Vec::new()), ..BrowserCheck::default() }.to_string();
        prop_assert_eq!(spelled(&canonical), canonical);
    }
}
