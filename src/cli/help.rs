//! What the help adds to the flags' own descriptions: the groups of commands, and the examples.

use clap::Command;
use std::fmt::Write;

const GROUPS: [(&str, &[&str]); 6] = [
    ("Run", &["init", "link", "run", "list", "lint"]),
    ("Finish", &["gate", "done", "attest"]),
    ("Review", &["diff", "approve", "prove", "suggest"]),
    ("Agents", &["goal", "hook", "mcp"]),
    ("Data", &["status", "log", "merge", "import", "export"]),
    ("Tooling", &["completions", "lsp", "schema"]),
];

/// A command's help shows the examples that begin with its name.
const EXAMPLES: &[(&str, &str)] = &[
    ("init", "Set up a new project"),
    ("init prd.md", "Add a pending block for each statement, and each requirement that has none"),
    ("init prd.md --into specs/shop.spec.md", "Write those blocks to a spec of their own"),
    ("link prd.md", "Write a tests block for each requirement that a test cites"),
    ("link prd.md server/tests --into specs/api.spec.md", "Read one folder of tests, and write to another spec"),
    ("link prd.md --check", "In CI, fail if a test that cites a requirement is not linked"),
    ("run docs --tag smoke -j 4", "Run the criteria tagged smoke, four at a time"),
    ("run 'prd.md::REQ-1*' --update", "Accept the present output of some criteria as expected"),
    ("run --format github --report junit=report.xml", "Annotate a pull request, and write a JUnit report"),
    ("list prd.md --covers REQ-1", "Show the criteria that check one requirement"),
    ("lint prd.md", "Find the requirements that nothing checks yet"),
    ("gate prd.md --report html=report.html", "Judge one spec, and write a page to share"),
    ("gate --changed --base origin/main", "Judge the specs that this branch changed"),
    ("done prd.md", "Mark a spec as done if the gate accepts it"),
    ("attest", "Go through the criteria that wait for a manual check"),
    ("attest prd.md::looks pass --as agent --detail 'Titles wrap at 375px.' --artifact list.png", "Record one result"),
    ("diff --base main", "See whether this branch has loosened a criterion"),
    ("approve prd.md", "Agree to a spec as it stands"),
    ("prove --program shop", "Check that the criteria fail when the program shop does nothing"),
    ("suggest prd.md::REQ-1 'Also check an empty cart.'", "Propose a change"),
    ("suggest --accept 1", "Accept the first suggestion"),
    ("goal set prd.md", "Hold an agent to a spec"),
    ("goal set --objective 'Fix the build' --check 'cargo test'", "Hold an agent to a command"),
    ("goal show", "See what is left to do"),
    ("goal abandon --reason 'The feature was cancelled.'", "Give up the goal"),
    ("hook install --agent claude", "Set up the hooks for Claude Code"),
    ("hook stop --agent codex", "What Codex runs when its agent wants to stop"),
    ("hook progress --agent codex", "What Codex runs after a tool call"),
    ("mcp", "The command to put in your agent's MCP settings"),
    ("status prd.md", "See the results that `specrun run --record` kept"),
    ("log prd.md", "See who did what to one spec"),
    ("merge part-1.json part-2.json --report junit=report.xml", "Join two parts of a run, and write a JUnit report"),
    ("import tests/usage.t > tests/usage.spec.md", "Make a spec from a cram test"),
    ("import rubric.json > shop.spec.md", "Make a spec from a rubric"),
    ("export shop.spec.md --out rubric", "Write both files into the folder rubric"),
    ("completions bash > specrun.bash", "Write a script for bash to source"),
    ("lsp", "The command to put in your editor's settings"),
    ("schema > specrun.schema.json", "Write the schema for an editor to use"),
];

/// clap has one heading for all subcommands, so the template lists them.
pub fn complete(cli: Command) -> Command {
    let (heading, literal) = (*cli.get_styles().get_header(), *cli.get_styles().get_literal());
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (title, names) in GROUPS {
        let _ = writeln!(template, "\n{heading}{title}:{heading:#}");
        for (name, about) in names.iter().filter_map(|name| Some((name, cli.find_subcommand(name)?.get_about()?))) {
            let _ = writeln!(template, "  {literal}{name:<13}{literal:#}{about}");
        }
    }
    let _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    cli.help_template(template).mut_subcommands(|command| with_examples(command, ""))
}

fn with_examples(command: Command, parents: &str) -> Command {
    let path = format!("{parents}{} ", command.get_name());
    let own = EXAMPLES.iter().filter(|(line, _)| line.starts_with(&path) || *line == path.trim_end());
    let examples: String = own.map(|(line, purpose)| format!("\n  # {purpose}\n  specrun {line}")).collect();
    command.after_help(format!("Examples:{examples}")).mut_subcommands(|inner| with_examples(inner, &path))
}
