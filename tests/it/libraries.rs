//! What is left to libraries: encodings, XML and the places in YAML.

use crate::kit::{Project, sh, yaml};

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

fn bytes_of(project: &Project, path: &str) -> Vec<u8> {
    std::fs::read(project.root.join(path)).unwrap()
}

#[test]
fn an_update_keeps_the_encoding_and_every_bom() {
    let spec = |output: &str| format!("# Café 😀\n\n{}", yaml(&format!("run: echo new\nstdout: {output}")));
    let plain = Project::with(&spec("old"));
    plain.ok(&["--update"]);
    let updated = plain.read("a.md");
    assert!(!updated.contains("old"), "{updated}");
    let savers: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}\u{feff}{text}").into_bytes(),
        |text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
        |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
    ];
    for save in savers {
        let project = Project::new();
        project.write("a.md", save(&spec("old"))).ok(&["--update"]);
        assert_eq!(bytes_of(&project, "a.md"), save(&updated));
    }
}

#[test]
fn a_spec_in_another_encoding_is_refused_and_not_overlooked() {
    let spec = format!("# Pay\n\n{}", sh("test -f none"));
    let utf32: Vec<u8> = format!("\u{feff}{spec}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    let latin1 = [spec.as_bytes(), b"caf\xe9\n"].concat();
    for bytes in [utf16(&spec, u16::to_le_bytes), utf16(&spec, u16::to_be_bytes), utf32, latin1] {
        let project = Project::with(&sh("test -f a.md"));
        let ran = project.write("b.md", &bytes).json(&[]).exits(2);
        assert_eq!(ran.field("diagnostics", "code"), ["encoding"], "{bytes:?}");
    }
}

#[test]
fn an_update_leaves_a_golden_file_in_another_encoding() {
    for old in [utf16("\u{feff}old\n", u16::to_le_bytes), b"caf\xe9\n".to_vec()] {
        let project = Project::with(&yaml("run: echo new\nstdout-file: golden"));
        project.write("golden", &old).run(&["--update"]).exits(1).says("the file is not UTF-8");
        assert_eq!(bytes_of(&project, "golden"), old);
    }
}

#[test]
fn coverage_is_read_from_the_element() {
    let doctype = "<?xml version=\"1.0\" ?>\n<!DOCTYPE coverage SYSTEM \"coverage-04.dtd\">\n";
    for (report, status) in [
        (format!("{doctype}<coverage line-rate = '0.9'><packages/></coverage>"), "passed"),
        (format!("{doctype}<!-- <coverage line-rate=\"1\"> --><coverage line-rate=\"0.1\"/>"), "failed"),
        ("<!-- <coverage line-rate=\"1\"> --><report/>".to_owned(), "error"),
        ("<coverage line-rate=\"1\"><packages>".to_owned(), "error"),
    ] {
        let project = Project::with(&format!("---\ndone-criteria: [coverage]\n---\n{}", sh("test -f a.md")));
        assert_eq!(
            project.write("coverage.xml", &report).json(&["gate", "a.md"]).each("status"),
            ["passed", status],
            "{report}"
        );
    }
}

#[test]
fn yaml_that_a_strict_parser_refuses_keeps_its_places() {
    for loose in ["stdout-contains: [-, a]", "stdout-contains: 'é\nb'", "stdout-contains: [\na,\n]"] {
        let ran = Project::with(&yaml(&format!("{loose}\nrun: echo a #b"))).json(&["lint"]);
        let line = (loose.lines().count() + 2).to_string();
        assert_eq!(
            [ran.field("diagnostics", "code"), ran.field("diagnostics", "line")].concat(),
            ["yaml-comment", &line]
        );
    }
}

#[test]
fn yaml_at_which_the_event_parser_would_panic_is_read() {
    let ran = Project::with(&yaml("run: echo a\nstdout-contains: [!, a]")).json(&["lint"]);
    assert!(ran.field("diagnostics", "code").contains(&"yaml-tag".to_owned()), "{}", ran.text);
    Project::with(&sh("test \"$WORD\" = 'hi!, you'"))
        .write("specrun.yaml", "defaults:\n  env:\n    WORD: |\n      hi!, you")
        .ok(&[]);
}
