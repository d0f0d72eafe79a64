//! The table of tools, with what an agent is told about each.

use super::arguments::{self, schema};
use super::calls::{self, Work};
use crate::report::json::VERSION;
use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::{Value, json};
use std::sync::Arc;

pub struct Tool {
    pub name: &'static str,
    pub work: Work,
    /// It runs no criterion and writes nothing.
    pub only_reads: bool,
    /// How to ask for what a large result leaves out.
    pub advice: &'static str,
    description: &'static str,
    input: fn() -> JsonObject,
    /// The fields of the JSON report that it gives, beside those that all give.
    fields: &'static [&'static str],
}

pub static ALL: [Tool; 7] = [
    Tool {
        name: "list_criteria",
        work: calls::list,
        advice: "For the rest, name fewer criteria with `paths` (a file, PATH::ID or PATH::PREFIX*), `tag` or `covers`. \
            `specrun list --format json` prints it all.",
        only_reads: true,
        description: "List the requirements and their acceptance criteria, and run nothing. Each criterion has a \
            `name` (PATH::ID) that the other tools take, and the file and line at which to read it.",
        input: schema::<arguments::List>,
        fields: &[],
    },
    Tool {
        name: "run_criteria",
        work: calls::run,
        advice: "For the rest, name fewer criteria with `paths` (a file, PATH::ID or PATH::PREFIX*), `tag` or `covers`. \
            `specrun --format json` prints it all.",
        only_reads: false,
        description: "Run criteria, and give each one's status, with the command, diff and output of each failure. \
            Use it while you work, and mend the code, not the criterion. A failure is a result and no tool error, so \
            read the statuses. Only `gate` says whether the work is complete.",
        input: schema::<arguments::Run>,
        fields: &[],
    },
    Tool {
        name: "report_criteria",
        work: calls::attest,
        advice: "Send fewer results in one call. `specrun log --format json` prints every record.",
        only_reads: false,
        description: "Record your findings on criteria that a judge must check (status `manual`), after you have \
            carried out their steps. A finding counts until the files that it is about change. A criterion that can \
            be run takes only `blocked`, and one with `judge: human` takes nothing from you. If any result is \
            refused, none is recorded.",
        input: schema::<arguments::Results>,
        fields: &["records"],
    },
    Tool {
        name: "lint",
        work: calls::lint,
        advice: "For the rest, mend these and call again, or name fewer specs with `paths`. \
            `specrun lint --format json` prints it all.",
        only_reads: true,
        description: "List the gaps in specs, such as a requirement that no criterion checks or a criterion that \
            cannot fail, and run nothing. Use it after you write criteria, and before you write code.",
        input: schema::<arguments::Lint>,
        fields: &["gaps"],
    },
    Tool {
        name: "gate",
        work: calls::gate,
        advice: "For the rest, mend these and call again, or name fewer specs with `paths`. \
            `specrun gate --format json` prints it all.",
        only_reads: false,
        description: "Run specs afresh, and say whether they are done. The verdict is `accept` (call mark_done), \
            `revise` (work through `fixes`, then ask again) or `block` (stop, and tell the user what needs a \
            person). It marks nothing as done.",
        input: schema::<arguments::Gate>,
        fields: &["gaps", "verdict", "score", "fixes"],
    },
    Tool {
        name: "mark_done",
        work: calls::done,
        advice: "For the rest, mend these and call again, or name fewer specs with `paths`. \
            `specrun gate --format json` prints it all.",
        only_reads: false,
        description: "Run the gate, and on `accept` mark the specs as done and close the goal. Any other verdict is \
            a tool error that lists what is left, and counts as one of a limited number of attempts, so ask `gate` \
            first. Do not say that the work is done until this succeeds.",
        input: schema::<arguments::Done>,
        fields: &["gaps", "verdict", "score", "fixes", "done"],
    },
    Tool {
        name: "goal",
        work: calls::goal,
        advice: "`specrun goal show --format json` prints all of the goal, and `specrun lint --format json` all gaps.",
        only_reads: false,
        description: "Show the open goal and what was left at its last attempt, or set one. `set` pins specs as they \
            are now, or an objective with commands that must pass; loosening them then needs a person. Only a person \
            can replace or abandon an open goal.",
        input: schema::<arguments::Goal>,
        fields: &["goal", "gaps", "records"],
    },
];

impl Tool {
    pub fn describe(&self) -> rmcp::model::Tool {
        rmcp::model::Tool::new(self.name, self.description, (self.input)())
            .with_raw_output_schema(Arc::new(self.output()))
            .with_annotations(ToolAnnotations::new().read_only(self.only_reads))
    }

    /// It names the fields that an agent acts on, and is open to others, since the report may gain some.
    fn output(&self) -> JsonObject {
        const ALWAYS: [&str; 4] = ["version", "criteria", "ids", "diagnostics"];
        const IF_LARGE: [&str; 2] = ["counts", "omitted"];
        let mut fields = report_fields();
        fields.retain(|name, _| ALWAYS.iter().chain(&IF_LARGE).chain(self.fields).any(|own| own == name));
        rmcp::model::object(json!({"type": "object", "properties": fields, "required": ALWAYS}))
    }
}

fn report_fields() -> JsonObject {
    let (text, number, flag) = (json!({"type": "string"}), json!({"type": "integer"}), json!({"type": "boolean"}));
    let list = |description: &str, properties: Value| {
        let items = json!({"type": "object", "properties": properties});
        json!({"type": "array", "description": description, "items": items})
    };
    let status = json!({"type": "string", "enum": ["passed", "failed", "error", "pending", "skipped", "manual"]});
    let faults = list("Why it failed, with the diff and the output", json!({"message": text}));
    let left = list("What was left at the last attempt", json!({"of": text, "message": text}));
    rmcp::model::object(json!({
        "version": {"type": "integer", "const": VERSION},
        "counts": {"type": "object", "description": "In a large result: the criteria of each status, and each list's full length"},
        "omitted": {
            "type": "object",
            "description": "In a large result: what was left out, and how to ask for it",
            "properties": {"entries": {"type": "object"}, "shortened": number, "advice": text},
        },
        "criteria": list(
            "The criteria; they have a status where they were run",
            json!({"name": text, "file": text, "line": number, "text": text, "level": text, "check": text,
                "status": status, "message": text, "faults": faults}),
        ),
        "ids": list("The requirements", json!({"id": text, "file": text, "line": number, "text": text, "covered": flag})),
        "diagnostics": list(
            "Errors and warnings about the specs or the call",
            json!({"severity": text, "code": text, "file": text, "line": number, "message": text}),
        ),
        "gaps": list("What the specs lack", json!({"of": text, "rule": text, "message": text, "file": text, "line": number})),
        "records": list("What was written to the ledger", json!({"kind": text, "by": text, "summary": text, "file": text})),
        "verdict": {"type": "string", "enum": ["accept", "revise", "block"]},
        "score": {"type": ["number", "null"]},
        "fixes": list("What is left to do", json!({"of": text, "message": text, "needs_person": flag})),
        "done": {"type": "boolean", "description": "Whether the specs were marked as done"},
        "goal": {
            "type": ["object", "null"],
            "description": "The open goal, or null",
            "properties": {"objective": text, "attempts": number, "left": left},
        },
    }))
}
