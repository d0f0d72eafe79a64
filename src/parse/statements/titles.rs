//! What a heading or a bold line says about the text after it.

use crate::parse::ids::spelling::skip_lead;
use crate::parse::markdown::outline::unmarked;

#[rustfmt::skip]
const LABELS: &[&str] = &[
    "acceptance criteria", "acceptance criterion", "acceptance criterias", "acceptance scenarios", "acceptance scenario",
    "criterios de aceptación", "criterios de aceptacion", "escenarios de aceptación", "criteris d'acceptació",
    "critérios de aceitação", "criterios de aceitacao", "critérios de aceite", "criterios de aceite",
    "cenários de aceitação", "cenários de aceite", "critères d'acceptation", "criteres d'acceptation",
    "critères d'acceptance", "scénarios d'acceptation", "criteri di accettazione", "scenari di accettazione",
    "akzeptanzkriterien", "abnahmekriterien", "akzeptanzszenarien", "abnahmeszenarien", "acceptatiecriteria",
    "acceptatie criteria", "acceptanskriterier", "akseptansekriterier", "acceptkriterier", "hyväksymiskriteerit",
    "kryteria akceptacji", "scenariusze akceptacyjne", "akceptační kritéria", "criterii de acceptare",
    "kabul kriterleri", "kabul senaryoları", "kriteria penerimaan", "tiêu chí chấp nhận", "критерии приемки",
    "критерии приёмки", "критерии принятия", "сценарии приемки", "сценарии приёмки", "приемочные сценарии",
    "приёмочные сценарии", "критерії приймання", "критерії прийняття", "验收标准", "验收条件", "验收准则", "验收场景",
    "接受标准", "驗收標準", "驗收條件", "驗收準則", "驗收場景", "驗收情境", "受け入れ基準", "受け入れ条件", "受入基準",
    "受入条件", "受入れ基準", "受入れ条件", "受け入れシナリオ", "受入シナリオ", "인수 기준", "인수 조건", "수용 기준",
    "수락 기준", "승인 기준", "인수 시나리오", "수용 시나리오", "수락 시나리오", "معايير القبول", "स्वीकृति मानदंड",
];
/// Labels only when they stand alone.
const SHORT_LABELS: &[&str] = &["acceptance", "ac", "acs", "acceptance tests"];
/// Work to do, and the record of it. These may quote the criteria again.
#[rustfmt::skip]
const WORK: &[&str] = &[
    "tasks", "subtasks", "sub-tasks", "task list", "task breakdown", "implementation tasks", "technical tasks",
    "development tasks", "dev tasks", "definition of done", "dod", "implementation plan", "implementation notes",
    "dev notes", "dev agent record", "qa results", "senior developer review", "final summary", "change log", "tareas",
    "tarefas", "tâches", "aufgaben", "задачи", "任务", "タスク", "definición de hecho", "definición de terminado",
    "definição de pronto", "完成的定义", "完了の定義",
];
/// Words of a title whose list asks for nothing.
#[rustfmt::skip]
const ASIDES: &[&str] = &[
    "note", "notes", "notas", "dependencies", "prerequisites", "references", "questions", "assumptions", "rationale",
    "non-goals", "todo", "estimate", "备注", "備考", "примечания",
];
/// Before a label, these make it a report on criteria that stand elsewhere.
const REPORTS: &[&str] = &["of", "to", "against", "vs", "missing", "unmet", "no", "without", "per", "by", "all"];
const SCENARIOS: &[&str] =
    &["scenario", "escenario", "cenário", "scénario", "szenario", "сценарий", "场景", "場景", "シナリオ", "시나리오"];
/// No title that matters here is longer, in bytes.
const LONGEST: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Title {
    /// Acceptance criteria follow.
    Label,
    /// Nothing under it is a statement.
    Work,
    /// Notes follow, which ask for nothing.
    Aside,
    Other,
}

pub fn classify(marked: &str) -> Title {
    let text = skip_lead(marked).1;
    let end = text.find([':', '：', '(', '（']).unwrap_or(text.len());
    if end > LONGEST {
        return Title::Other;
    }
    let lower = |text: &str| unmarked(text).to_lowercase().replace('’', "'");
    let head = lower(&text[..end]);
    let head = head.trim_end_matches(|c: char| !c.is_alphanumeric());
    let opens = |name: &&str| head.strip_prefix(*name).is_some_and(is_qualifier);
    let is_label = |name: &&str| opens(name) || head.strip_suffix(*name).is_some_and(is_modifier);
    // A translation may give the English in brackets.
    let bracketed = text[end..].strip_prefix(['(', '（']).and_then(|rest| rest.split_once([')', '）']));
    if WORK.iter().any(opens) {
        Title::Work
    } else if LABELS.iter().any(is_label)
        || SHORT_LABELS.contains(&head)
        || bracketed.is_some_and(|(inner, _)| LABELS.contains(&lower(inner).as_str()))
    {
        Title::Label
    } else if head == "out of scope" || head.split(' ').take(3).any(|word| ASIDES.contains(&word)) {
        Title::Aside
    } else {
        Title::Other
    }
}

/// Whether what follows a name leaves its meaning alone, as in `Tasks / Subtasks` but not `Tasks page`.
fn is_qualifier(rest: &str) -> bool {
    let word = rest.split_whitespace().next().unwrap_or_default();
    matches!(word, "for" | "and" | "checklist") || !word.starts_with(char::is_alphabetic)
}

/// The same for what precedes a label, as in `Functional acceptance criteria`.
fn is_modifier(start: &str) -> bool {
    start.split_whitespace().count() <= 4 && !start.split_whitespace().any(|word| REPORTS.contains(&word))
}

/// The name in a heading such as `Scenario: Expired card` or `Scenario 2: Expired card`.
pub fn scenario(marked: &str) -> Option<String> {
    let (head, name) = skip_lead(marked).1.split_once([':', '：']).filter(|(head, _)| head.len() < 32)?;
    let head = unmarked(head).to_lowercase();
    let word = head.trim_end_matches(|c: char| !c.is_alphabetic()).trim_end_matches(" outline");
    SCENARIOS.contains(&word).then(|| unmarked(name))
}
