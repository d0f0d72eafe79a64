//! The named checks that need no definition.

named_enum! {
    pub enum Builtin {
        TestsPass = "tests-pass": "The project's tests pass",
        LintClean = "lint-clean": "The project's linter finds nothing",
        Coverage = "coverage": "The tests cover enough lines",
        NoCriticalReview = "no-critical-review": "No review tool reports a critical finding",
        FrontMatterValid = "frontmatter-valid": "The front matter is valid YAML",
        TemplateCompliant = "template-compliant": "It has the template's headings and front matter keys",
        DocsUpdated = "docs-updated": "The documentation changed with the code",
        NoErrorsInLog = "no-errors-in-log": "The logs hold no error",
        SmokeTestPass = "smoke-test-pass": "The smoke test passes",
        HookFires = "hook-fires": "The hook fires when it is set off",
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BuiltinCheck {
    pub builtin: Builtin,
    /// The least share of lines, for `coverage`.
    pub min: Option<f64>,
}
