//! Reads a review tool's SARIF report.

use crate::model::Fault;
use crate::run::step::Step;
use serde_json::Value;

/// The files that a report lists, or has a finding in.
pub fn sources(text: &str) -> Vec<String> {
    fn list(value: &Value) -> impl Iterator<Item = &Value> {
        value.as_array().into_iter().flatten()
    }
    let report: Value = serde_json::from_str(text).unwrap_or_default();
    let places = list(&report["runs"]).flat_map(|run| {
        let found = list(&run["results"]).map(|result| &result["locations"][0]["physicalLocation"]["artifactLocation"]);
        found.chain(list(&run["artifacts"]).map(|artifact| &artifact["location"]))
    });
    places.filter_map(|place| place["uri"].as_str()).map(|uri| uri.trim_start_matches("file://").to_owned()).collect()
}

pub fn critical_findings(name: &str, text: &str) -> Step<Vec<String>> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let runs = list(
        &serde_json::from_str::<Value>(text).map_err(|cause| Fault::error(format!("{name} is not JSON: {cause}")))?["runs"],
    );
    let is_whole = |run: &Value| {
        run["results"].is_array() && !list(&run["invocations"]).iter().any(|call| call["executionSuccessful"] == false)
    };
    if runs.is_empty() || !runs.iter().all(is_whole) {
        return Err(Fault::error(format!("{name} holds no finished SARIF run")).into());
    }
    let mut critical = Vec::new();
    for run in &runs {
        let rules: Vec<Value> = [run["tool"]["driver"].clone()]
            .into_iter()
            .chain(list(&run["tool"]["extensions"]))
            .flat_map(|part| list(&part["rules"]))
            .collect();
        for result in list(&run["results"]) {
            let id = result["ruleId"].as_str().or(result["rule"]["id"].as_str());
            let rule = rules
                .iter()
                .find(|rule| rule["id"].as_str() == id)
                .or_else(|| rules.get(result["ruleIndex"].as_u64()? as usize))
                .unwrap_or(&Value::Null);
            let level = result["level"].as_str().or(rule["defaultConfiguration"]["level"].as_str());
            let severity = [&result, rule]
                .into_iter()
                .map(|part| &part["properties"]["security-severity"])
                .find_map(|value| value.as_f64().or_else(|| value.as_str()?.parse().ok()));
            let is_settled = result["kind"].as_str().is_some_and(|kind| matches!(kind, "pass" | "notApplicable"))
                || result["baselineState"] == "absent"
                || list(&result["suppressions"])
                    .iter()
                    .any(|each| each["status"].as_str().is_none_or(|status| status == "accepted"));
            if !is_settled && (level == Some("error") || severity.is_some_and(|severity| severity >= 9.0)) {
                let place = &result["locations"][0]["physicalLocation"];
                let (file, line) = (
                    place["artifactLocation"]["uri"].as_str().unwrap_or(name),
                    place["region"]["startLine"].as_u64().unwrap_or(1),
                );
                critical.push(format!(
                    "{file}:{line}: {} {}",
                    id.unwrap_or_default(),
                    result["message"]["text"].as_str().unwrap_or_default()
                ));
            }
        }
    }
    Ok(critical)
}
