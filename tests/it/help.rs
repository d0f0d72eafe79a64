//! The help, and the command reference and man page that are made from it.
//! `UPDATE_DOCS=1 cargo test --test it help` rewrites those.

use crate::kit::{Project, finish};
use clap::{Arg, Command};
use roff::{Roff, bold, roman};
use std::path::Path;

fn help(words: &[&str]) -> String {
    let project = Project::new();
    let mut command = project.command("specrun", words);
    finish(command.arg("--help").env("COLUMNS", "110"), "").exits(0).stdout
}

/// Every command and subcommand below `parent`, each with the words that call it.
fn commands(parent: &Command, words: &str) -> Vec<(String, Command)> {
    let with_inner = |command: &Command| {
        let words = format!("{words} {}", command.get_name());
        [vec![(words.clone(), command.clone())], commands(command, &words)].concat()
    };
    parent.get_subcommands().filter(|command| command.get_name() != "help").flat_map(with_inner).collect()
}

fn examples(help: &str) -> Vec<&str> {
    help.lines().filter(|line| line.starts_with("  specrun")).map(str::trim).collect()
}

/// The headings of the top help that have commands under them, each with their names.
fn groups() -> Vec<(String, Vec<String>)> {
    let help = help(&[]);
    let group = |paragraph: &str| {
        let (title, lines) = paragraph.split_once(":\n").unwrap();
        (title.to_owned(), lines.lines().map(|line| line.split_whitespace().next().unwrap().to_owned()).collect())
    };
    help.split("\n\n").skip(2).take_while(|paragraph| !paragraph.starts_with("Options:")).map(group).collect()
}

#[test]
#[cfg(all(feature = "lsp", feature = "mcp"))]
fn the_top_help_groups_the_commands() {
    insta::assert_snapshot!(help(&[]), @r"
    Runs the acceptance criteria in markdown specs

    Usage: specrun [OPTIONS] <COMMAND>

    Run:
      init         Create a first spec, or add pending criteria to a PRD
      link         Tie your tests to the requirements that they cite
      run          Run the criteria in your specs (the default command)
      list         List requirements and their criteria without running them
      lint         Find gaps, such as a requirement that has no criterion

    Finish:
      gate         Decide whether the work is finished: accept, revise or block
      done         Run the gate, and mark the spec as done if it accepts
      attest       Record the result of a check made by a person or an agent

    Review:
      diff         Show which criteria were added, tightened, changed or loosened
      approve      Record that a person agrees to a spec as it is now
      prove        Check that each criterion is able to fail
      suggest      Propose a change to a criterion, or accept or reject one

    Agents:
      goal         Set, show or abandon the goal that a coding agent must meet
      hook         Keep a coding agent working until its goal is met
      mcp          Start an MCP server that gives an agent these commands

    Data:
      status       Show each requirement's last recorded results
      log          Show the history of recorded runs, approvals and decisions
      merge        Join the JSON reports of a partitioned run into one report
      import       Convert a cram, prysk or scrut file, or a rubric.json, to a spec, and print it
      export       Convert a spec to rubric.json and e2e-cases.json

    Tooling:
      completions  Print a tab completion script for your shell
      lsp          Start a language server for your editor
      schema       Print the JSON Schema of specrun.yaml

    Options:
          --format <FORMAT>       What to print on stdout [default: human] [possible values: human, json, junit,
                                  github, markdown, html, sarif, xunit]
          --report <FORMAT=FILE>  Also write a report to a file
          --color <WHEN>          When to use colour [default: auto] [possible values: auto, always, never]
      -q, --quiet                 Show only what is wrong, and the counts
      -v, --verbose               Show times, long lines and more output
      -h, --help                  Print help
      -V, --version               Print version

    Examples:
      specrun                             # Run every spec below this folder
      specrun prd.md::REQ-1               # Run one criterion
      specrun --watch                     # Rerun criteria as files change
      specrun gate --changed --base main  # Decide whether this branch is finished

    Run `specrun help COMMAND` for a command's flags and examples.
    Exit codes: 0 success, 1 a failure or a gap, 2 wrong usage or an invalid spec,
    3 the gate says block, 4 specrun could not read or write a file.
    ");
}

#[test]
fn every_command_is_in_one_group() {
    let mut grouped: Vec<String> = groups().into_iter().flat_map(|(_, names)| names).collect();
    let mut defined: Vec<String> =
        specrun::cli_definition().get_subcommands().map(|command| command.get_name().to_owned()).collect();
    grouped.sort();
    defined.sort();
    assert_eq!(grouped, defined);
}

#[test]
fn every_command_shows_an_example_and_describes_its_flags() {
    for (words, command) in commands(&specrun::cli_definition(), "specrun") {
        let help = help(&words.split(' ').skip(1).collect::<Vec<_>>());
        assert!(examples(&help).iter().any(|example| example.starts_with(&words)), "`{words}` has no example");
        for flag in command.get_arguments() {
            assert!(flag.get_help().is_some(), "`{}` of `{words}` has no description", flag.get_id());
        }
    }
}

/// Whether the command line takes an example, once a shell has split it into words.
fn parse(example: &str) -> Result<(), String> {
    let script = format!("printf '%s\\n' {}", example.split(" > ").next().unwrap());
    let printed = finish(&mut Project::new().command("sh", &["-c", &script]), "").exits(0).stdout;
    let (cli, mut words) = (specrun::cli_definition(), printed.lines().collect::<Vec<_>>());
    if words.get(1).is_none_or(|word| cli.find_subcommand(word).is_none()) {
        words.insert(1, "run");
    }
    cli.try_get_matches_from(words).map(drop).map_err(|error| error.to_string())
}

#[test]
fn every_example_parses() {
    assert!(parse("specrun gate --changed").is_err(), "a wrong example must be noticed");
    let cli = specrun::cli_definition();
    for command in commands(&cli, "specrun").iter().map(|(_, command)| command).chain([&cli]) {
        for example in examples(&command.get_after_help().unwrap().to_string()) {
            assert_eq!(parse(example), Ok(()), "{example}");
        }
    }
}

/// How a flag is written, and what it means.
fn described(flag: &Arg) -> (String, String) {
    let short = flag.get_short().map(|letter| format!("-{letter}, ")).unwrap_or_default();
    let mut meaning = flag.get_help().unwrap().to_string().replace(" [default: ", ". Default: ").replace(']', "") + ".";
    if flag.get_action().takes_values() {
        let values: Vec<_> = flag.get_possible_values().iter().map(|each| format!("`{}`", each.get_name())).collect();
        meaning.extend((!values.is_empty()).then(|| format!(" One of {}.", values.join(", "))));
        meaning.extend(flag.get_default_values().iter().map(|value| format!(" Default: `{}`.", value.display())));
    }
    (format!("{short}{flag}"), meaning)
}

/// The flags that a page lists for a command. Those of every command stand once, with the program's own.
fn listed_flags(command: &Command) -> impl Iterator<Item = (String, String)> {
    let is_listed = |flag: &&Arg| {
        !matches!(flag.get_id().as_str(), "help" | "version")
            && flag.is_global_set() == (command.get_name() == "specrun")
    };
    command.get_arguments().filter(is_listed).map(described)
}

fn table(command: &Command) -> String {
    let rows: String = listed_flags(command).map(|(flag, meaning)| format!("| `{flag}` | {meaning} |\n")).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}

fn section(words: &str, command: &Command) -> String {
    let level = "#".repeat(words.split(' ').count() + 1);
    let mut text = format!("\n{level} {words}\n\n{}.\n", command.get_about().unwrap());
    if !command.has_subcommands() {
        let examples = command.get_after_help().unwrap().to_string().replace("\n  ", "\n");
        text += &format!("\n```text{}\n```\n", examples.strip_prefix("Examples:").unwrap());
    }
    text + &table(command)
}

fn reference() -> String {
    let mut cli = specrun::cli_definition();
    cli.build();
    let mut page = "# Commands\n\n\
        <!-- Generated from src/cli. `UPDATE_DOCS=1 cargo test --test it help` rewrites this page. -->\n\n\
        This page lists every command with its flags and examples, as `specrun help COMMAND` does.\n\
        If you name no command, specrun uses `run`.\n\n| Group | Commands |\n|---|---|\n"
        .to_owned();
    let (all, mut sections) = (commands(&cli, "specrun"), String::new());
    for (title, names) in groups() {
        let links: Vec<String> = names.iter().map(|name| format!("[`{name}`](#specrun-{name})")).collect();
        page += &format!("| {title} | {} |\n", links.join(", "));
        sections += &format!("\n## {title}\n");
        for name in &names {
            let own = all.iter().filter(|(words, _)| words.split(' ').nth(1) == Some(name));
            sections.extend(own.map(|(words, command)| section(words, command)));
        }
    }
    page + "\n## Flags of every command\n" + &table(&cli) + &sections
}

fn man_page() -> String {
    let mut cli = specrun::cli_definition();
    cli.build();
    let describe = |page: &mut Roff, command: &Command| {
        for (flag, meaning) in listed_flags(command) {
            page.control("TP", []).text([bold(flag)]).text([roman(meaning.replace('`', ""))]);
        }
        if !command.has_subcommands() || command.get_name() == "specrun" {
            let examples = command.get_after_help().unwrap().to_string();
            page.control("PP", []).control("nf", []).text([roman(examples)]).control("fi", []);
        }
    };
    let mut page = Roff::new();
    page.control("TH", ["SPECRUN", "1"]).control("SH", ["NAME"]);
    page.text([roman(format!("specrun - {}", cli.get_about().unwrap()))]).control("SH", ["SYNOPSIS"]);
    page.text([bold("specrun"), roman(" [COMMAND] [OPTIONS] [PATH]...")]).control("SH", ["DESCRIPTION"]);
    page.text([roman("If you name no command, specrun uses run. Every command takes these flags:")]);
    describe(&mut page, &cli);
    page.control("SH", ["COMMANDS"]);
    for (words, command) in commands(&cli, "specrun") {
        page.control("SS", [words.as_str()]).text([roman(format!("{}.", command.get_about().unwrap()))]);
        describe(&mut page, &command);
    }
    page.render()
}

#[test]
#[cfg_attr(not(all(feature = "lsp", feature = "mcp")), ignore = "the pages have every command")]
fn the_command_reference_and_the_man_page_are_current() {
    for (path, page) in [("docs/reference/commands.md", reference()), ("packaging/specrun.1", man_page())] {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
        if std::env::var("UPDATE_DOCS").is_ok_and(|value| value == "1") {
            std::fs::write(&file, &page).unwrap();
        }
        let is_current = std::fs::read_to_string(&file).unwrap() == page;
        assert!(is_current, "{path} is stale; run `UPDATE_DOCS=1 cargo test --test it help`");
    }
}
