use super::scaffold::{NewBlock, Subject, with_blocks};
use super::tick::with_ticks;
use crate::model::Spec;
use crate::parse::tests::kit::read_valid;

fn subject<'a>(spec: &'a Spec, id: &str) -> Subject<'a> {
    let statement = spec.own.statements.iter().find(|each| each.id == id).map(Subject::Statement);
    statement.or(spec.own.find(id).map(Subject::Id)).expect("the text has this id")
}

/// `@` in `expected` stands for the opening of the new block.
#[track_caller]
fn check(text: &str, id: &str, expected: &str) {
    let spec = read_valid("", text);
    let block = NewBlock { subject: subject(&spec, id), document: &spec, link: "", language: "sh", body: "check" };
    let opening = format!("```sh criterion id={id} covers={id}");
    assert_eq!(with_blocks(&spec, &[block]).unwrap(), expected.replace('@', &opening));
}

#[test]
fn a_block_stands_in_the_item_of_its_id() {
    check("- REQ-1: A\n- REQ-2: B\n", "REQ-1", "- REQ-1: A\n  @\n  check\n  ```\n- REQ-2: B\n");
    check("10. REQ-1: A\n    - b\n\nEnd\n", "REQ-1", "10. REQ-1: A\n    - b\n    @\n    check\n    ```\n\nEnd\n");
    check("> - REQ-1: A\r\n> more", "REQ-1", "> - REQ-1: A\r\n> more\r\n>   @\r\n>   check\r\n>   ```\r\n");
    check("-\tREQ-1: A\n", "REQ-1", "-\tREQ-1: A\n \t@\n \tcheck\n \t```\n");
}

#[test]
fn a_block_ends_the_section_or_follows_the_table() {
    check("# REQ-1: A\n\nB\n\n---\n\n# C\n", "REQ-1", "# REQ-1: A\n\nB\n\n@\ncheck\n```\n\n---\n\n# C\n");
    check("FR1: A\n\nFR2: B\n", "FR1", "FR1: A\n\n@\ncheck\n```\n\nFR2: B\n");
    let table = "| Id | What |\n|---|---|\n| REQ-1 | A |\n| REQ-2 | B |\n";
    check(&format!("{table}\nEnd\n"), "REQ-1", &format!("{table}\n@\ncheck\n```\n\nEnd\n"));
}

#[test]
fn a_block_follows_the_last_clause_of_its_statement() {
    let head = "# REQ-1: A\n\n**Acceptance Criteria:**\n\n";
    for (first, block, rest) in [
        ("1. B\n   - c\n", "   @\n   check\n   ```\n", "2. D\n"),
        ("- Given b\n- Then c\n", "  @\n  check\n  ```\n", "- Given d\n- Then e\n"),
        ("**Given** b\n**Then** c\n", "\n@\ncheck\n```\n", "\n**Given** d\n**Then** e\n"),
    ] {
        check(&[head, first, rest].concat(), "REQ-1/1", &[head, first, block, rest].concat());
    }
}

#[test]
fn an_empty_pending_block_is_filled_and_keeps_its_keys() {
    check(
        "- REQ-1: A\n  ```yaml criterion id=a pending\n  tags: [b, c]\n  text: D e\n  ```\n",
        "REQ-1",
        "- REQ-1: A\n  ```sh criterion id=a tags=b,c text=\"D e\"\n  check\n  ```\n",
    );
}

#[test]
fn a_pending_block_with_a_check_stays_and_keeps_its_name() {
    let old = "# REQ-1: A\n\n```sh criterion pending\nold\n```\n";
    check(old, "REQ-1", &format!("{old}\n```sh criterion id=REQ-1#2 covers=REQ-1\ncheck\n```\n"));
}

#[test]
fn only_the_mark_of_a_box_changes() {
    for (text, tick, expected) in [
        ("- [ ] REQ-1: A [ ] b\r\n", true, "- [x] REQ-1: A [ ] b\r\n"),
        ("> 1. [-] **REQ-1**: A", true, "> 1. [x] **REQ-1**: A"),
        ("- [X] REQ-1: A\n", true, "- [X] REQ-1: A\n"),
        ("- [X] REQ-1: A\n", false, "- [ ] REQ-1: A\n"),
        ("- [P1] REQ-1: A\n", true, "- [P1] REQ-1: A\n"),
        ("- REQ-1: A\n- [ ] Other\n", true, "- REQ-1: A\n- [ ] Other\n"),
        ("- [ ] REQ-1: A\n\n# REQ-1: A\n", true, "- [x] REQ-1: A\n\n# REQ-1: A\n"),
    ] {
        let spec = read_valid("", text);
        assert_eq!(with_ticks(text, &[(subject(&spec, "REQ-1"), tick)]).text, expected);
    }
}
