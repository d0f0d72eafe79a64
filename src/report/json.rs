//! The JSON report. Its fields are a promise: add to them, and never change one.

use crate::model::{
    Change, Completion, Diagnostic, Doubt, Fault, Fix, Gap, Gate, GoalView, IdEntry, LogLine, Outcome, Proof,
    Provenance, Report, StatementEntry, StepOutcome, SuiteTest, Summary, Tally, Test, Waiver,
};
use serde::Serialize;
use serde_json::{Value, json};

pub const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Document<'a> {
    version: u32,
    summary: Value,
    criteria: Vec<CriterionJson<'a>>,
    ids: Vec<IdJson<'a>>,
    statements: Vec<StatementJson<'a>>,
    diagnostics: Vec<DiagnosticJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gaps: Option<Vec<GapJson<'a>>>,
    waivers: Vec<Value>,
    #[serde(flatten)]
    gate: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    records: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    partition: Option<&'a crate::model::Partition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    goal: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hunks: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
}

#[derive(Serialize)]
struct GapJson<'a> {
    of: &'a str,
    message: &'a str,
    rule: &'static str,
    file: &'a str,
    line: usize,
    spec: &'a str,
    block: Option<&'a str>,
}

#[derive(Serialize)]
struct CriterionJson<'a> {
    name: &'a str,
    file: &'a str,
    line: usize,
    id: &'a str,
    text: &'a str,
    covers: Vec<&'a str>,
    level: &'static str,
    layer: Option<&'a str>,
    tags: &'a [String],
    check: &'a str,
    #[serde(flatten)]
    proof: Option<Value>,
    #[serde(flatten)]
    outcome: Option<OutcomeJson<'a>>,
}

#[derive(Serialize)]
struct OutcomeJson<'a> {
    status: &'static str,
    message: &'a str,
    duration_ms: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    faults: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    doubts: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tests: Vec<SuiteTestJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kept: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    artifacts: Vec<Value>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    artifact_notes: &'a [String],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    not_run: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    flaky: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    updated: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    blocked: bool,
    stale: bool,
    cached: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<Value>,
}

#[derive(Serialize)]
struct SuiteTestJson<'a> {
    name: String,
    status: &'static str,
    suite: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
}

#[derive(Serialize)]
struct IdJson<'a> {
    id: &'a str,
    kind: &'static str,
    file: &'a str,
    line: usize,
    text: &'a str,
    covered: bool,
    due: bool,
    criteria: &'a [String],
}

#[derive(Serialize)]
struct StatementJson<'a> {
    id: &'a str,
    of: &'a str,
    file: &'a str,
    line: usize,
    text: &'a str,
    covered: bool,
    due: bool,
    standing: &'static str,
    criteria: &'a [String],
}

#[derive(Serialize)]
struct DiagnosticJson<'a> {
    severity: &'static str,
    code: &'static str,
    file: &'a str,
    line: usize,
    message: &'a str,
    hint: Option<&'a str>,
}

pub fn document(report: &Report) -> Document<'_> {
    Document {
        version: VERSION,
        summary: summary(report.summary()),
        criteria: report
            .tests
            .iter()
            .enumerate()
            .map(|(index, test)| criterion(test, report.outcomes.get(index), report.proofs.get(index)))
            .collect(),
        ids: report.ids.iter().map(id).collect(),
        statements: report.statements.iter().map(statement).collect(),
        diagnostics: report.diagnostics.iter().map(diagnostic).collect(),
        gaps: report.gaps.as_ref().map(|gaps| gaps.iter().map(gap).collect()),
        waivers: report.waivers.iter().map(waiver).collect(),
        changes: report.changes.as_ref().map(|changes| changes.iter().map(change).collect()),
        hunks: report.hunks.as_ref().map(|hunks| hunks.iter().map(super::hunks::json).collect()),
        notes: &report.notes,
        goal: report.goal.as_ref().map(|open| open.as_ref().map(goal).unwrap_or_default()),
        partition: report.partition.as_ref(),
        gate: report.gate.as_ref().map(gate),
        records: report.log.as_ref().map(|lines| lines.iter().map(record).collect()),
    }
}

pub fn render(report: &Report) -> String {
    serde_json::to_string_pretty(&document(report)).unwrap_or_default() + "\n"
}

fn criterion<'a>(test: &'a Test, outcome: Option<&'a Outcome>, proof: Option<&Proof>) -> CriterionJson<'a> {
    let criterion = &test.criterion;
    CriterionJson {
        name: &test.name,
        file: &test.spec.path,
        line: criterion.line(),
        id: &test.id,
        text: &criterion.text,
        covers: criterion.covers.iter().map(|covered| covered.id.as_str()).collect(),
        level: criterion.level().name(),
        layer: criterion.layer(),
        tags: &criterion.options.tags,
        check: test.check_name(),
        proof: proof.map(|proof| json!({"proof": proof.result.name(), "message": proof.why})),
        outcome: outcome.map(|outcome| OutcomeJson {
            status: outcome.status.name(),
            message: &outcome.message,
            duration_ms: outcome.duration.as_millis() as u64,
            faults: outcome.faults.iter().map(fault).collect(),
            doubts: outcome.doubts.iter().map(doubt).collect(),
            tests: outcome.tests.iter().map(suite_test).collect(),
            steps: outcome.steps.iter().map(step).collect(),
            kept: outcome.kept.as_ref().map(|folder| folder.display().to_string()),
            artifacts: super::artifacts::json(test, outcome),
            artifact_notes: &outcome.artifact_notes,
            not_run: outcome.not_run,
            flaky: outcome.is_flaky(),
            updated: outcome.is_updated,
            partial: outcome.is_partial,
            blocked: outcome.is_blocked,
            stale: outcome.is_stale(),
            cached: outcome.is_cached,
            record: outcome.provenance.as_ref().map(provenance),
        }),
    }
}

fn suite_test(test: &SuiteTest) -> SuiteTestJson<'_> {
    let SuiteTest { suite, status, file, line, .. } = test;
    SuiteTestJson { name: test.name(), status: status.name(), suite, file: file.as_deref(), line: *line }
}

fn step(StepOutcome { line, text, status, duration, artifacts }: &StepOutcome) -> Value {
    let duration = duration.as_millis() as u64;
    json!({"line": line, "text": text, "status": status.name(), "duration_ms": duration, "artifacts": artifacts})
}

fn fault(fault: &Fault) -> Value {
    let Fault { message, line, command, hint, diff, excerpts, .. } = fault;
    let diff: Value = diff.iter().map(|line| format!("{}{}", line.side.sign(), line.text)).collect();
    let output: Value = excerpts.iter().map(|each| json!({"label": each.label, "text": each.text})).collect();
    json!({"message": message, "line": line, "command": command, "hint": hint, "diff": diff, "output": output})
}

pub fn doubt(Doubt { code, message, line, hint }: &Doubt) -> Value {
    json!({"code": code.name(), "message": message, "line": line, "hint": hint})
}

fn id(entry: &IdEntry) -> IdJson<'_> {
    let definition = entry.definition();
    IdJson {
        id: &definition.id,
        kind: entry.kind.name(),
        file: &entry.catalog.path,
        line: definition.line,
        text: &definition.text,
        covered: entry.covered,
        due: entry.is_due,
        criteria: &entry.criteria,
    }
}

fn statement(entry: &StatementEntry) -> StatementJson<'_> {
    let statement = entry.statement();
    StatementJson {
        id: &statement.id,
        of: &statement.of,
        file: &entry.catalog.path,
        line: statement.line,
        text: &statement.text,
        covered: !entry.criteria.is_empty(),
        due: entry.is_due,
        standing: entry.standing.name(),
        criteria: &entry.criteria,
    }
}

pub fn summary(Summary { requirements, statements }: Summary) -> Value {
    let tally = |Tally { verified, total }| json!({"verified": verified, "total": total});
    json!({"requirements": tally(requirements), "statements": tally(statements)})
}

fn diagnostic(diagnostic: &Diagnostic) -> DiagnosticJson<'_> {
    DiagnosticJson {
        severity: diagnostic.severity.name(),
        code: diagnostic.code.name(),
        file: &diagnostic.file,
        line: diagnostic.line,
        message: &diagnostic.message,
        hint: diagnostic.hint.as_deref(),
    }
}

fn gap(gap: &Gap) -> GapJson<'_> {
    let Gap { of, message, rule, file, line, spec, block, .. } = gap;
    GapJson { of, message, rule: rule.name(), file, line: *line, spec, block: block.as_deref() }
}

fn waiver(waiver: &Waiver) -> Value {
    let Waiver { of, reason, by, until, file, line } = waiver;
    json!({"of": of, "reason": reason, "by": by, "until": until, "file": file, "line": line})
}

fn gate(gate: &Gate) -> Value {
    let fix = |fix: &Fix| json!({"of": fix.of, "message": fix.message, "needs_person": fix.needs_person});
    let forced = match &gate.completion {
        Some(Completion::Forced { by, reason }) => json!({"by": by, "reason": reason}),
        _ => Value::Null,
    };
    json!({
        "verdict": gate.verdict.name(),
        "score": gate.score.total,
        "layers": gate.score.layers.iter().map(|(layer, score)| (*layer, *score)).collect::<Value>(),
        "blocking": gate.blocking,
        "fixes": gate.fixes.iter().map(fix).collect::<Value>(),
        "notes": gate.notes,
        "done": gate.completion.is_some(),
        "forced": forced,
    })
}

fn provenance(origin: &Provenance) -> Value {
    let artifacts: Vec<&String> = origin.artifacts.iter().map(|(name, _)| name).collect();
    json!({"name": origin.record, "by": origin.by, "human": origin.is_human, "time": origin.time, "stale_because": origin.stale, "artifacts": artifacts})
}

fn record(line: &LogLine) -> Value {
    let LogLine { time, kind, by, is_human, is_signed, commit, summary, file } = line;
    json!({"time": time, "kind": kind, "by": by, "human": is_human, "signed": is_signed, "commit": commit, "summary": summary, "file": file})
}

fn change(change: &Change) -> Value {
    let Change { name, class, message, spec, line, before, after, approved_by, .. } = change;
    json!({"name": name, "class": class.name(), "message": message, "file": spec, "line": line, "before": before, "after": after, "approved_by": approved_by})
}

fn goal(goal: &GoalView) -> Value {
    let GoalView { objective, specs, checks, by, time, attempts, last, left } = goal;
    let left: Value = left.iter().map(|fix| json!({"of": fix.of, "message": fix.message})).collect();
    let verdict = last.as_ref().map(|(_, verdict)| verdict.name());
    json!({"objective": objective, "specs": specs, "checks": checks, "by": by, "time": time, "attempts": attempts, "verdict": verdict, "left": left})
}
