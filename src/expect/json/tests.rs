use super::{capture, compare};
use crate::expect::Variables;
use crate::parse::read_json_pattern;
use serde_json::json;

/// The captures, or the first difference, or why the expected text is refused.
#[track_caller]
fn check(expected: &str, actual: &str, wanted: &str) {
    let variables = [("N", "2"), ("WILD", "[..]"), ("OP", r#"{"[min]": 1}"#)];
    let variables: Variables = variables.into_iter().map(|(name, text)| (name.into(), text.into())).collect();
    let got = match read_json_pattern(expected).map(|expected| capture("it", &expected, actual, &variables)) {
        Ok(Ok(captures)) => captures.iter().map(|(name, text)| format!("{name}={text};")).collect(),
        Ok(Err(fault)) => fault.message.replace("it differs at ", ""),
        Err(problem) => format!("{}: {}", problem.line, problem.message),
    };
    assert_eq!(got, wanted);
}

#[test]
fn operators() {
    check(r#"{"[type]": "number", "[min]": 17, "[max]": 17}"#, "17.0", "");
    check(
        r#"{"[type]": "object"}"#,
        "0.12345678901234567891",
        "$: expected a value of type object, got 0.12345678901234567891",
    );
    check(
        r#"{"[max]": 0.1}"#,
        "0.10000000000000000001",
        "$: expected a number of at most 0.1, got 0.10000000000000000001",
    );
    check(r#"{"[min]": -2}"#, "-10", "$: expected a number of at least -2, got -10");
    check(r#"{"[min]": 1}"#, r#""5""#, r#"$: expected a number of at least 1, got "5""#);
    check(r#"{"[length]": ${N}}"#, r#""né""#, "");
    check(r#"{"[length]": {"[min]": 1}}"#, "[]", "the length of $: expected a number of at least 1, got 0");
    check(r#"{"a": {"[absent]": true}}"#, "{}", "");
    check(r#"{"a": {"[absent]": true}}"#, r#"{"a": null}"#, "$.a: expected no such field, got a value of type null");
    check(r#"{"a": {"[absent]": true}}"#, "[]", r#"$: expected {"a":{"[absent]":true}}, got []"#);
}

#[test]
fn each_contained_item_needs_one_of_its_own() {
    check(r#"{"[contains]": [{}, {"a": 1}]}"#, r#"[{"a": 1}, {"a": 2}]"#, "");
    check(r#"{"[contains]": [1, 1]}"#, "[1, 2]", "$: expected a further item that matches 1, got none in 2 items");
    check(
        r#"{"[contains]": ["t[..]"]}"#,
        r#"["milk"]"#,
        r#"$: expected an item that matches "t[..]", got none in 1 item"#,
    );
}

#[test]
fn captures() {
    check(r#"{"a": "t-[..t]", "b": [..b], "c": [..]}"#, r#"{"a": "t-9", "b": [1], "c": null}"#, "b=[1];t=9;");
    check(r#"{"a": [..]}"#, "{}", "$.a: expected [..], got nothing");
    check(r#"[[..a], "/[..a]"]"#, r#"[1, "/2"]"#, "$[1]: `/[..a]` has another value here than elsewhere");
    check(r#"{"[contains]": [{"n": "b", "id": [..id]}]}"#, r#"[{"n": "a", "id": 1}, {"n": "b", "id": 2}]"#, "id=2;");
    check(r#"[{"[contains]": [[..id]]}, [..id]]"#, "[[1, 2], 2]", "id=2;");
    let lacking = "$[0]: expected items in which each `[..name]` has the value that it has elsewhere, got none";
    check(r#"[{"[contains]": [[..id]]}, [..id]]"#, "[[1, 2], 3]", lacking);
}

#[test]
fn a_variable_stays_text() {
    check(r#"[${N}, "${N}", ${WILD}]"#, r#"[2, "2", "[..]"]"#, "");
    check("[${N}]", r#"["2"]"#, r#"$[0]: expected 2, got "2""#);
    check(r#"["${WILD}"]"#, r#"["x"]"#, r#"$[0]: expected "[..]", got "x""#);
    check("[${OP}]", "[5]", r#"$[0]: expected {\"[min]\": 1}, got 5"#);
    check(r#"{"[length]": ${OP}}"#, "[5]", r#"`[length]` at $ cannot be {\"[min]\": 1}"#);
    check(r#"{"${NONE}": {"[absent]": true}}"#, "{}", "the variable `NONE` is not set");
}

#[test]
fn mistakes_are_refused_at_their_line() {
    check("{\"a\": [..],\n\"b\": {\"[lenght]\": 1}}", "", "1: `[lenght]` is no operator");
    check(r#"{"a": {"[absent]": false}}"#, "", "0: `[absent]` cannot be false");
    check(r#"{"[absent]": true}"#, "", "0: `[absent]` must be the whole value of a field");
    check(r#"{"[contains]": []}"#, "", "0: `[contains]` cannot be []");
    check(r#"{"[length]": {"[min]": 0}}"#, "", r#"0: `[length]` cannot be {"[min]":0}"#);
    check(r#"{"[type]": "int"}"#, "", r#"0: `[type]` cannot be "int""#);
    check(r#"{"[min]": 2, "[max]": 1}"#, "", "0: `[min]` is greater than `[max]`");
    check("{\"a\": 1,\n\"a\": 2}", "", r#"1: the key "a" is repeated"#);
    check("{\n\"a\": 1,}", "", "1: the expected body is not JSON: trailing comma");
}

#[test]
fn in_an_output_a_field_that_is_named_like_an_operator_is_still_a_field() {
    let faults = |expected, actual| compare("stdout", &expected, actual, &Variables::new()).0.len();
    assert_eq!(faults(json!({"[type]": "x", "[other]": 1}), r#"{"[type]": "x", "[other]": 1}"#), 0);
    assert_eq!(faults(json!({"[length]": 1}), r#"{"[length]": 2}"#), 1);
    assert_eq!(faults(json!({"a": {"[absent]": false}}), r#"{"a": 1}"#), 1);
}
