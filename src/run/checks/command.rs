//! The checks that run in the shell: a script, a `run`, a program, a transcript and a `scan`.

use super::golden::Golden;
use super::inspect;
use crate::expect::{Comparison, Output, TRANSCRIPT, Whole, check_parts, compare_wholes, json};
use crate::model::text::{names_in, variable_at};
use crate::model::{Check, Criterion, Fault, MAX_ASSERTED_BYTES, Mend, Script, Status, Test, TranscriptStep};
use crate::run::Step;
use crate::run::context::AttemptContext;
use crate::run::shell::{DirectCommand, Program, StepOptions, StepResult};
use crate::run::supports::running::RunningSupports;
use crate::sys::{Keep, Process, Stop, Streams};

const STREAMS: [&str; 2] = ["stdout", "stderr"];

pub struct Body<'a> {
    criterion: &'a Criterion,
    scripts: Vec<Script>,
    direct: Option<DirectCommand>,
    /// They are read first, so that the command cannot write its own.
    goldens: Vec<Golden>,
    wants_mends: bool,
}

impl<'a> Body<'a> {
    /// None for a check that needs no shell.
    pub fn of(test: &'a Test, context: &AttemptContext, wants_mends: bool) -> Step<Option<Self>> {
        let criterion = &*test.criterion;
        let scripts = match &criterion.check {
            Check::Program(interpreter, source) => vec![context.script_for(source, Some(interpreter))?],
            _ => criterion.scripts().into_iter().chain(&test.command).cloned().collect(),
        };
        let has_only_fixtures =
            criterion.supports.iter().all(|support| matches!(support.role, crate::model::Role::Fixture(_)));
        let direct = scripts
            .first()
            .filter(|_| scripts.len() == 1 && has_only_fixtures)
            .and_then(|script| DirectCommand::of(script, &context.shell));
        let goldens = STREAMS
            .into_iter()
            .filter_map(|stream| Golden::read(test, stream, context).transpose())
            .collect::<Step<_>>()?;
        Ok((!scripts.is_empty()).then_some(Self {
            criterion,
            scripts,
            direct,
            goldens,
            wants_mends: wants_mends && test.case.is_none(),
        }))
    }

    /// Starts a direct command with no shell, where that makes no difference.
    pub fn start_alone(&self, context: &AttemptContext) -> Option<Process> {
        let direct = self.direct.as_ref()?;
        let input = self
            .criterion
            .keys
            .text("stdin")
            .map(|input| context.write_own("stdin", &context.fill(input)).map(|_| context.own_file("stdin")));
        direct.start(&context.shell, input.transpose().ok()?.as_deref(), self.streams())
    }

    /// Runs the next script or command.
    fn run_next(&self, running: &mut RunningSupports, options: StepOptions) -> StepResult {
        let mut result = running.run_next(options);
        if let Some(direct) = &self.direct {
            result.fault = result.fault.map(|fault| direct.blame(fault));
        }
        result
    }

    pub fn may_set_secret(&self) -> bool {
        let mut words = self.scripts.iter().flat_map(|script| names_in(&script.text));
        words.any(crate::run::Secrets::is_secret_name)
    }

    pub fn streams(&self) -> Streams {
        if matches!(self.criterion.check, Check::Transcript(_)) { Streams::Together } else { Streams::Apart }
    }

    pub fn add_to(&self, program: &mut Program, context: &AttemptContext) -> Step<()> {
        let is_script = self.streams() == Streams::Apart;
        program.options(is_script, self.criterion.keys.flag("pipefail").unwrap_or(true));
        if self.may_set_secret() {
            program.direct(&format!(
                "__specrun_exports={}",
                crate::model::text::quote(&context.own_file("own-exports").to_string_lossy())
            ));
        }
        if let Some(input) = self.criterion.keys.text("stdin") {
            program.direct(&format!("exec <{}", context.write_own("stdin", &context.fill(input))?));
        }
        self.direct.as_ref().map_or_else(|| self.scripts.clone(), |direct| vec![direct.in_shell()]).iter().try_for_each(
            |script| {
                program
                    .push(script, is_script)
                    .map(drop)
                    .map_err(|error| context.shell.unparsable(script, &error).into())
            },
        )
    }

    pub fn run(&self, running: &mut RunningSupports, context: &AttemptContext) -> Step<Vec<Fault>> {
        let (criterion, keys) = (self.criterion, &self.criterion.keys);
        let is_asserted = |stream: &str| {
            keys.0.keys().any(|key| key.starts_with(stream))
                || (stream == "stdout" && keys.has("scan") && !keys.has("from"))
        };
        let options = StepOptions {
            exit: inspect::number(criterion, "exit", context)?.map_or(0, |exit| exit as i32),
            keep: STREAMS.map(|stream| if is_asserted(stream) { Keep::All } else { Keep::Ends }),
            allows_empty: keys.is_set("allow-empty"),
        };
        if let Check::Transcript(steps) = &criterion.check {
            return self.transcript(steps, running, options, context);
        }
        let result = self.run_next(running, options);
        let mut faults = match (result.fault.clone(), &criterion.check) {
            (Some(fault), _) => vec![fault.excerpt("stdout", result.output[0].excerpt())],
            (None, Check::Scan(_)) => inspect::score(criterion, &result.output[0], context)?,
            (None, _) => self.expectations(&result, context)?,
        };
        // What a command complains of often explains what it printed.
        if !faults.iter().any(|fault| fault.message.starts_with("stderr")) {
            let last = faults.pop().map(|last| last.excerpt("stderr", result.output[1].excerpt()));
            faults.extend(last);
        }
        match (faults.first_mut(), &criterion.check) {
            (Some(first), Check::Program(interpreter, _)) => {
                let complaint = result.output[1].excerpt();
                if interpreter.language == "python"
                    && complaint.starts_with("  File ")
                    && !complaint.contains("Traceback")
                {
                    (first.status, first.message) = (Status::Error, "this is not valid python".to_owned());
                }
                first.command = None;
            }
            (Some(first), _) if first.command.is_none() => {
                first.command = Some(self.scripts[0].text.trim_end().to_owned())
            }
            _ => {}
        }
        Ok(faults)
    }

    fn expectations(&self, result: &StepResult, context: &AttemptContext) -> Step<Vec<Fault>> {
        let (criterion, variables) = (self.criterion, &context.variables);
        let outputs =
            result.output.each_ref().map(|capture| Output::new(capture.bytes(), criterion.keys.is_set("exact")));
        let streams = || STREAMS.into_iter().zip(&outputs);
        let (mut faults, mut strings) = (Vec::new(), Vec::new());
        for (stream, output) in streams() {
            let key = format!("{stream}-json");
            if let Some(compared) =
                criterion.keys.get(&key).map(|expected| json::compare(stream, expected, &output.text, variables))
            {
                let line = criterion.line_of(&key);
                faults.extend(compared.faults.into_iter().map(|fault| fault.at(line)));
                strings.extend(compared.strings.into_iter().map(|(path, expected, found)| {
                    (stream, line, path, expected, Output::new(found.as_bytes(), true))
                }));
            }
            criterion
                .keys
                .list(&format!("{stream}-excludes"))
                .into_iter()
                .try_for_each(|text| refuse_unfilled(text, context))
                .map_err(|fault| fault.at(criterion.line_of(&format!("{stream}-excludes"))))?;
        }
        let mut wholes: Vec<Whole<'_>> = streams()
            .filter_map(|(label, output)| Some(Whole { label, expected: criterion.keys.text(label)?, output }))
            .collect();
        let plain = wholes.len();
        wholes.extend(strings.iter().map(|(label, _, _, expected, output)| Whole { label, expected, output }));
        for (index, comparison) in compare_wholes(&wholes, variables, self.wants_mends).into_iter().enumerate() {
            let Comparison::Differs(fault, lines) = comparison else { continue };
            faults.push(match index.checked_sub(plain).map(|index| &strings[index]) {
                Some((stream, line, path, expected, found)) => Fault {
                    hint: fault.hint,
                    ..json::mismatch(stream, path, &context.fill(expected).into(), Some(&found.raw.as_str().into()))
                        .at(*line)
                },
                None => {
                    let key = wholes[index].label;
                    Fault {
                        mend: lines.map(|lines| Mend::Key(key.to_owned(), lines)),
                        ..fault.at(criterion.line_of(key))
                    }
                }
            });
        }
        for (stream, output) in streams() {
            faults.extend(check_parts(criterion, stream, output, variables));
            faults.extend(
                self.goldens
                    .iter()
                    .filter(|golden| golden.stream == stream)
                    .filter_map(|golden| golden.compare(output, self.wants_mends, context)),
            );
        }
        Ok(faults)
    }

    /// A wrong output does not stop a transcript, so that one run shows every difference. A wrong exit code does: the
    /// next command may count on the last.
    fn transcript(
        &self,
        steps: &[TranscriptStep],
        running: &mut RunningSupports,
        options: StepOptions,
        context: &AttemptContext,
    ) -> Step<Vec<Fault>> {
        let (mut outputs, mut stopped, mut total) = (Vec::new(), None, 0);
        for step in steps {
            let exit = context.fill(&step.exit);
            let exit = exit
                .parse::<u8>()
                .map_err(|_| Fault::error(format!("`{exit}` is no exit code")).at(step.command.line))?;
            let StepResult { fault, is_complete, output: [output, _] } =
                self.run_next(running, StepOptions { exit: exit.into(), keep: [Keep::All, Keep::Ends], ..options });
            total += output.bytes().len();
            stopped = fault.or((total > MAX_ASSERTED_BYTES).then(|| context.shell.stopped(Stop::Flooded)));
            if stopped.is_none() || is_complete {
                outputs.push(Output::new(output.bytes(), self.criterion.keys.is_set("exact")));
            } else {
                stopped = stopped.map(|fault| fault.excerpt("output", output.excerpt()));
            }
            if stopped.is_some() {
                break;
            }
        }
        let expected: Vec<String> = steps.iter().map(TranscriptStep::expected).collect();
        let wholes: Vec<Whole<'_>> = expected
            .iter()
            .zip(&outputs)
            .map(|(expected, output)| Whole { label: TRANSCRIPT, expected, output })
            .collect();
        let mut faults = Vec::new();
        for (index, comparison) in compare_wholes(&wholes, &context.variables, self.wants_mends).into_iter().enumerate()
        {
            let (Comparison::Differs(fault, lines), command) = (comparison, &steps[index].command) else {
                continue;
            };
            match &mut stopped {
                Some(stopped) if stopped.line == Some(command.line) => stopped.diff = fault.diff,
                _ => faults.push(Fault {
                    mend: lines.map(|lines| Mend::Step(index, lines)),
                    ..fault.at(command.line).command(&command.text)
                }),
            }
        }
        // What could not be checked outranks what differed before it.
        if let Some(stopped) = stopped {
            faults.insert(if stopped.status == Status::Error { 0 } else { faults.len() }, stopped);
        }
        Ok(faults)
    }
}

/// A `${NAME}` that specrun did not set stays as it is, and to look for that text in vain would prove nothing.
pub fn refuse_unfilled(text: &str, context: &AttemptContext) -> Step<()> {
    let mut names = text.match_indices("${").filter_map(|(at, _)| variable_at(&text[at..]));
    names.find(|name| !context.variables.contains_key(*name)).map_or(Ok(()), |name| {
        let hint = format!("only `env`, `cases`, ports and SPECRUN_* are filled in; check it in the command: `! grep -F \"${name}\" FILE`");
        Err(Fault::error(format!("`${{{name}}}` is no variable that specrun set")).hint(hint).into())
    })
}
