//! The `shared` blocks, which run once for all the criteria of this process.

use super::running::RunningSupports;
use super::service::{Services, log_variable};
use crate::model::{CriterionOptions, Fault, Role, Support, Test};
use crate::run::context::AttemptContext;
use crate::run::once::{Once, locked};
use crate::run::resources::{Prepared, Resources};
use crate::run::step::Step;
use crate::sys::Environment;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

#[derive(Default)]
pub struct Shared(Once<PathBuf, Step<Arc<Mutex<OfSpec>>>>);

/// What the criteria of one spec share.
struct OfSpec {
    /// In the order in which they ran. They are dropped before the folder that they work in.
    blocks: Vec<Block>,
    ports: BTreeMap<usize, String>,
    home: AttemptContext,
}

struct Block {
    support: Arc<Support>,
    running: RunningSupports,
    context: AttemptContext,
    opened: Step<()>,
}

/// A fault that showed only when a shared block was closed. It counts against each test that used the block.
pub struct LateFault {
    pub support: Arc<Support>,
    pub fault: Fault,
}

impl Shared {
    /// Runs the test's shared blocks that have not run yet, and gives its context their exports.
    pub fn join(
        &self,
        test: &Test,
        prepared: &Prepared,
        resources: &Resources,
        context: &mut AttemptContext,
    ) -> Step<Services> {
        let mut supports: Vec<&Arc<Support>> =
            test.criterion.supports.iter().filter(|support| support.is_shared()).collect();
        if supports.is_empty() {
            return Ok(Vec::new());
        }
        supports.sort_by_key(|support| match support.role {
            Role::Fixture(_) => 0,
            // A teardown wants the exports of every setup, wherever it stands.
            Role::Teardown => 2,
            _ => 1,
        });
        let new_context = || AttemptContext::new(test, &format!("{}::shared", test.spec.path), prepared, resources);
        let begin =
            || Ok(Arc::new(Mutex::new(OfSpec { blocks: Vec::new(), ports: BTreeMap::new(), home: new_context()? })));
        let spec = self.0.in_process(test.spec.location.clone(), begin)?;
        let (spec, defaults) = (&mut *locked(&spec), CriterionOptions::read(&test.spec.settings.defaults));
        let mut variables =
            vec![("SPECRUN_SHARED".to_owned(), spec.home.temporary_folder().to_string_lossy().into_owned())];
        for service in supports.iter().filter(|support| support.role == Role::Service) {
            if !spec.ports.contains_key(&service.line) {
                spec.ports.insert(service.line, spec.home.reserve_port()?);
            }
            variables.push((service.port_variable(), spec.ports[&service.line].clone()));
            variables.extend(log_variable(service, &spec.home));
        }
        let (mut exports, mut services, mut failure) = (Environment::default(), Services::new(), None);
        for (place, &support) in supports.iter().enumerate() {
            if failure.is_some() && support.role != Role::Teardown {
                continue;
            }
            if !spec.blocks.iter().any(|block| Arc::ptr_eq(&block.support, support)) {
                let mut own = new_context()?;
                inherit(&mut own, &variables, &Environment::default());
                defaults.unset.iter().for_each(|name| own.unset(name));
                defaults.env.iter().for_each(|(name, value)| own.set(name, own.fill(value)));
                inherit(&mut own, &[], &exports);
                let is_earlier =
                    |block: &&Block| supports[..place].iter().any(|each| Arc::ptr_eq(each, &block.support));
                spec.blocks.iter().filter(is_earlier).for_each(|block| block.hand_login_to(&mut own));
                // Whichever criterion comes first, the block has the same time.
                own.restart_clock(defaults.timeout());
                own.enter_folder(&spec.home.temporary_folder());
                spec.blocks.push(Block::open(support, own, services.clone()));
            }
            for block in spec.blocks.iter().filter(|block| Arc::ptr_eq(&block.support, support)) {
                services.extend(block.running.own_services().iter().cloned());
                block.add_exports(&mut exports);
                block.hand_login_to(context);
                failure = failure.or(block.opened.clone().err());
            }
        }
        inherit(context, &variables, &exports);
        failure.map_or(Ok(services), Err)
    }

    /// Runs the shared teardowns, and ends the shared services.
    pub fn close(&self) -> Vec<LateFault> {
        let mut late = Vec::new();
        for spec in self.0.take_all().into_iter().flatten() {
            let mut spec = locked(&spec);
            spec.blocks.sort_by_key(|block| (block.support.role == Role::Teardown, block.support.line));
            while let Some(mut block) = spec.blocks.pop() {
                let mut faults = Vec::new();
                block.running.leave_shell_quietly(&block.context);
                block.running.close(&block.context, &mut faults);
                block.context.secrets.add_all(&block.context.shell.environment);
                faults.iter_mut().for_each(|fault| block.context.secrets.mask_fault(fault));
                late.extend(faults.into_iter().map(|fault| LateFault { support: Arc::clone(&block.support), fault }));
            }
        }
        late
    }
}

fn inherit(context: &mut AttemptContext, variables: &[(String, String)], exports: &Environment) {
    variables.iter().for_each(|(name, value)| context.set(name, value));
    for (name, value) in exports.iter() {
        context.exported.push(name.to_string_lossy().into_owned());
        context.export(&name.to_string_lossy(), value);
    }
}

impl Block {
    fn open(support: &Arc<Support>, mut context: AttemptContext, services: Services) -> Self {
        context.restart_clock(support.options.timeout.unwrap_or(context.shell.time_limit));
        let mut running = RunningSupports::new(std::slice::from_ref(support), services);
        let opened =
            context.write_fixture(support, &context.shell.folder).and_then(|()| running.open(&mut context, None));
        Self { support: Arc::clone(support), running, context, opened }
    }

    /// Only once, so that a later link of a chain is not logged in again.
    fn hand_login_to(&self, context: &mut AttemptContext) {
        if self.support.steps.is_some() && !context.shared_logins.contains(&self.support.line) {
            context.shared_logins.push(self.support.line);
            context.cookies.add_all(&self.context.cookies);
            context.browser.add_storage_of(&self.context.browser);
            context.secrets.add_known(&self.context.secrets);
        }
    }

    fn add_exports(&self, exports: &mut Environment) {
        for name in self.context.exported.iter().filter(|name| !matches!(name.as_str(), "PWD" | "OLDPWD")) {
            self.context.shell.environment.get(name).into_iter().for_each(|value| exports.set(name, value));
        }
    }
}
