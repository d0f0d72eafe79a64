//! `merge`: the JSON reports of all partitions as one report. It needs no spec, and runs nothing.

use crate::model::{
    Artifact, Bases, Catalog, Code, Criterion, CriterionOptions, Definition, Diagnostic, DiffLine, Doubt, DoubtCode,
    Error, Excerpt, Fault, Fence, IdEntry, IdRef, Kind, Level, Outcome, Partition, Report, Result, Severity, Side,
    Spec, Standing, Statement, StatementEntry, Status, StepOutcome, StepStatus, Test, Waiver,
};
use crate::project::Workspace;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn maybe_text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

fn read(file: &Path) -> Result<(Partition, Value)> {
    let refuse = |why: &dyn std::fmt::Display| Error::Usage(format!("cannot merge {}: {why}", file.display()));
    let bytes = crate::project::tree::searchable(file).map_err(|cause| refuse(&cause))?;
    let report: Value = serde_json::from_slice(&bytes).map_err(|cause| refuse(&format!("it is not JSON: {cause}")))?;
    let partition = serde_json::from_value::<Partition>(report["partition"].clone());
    match (partition, list(&report["diagnostics"]).iter().find(|each| each["severity"] == "error")) {
        _ if report["version"] != 1 => Err(refuse(&"it is no report of this specrun's version")),
        (Ok(Partition { index, count, .. }), _) if !(1..=count).contains(&index) => {
            Err(refuse(&format!("there is no partition {index} of {count}")))
        }
        (Ok(partition), _) if partition.places.len() == list(&report["criteria"]).len() => Ok((partition, report)),
        (Ok(_), _) => Err(refuse(&"it does not hold all the criteria of its partition")),
        (_, Some(error)) => Err(refuse(&format!("its run came to no result: {}", text(&error["message"])))),
        (_, None) => Err(refuse(&"it does not come from a run with --partition")),
    }
}

pub fn merge(workspace: &Workspace, files: &[PathBuf]) -> Result<Report> {
    let mut parts: BTreeMap<u64, (Partition, Value, &Path)> = BTreeMap::new();
    for file in files {
        let (partition, report) = read(file)?;
        let is_foreign = |(other, ..): &&(Partition, Value, &Path)| {
            (other.count, &other.selection) != (partition.count, &partition.selection)
        };
        if let Some((.., other)) = parts.values().find(is_foreign) {
            return Err(Error::Usage(format!(
                "{} and {} are not parts of one run: their commits, specs, settings, filters or counts differ",
                other.display(),
                file.display()
            )));
        }
        if let Some((partition, _, other)) = parts.insert(partition.index, (partition, report, file)) {
            return Err(Error::Usage(format!(
                "{} and {} are both partition {}",
                other.display(),
                file.display(),
                partition.index
            )));
        }
    }
    let Some((first, common, _)) = parts.values().next() else {
        return Err(Error::Usage("name the JSON reports to merge".to_owned()));
    };
    if let Some(missing) = (1..=first.count).find(|index| !parts.contains_key(index)) {
        return Err(Error::Usage(format!("the report of partition {missing} of {} is missing", first.count)));
    }
    let criteria: BTreeMap<usize, &Value> = parts
        .values()
        .flat_map(|(partition, report, _)| partition.places.iter().copied().zip(list(&report["criteria"])))
        .collect();
    // Of two results for one place, the map has kept only one.
    let held: usize = parts.values().map(|(partition, ..)| partition.places.len()).sum();
    if held != first.total || !criteria.keys().copied().eq(0..first.total) {
        return Err(Error::Usage(format!("the partitions do not hold each of the {} criteria once", first.total)));
    }
    let root: Arc<Path> =
        workspace.project().map_or_else(|_| workspace.current.as_path().into(), |project| Arc::clone(&project.root));
    let mut report = frame(common, &first.bases, &root);
    let mut specs: HashMap<String, Arc<Spec>> = HashMap::new();
    for json in criteria.into_values() {
        let path = text(&json["file"]);
        let spec = specs.entry(path.clone()).or_insert_with(|| {
            // Where the checkout is at hand, a page can show the spec itself.
            let local =
                workspace.load(&root.join(&path)).map(|(_, spec)| spec).ok().filter(|spec| !spec.text.is_empty());
            let sources = report
                .ids
                .chunk_by(|a, b| Arc::ptr_eq(&a.catalog, &b.catalog))
                .map(|own| Arc::clone(&own[0].catalog))
                .filter(|catalog| catalog.path == path)
                .collect();
            let spec = local
                .unwrap_or_else(|| Arc::new(Spec { location: root.join(&path), path, sources, ..Spec::default() }));
            report.specs.push(Arc::clone(&spec));
            spec
        });
        report.tests.push(test(json, spec, &root));
        report.outcomes.push(Outcome { artifacts: artifacts(json, &root), ..outcome(json) });
    }
    for each in
        parts.values().flat_map(|(_, report, _)| list(&report["diagnostics"])).map(|json| diagnostic(json, &root))
    {
        report.diagnostics.extend((!report.diagnostics.contains(&each)).then_some(each));
    }
    crate::policy::standing::settle(&mut report);
    Ok(Report { duration: report.outcomes.iter().map(|outcome| outcome.duration).sum(), ..report })
}

/// What every partition says alike: the ids, the statements and the waivers.
fn frame(json: &Value, bases: &Bases, root: &Path) -> Report {
    let mut report = Report::default();
    let kind = |id: &Value| Kind::ALL.into_iter().find(|kind| id["kind"] == kind.name()).unwrap_or(Kind::Other);
    let mut catalogs: HashMap<String, Catalog> = HashMap::new();
    for json in list(&json["ids"]) {
        let (id, line) = (text(&json["id"]), number(&json["line"]));
        let definition = Definition { id, kind: kind(json), line, text: text(&json["text"]), ..Definition::default() };
        catalogs.entry(text(&json["file"])).or_default().definitions.push(definition);
    }
    for json in list(&json["statements"]) {
        let (id, of, line) = (text(&json["id"]), text(&json["of"]), number(&json["line"]));
        let statement = Statement { id, of, line, end_line: line, text: text(&json["text"]), ..Statement::default() };
        catalogs.entry(text(&json["file"])).or_default().statements.push(statement);
    }
    let complete = |(path, parts): (String, Catalog)| {
        let places: HashMap<String, usize> = parts.definitions.iter().map(|each| each.id.clone()).zip(0..).collect();
        let mut catalog = Catalog::new(&path, parts.definitions);
        catalog.location = root.join(&path);
        let with_parent = |each: Statement| Statement { parent: places.get(&each.of).copied(), ..each };
        catalog.statements = parts.statements.into_iter().map(with_parent).collect();
        (path, Arc::new(catalog))
    };
    let catalogs: HashMap<String, Arc<Catalog>> = catalogs.into_iter().map(complete).collect();
    let mut counts: HashMap<(&str, String), usize> = HashMap::new();
    let mut locate = |key: &'static str, json: &Value| {
        let (path, count) = (text(&json["file"]), counts.entry((key, text(&json["file"]))).or_default());
        *count += 1;
        (Arc::clone(&catalogs[&path]), *count - 1)
    };
    for (place, id) in list(&json["ids"]).iter().enumerate() {
        let (catalog, index) = locate("ids", id);
        report.ids.push(IdEntry {
            catalog,
            index,
            kind: kind(id),
            criteria: list(&id["criteria"]).iter().map(text).collect(),
            covered: id["covered"] == true,
            is_due: id["due"] == true,
            basis: bases.ids.get(place).cloned().unwrap_or_default(),
            standing: Standing::Unchecked,
        });
    }
    for (place, statement) in list(&json["statements"]).iter().enumerate() {
        let (catalog, index) = locate("statements", statement);
        report.statements.push(StatementEntry {
            catalog,
            index,
            criteria: list(&statement["criteria"]).iter().map(text).collect(),
            is_due: statement["due"] == true,
            basis: bases.statements.get(place).cloned().unwrap_or_default(),
            standing: Standing::Unchecked,
        });
    }
    let waiver = |json: &Value| Waiver {
        of: text(&json["of"]),
        reason: text(&json["reason"]),
        by: text(&json["by"]),
        until: maybe_text(&json["until"]),
        file: text(&json["file"]),
        line: number(&json["line"]),
    };
    Report { waivers: list(&json["waivers"]).iter().map(waiver).collect(), ..report }
}

fn test(json: &Value, spec: &Arc<Spec>, root: &Arc<Path>) -> Test {
    let (id, line) = (text(&json["id"]), number(&json["line"]));
    let local = spec
        .criteria
        .iter()
        .find(|each| each.line() == line && id.starts_with(&each.id) && each.level().name() == json["level"]);
    let criterion = local.cloned().unwrap_or_else(|| {
        let covers = list(&json["covers"]).iter().map(|id| IdRef { file: spec.path.clone(), id: text(id) }).collect();
        let options = CriterionOptions {
            level: Level::named(&text(&json["level"])).unwrap_or_default(),
            layer: maybe_text(&json["layer"]),
            tags: list(&json["tags"]).iter().map(text).collect(),
            ..CriterionOptions::default()
        };
        let criterion = Criterion {
            options,
            reported_check: maybe_text(&json["check"]),
            id: id.clone(),
            text: text(&json["text"]),
            fence: Fence { line, ..Fence::default() },
            covers,
            ..Criterion::default()
        };
        Arc::new(criterion)
    });
    Test {
        name: text(&json["name"]),
        id,
        root: Arc::clone(root),
        spec: Arc::clone(spec),
        criterion,
        case: None,
        command: None,
        settled: None,
        wakes_pending: false,
    }
}

fn artifacts(json: &Value, root: &Path) -> Vec<Artifact> {
    let artifact = |each: &Value| Artifact::reported(each["name"].as_str()?, each["path"].as_str()?, root);
    list(&json["artifacts"]).iter().filter_map(artifact).collect()
}

fn duration(json: &Value) -> Duration {
    Duration::from_millis(json["duration_ms"].as_u64().unwrap_or(0).min(u32::MAX.into()))
}

fn step(json: &Value) -> StepOutcome {
    StepOutcome {
        line: number(&json["line"]),
        text: text(&json["text"]),
        status: StepStatus::named(&text(&json["status"])).unwrap_or_default(),
        duration: duration(json),
        artifacts: list(&json["artifacts"]).iter().map(text).collect(),
    }
}

fn outcome(json: &Value) -> Outcome {
    // A status that is not known is an error, never a pass.
    let status = Status::ALL.into_iter().find(|status| json["status"] == status.name()).unwrap_or_default();
    let diff_line = |line: &Value| {
        let line = text(line);
        let side =
            [Side::Expected, Side::Actual].into_iter().find(|side| line.starts_with(side.sign())).unwrap_or(Side::Both);
        DiffLine { side, text: line.get(1..).unwrap_or_default().to_owned() }
    };
    let fault = |json: &Value| Fault {
        status,
        message: text(&json["message"]),
        hint: maybe_text(&json["hint"]),
        line: json["line"].as_u64().map(|line| line as usize),
        command: maybe_text(&json["command"]),
        diff: list(&json["diff"]).iter().map(diff_line).collect(),
        excerpts: list(&json["output"])
            .iter()
            .map(|each| Excerpt { label: text(&each["label"]), text: text(&each["text"]) })
            .collect(),
        ..Fault::default()
    };
    let doubt = |json: &Value| {
        let code = DoubtCode::named(json["code"].as_str()?)?;
        Some(Doubt::new(code, number(&json["line"]), text(&json["message"]), text(&json["hint"])))
    };
    let suite_test = |json: &Value| crate::model::SuiteTest {
        suite: text(&json["suite"]),
        parts: vec![text(&json["name"])],
        status: crate::model::SuiteTestStatus::named(&text(&json["status"])).unwrap_or_default(),
        file: maybe_text(&json["file"]),
        line: json["line"].as_u64().map(|line| line as usize),
        ..Default::default()
    };
    Outcome {
        tests: list(&json["tests"]).iter().map(suite_test).collect(),
        steps: list(&json["steps"]).iter().map(step).collect(),
        doubts: list(&json["doubts"]).iter().filter_map(doubt).collect(),
        faults: list(&json["faults"]).iter().map(fault).collect(),
        duration: duration(json),
        artifact_notes: list(&json["artifact_notes"]).iter().map(text).collect(),
        not_run: json["not_run"] == true,
        retries: u64::from(json["flaky"] == true),
        is_cached: json["cached"] == true,
        is_partial: json["partial"] == true,
        ..Outcome::new(status, text(&json["message"]))
    }
}

fn diagnostic(json: &Value, root: &Path) -> Diagnostic {
    let severity = [Severity::Warning, Severity::Note]
        .into_iter()
        .find(|severity| json["severity"] == severity.name())
        .unwrap_or(Severity::Error);
    let (file, line) = (text(&json["file"]), number(&json["line"]));
    Diagnostic {
        severity,
        hint: maybe_text(&json["hint"]),
        location: root.join(&file),
        file,
        ..Diagnostic::error(Code::named(&text(&json["code"])).unwrap_or(Code::Usage), line, text(&json["message"]))
    }
}
