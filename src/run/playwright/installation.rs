//! Where the project's Playwright is, from npm or from PyPI.

use crate::model::Fault;
use crate::run::shell::ShellContext;
use crate::run::step::Step;
use crate::sys::{Keep, Launch, os_str};
use std::path::{Path, PathBuf};
use std::time::Duration;

const PACKAGES: [&str; 3] = ["@playwright/test", "playwright", "playwright-core"];
const BROWSERS: [&str; 5] = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const ASKING_TIME: Duration = Duration::from_secs(30);
/// It imports nothing of Playwright's, which would take a second.
const ASK_PYTHON: &str = "import importlib.util as u; print(u.find_spec('playwright').origin, end='')";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Installation {
    pub node: PathBuf,
    pub package: PathBuf,
    /// The browser for when Playwright has none of its own.
    pub fallback: Option<PathBuf>,
    /// The command that installs Playwright's own.
    pub installer: &'static str,
}

/// The nearest to the spec's folder, as Node looks for a package; else that of the project's Python.
pub fn find(folder: &Path, root: &Path, shell: &ShellContext) -> Step<Installation> {
    let on_path = |name: &str| shell.environment.find(name, root);
    let fallback = BROWSERS.into_iter().find_map(on_path);
    let mut packages = folder.ancestors().flat_map(|above| PACKAGES.map(|name| above.join("node_modules").join(name)));
    let package = packages.find(|package| package.join("package.json").is_file());
    if let (Some(package), Some(node)) = (package.clone(), on_path("node")) {
        let is_core = package.ends_with("playwright-core");
        let installer =
            if is_core { "npx playwright-core install chromium" } else { "npx playwright install chromium" };
        return Ok(Installation { node, package, fallback, installer });
    }
    let own = folder.ancestors().take_while(|above| above.starts_with(root));
    let own = own.flat_map(|above| [".venv", "venv"].map(|name| above.join(name).join("bin/python")));
    let mut pythons =
        own.filter(|python| python.is_file()).chain(["python3", "python"].into_iter().filter_map(on_path));
    if let Some(driver) = pythons.find_map(|python| wheel_driver(&python, root, shell)) {
        let node = shell.environment.get("PLAYWRIGHT_NODEJS_PATH").map_or_else(|| driver.join("node"), PathBuf::from);
        let installer = "python3 -m playwright install chromium";
        return Ok(Installation { node, package: driver.join("package"), fallback, installer });
    }
    let fault = match package {
        Some(_) => Fault::error("Playwright needs `node`, which was not found")
            .hint("install Node.js, or add its folder to the `path` setting"),
        None => Fault::error("Playwright was not found: run `npm install -D playwright` or `pip install playwright`"),
    };
    Err(Fault { shared: true, ..fault }.into())
}

/// The folder in which the wheel keeps its own Node and the npm package.
fn wheel_driver(python: &Path, root: &Path, shell: &ShellContext) -> Option<PathBuf> {
    let asking = Launch::new(python, &["-c", ASK_PYTHON], root, &shell.environment);
    let answer = asking.finish(Keep::All, ASKING_TIME, &shell.cancel).ok().filter(|done| done.status == Ok(0))?;
    let driver = root.join(os_str(answer.stdout.bytes())).with_file_name("driver");
    driver.join("package/package.json").is_file().then_some(driver)
}
