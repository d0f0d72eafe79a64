//! A trial's copy shares installed packages, runs its own code, and leaves the project alone. These need git.

use crate::kit::*;
use crate::prove::{assert_untouched, everything, proofs};
use crate::repo::ANCHOR;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

const BASE: [&str; 2] = ["--base", "main"];

#[test]
fn with_nothing_to_try_nothing_is_copied() {
    let project = Project::with(&(ANCHOR.to_owned() + &sh("test -d .")));
    project.commit("base");
    for arguments in [&["prove"][..], &["prove", "--base", "main", "--changes"]] {
        let mut command = project.command(SPECRUN, arguments);
        finish(command.env("TMPDIR", project.outside("missing")), "").exits(0).says("1 untried");
    }
}

#[test]
fn large_files_are_shared_and_the_original_packages_survive() {
    let project = Project::with(ANCHOR);
    project.write(".gitignore", "node_modules\n").write("web/package.json", "{}").commit("base");
    project.write("web/node_modules/a/large", vec![b'x'; 1 << 20]).write("web/node_modules/a/small", "1");
    let script = "cd web/node_modules\nshop\ntest a/large -ef \"$(cat ../../real)/web/node_modules/a/large\"\n\
                  test ! -e .vite\necho 2 >a/small\ntouch a/new";
    project
        .write("web/node_modules/.vite/old", "")
        .write("real", project.root.to_str().unwrap())
        .write_program("shop", "");
    let before =
        everything(project.write("a.md", [ANCHOR, &sh(script), &sh("shop\nnow=$(ls -d web/node_modules/a)")].concat()));
    project.run(&["prove", "--program", "shop"]).says("2 vacuous");
    assert_untouched(&project, &before);
    let before = everything(
        project.write("a.md", ANCHOR.to_owned() + &sh("rm web/node_modules/a/large\nrm -r web/node_modules/*")),
    );
    assert_eq!(proofs(&project, &BASE), "vacuous");
    assert_untouched(&project, &before);
}

#[test]
fn a_workspaces_links_lead_to_the_copy_even_from_above_the_root() {
    let project = Project::new();
    let spec = |more: &str| ANCHOR.to_owned() + &sh("grep -q 8 ../node_modules/near/tax") + more;
    project.write(".gitignore", "node_modules\n").write("lib/tax", "5").write("app/specrun.yaml", "{}");
    project.write("app/a.md", ANCHOR).commit("base").write("lib/tax", "8").write("node_modules/other/index", "");
    symlink("../lib", project.root.join("node_modules/near")).unwrap();
    symlink(project.root.join("lib"), project.root.join("node_modules/far")).unwrap();
    let more = sh("grep -q 8 ../node_modules/far/tax")
        + &sh("grep -q 5 ../node_modules/near/tax\ntouch ../node_modules/far/new");
    let before = everything(project.write("app/a.md", spec(&more)));
    assert_eq!(proofs(&project, &["app/a.md", "--base", "main"]), "proven proven vacuous");
    assert_untouched(&project, &before);
}

/// Makes an environment, and gives its site-packages.
pub fn python_environment(project: &Project, folder: &Path) -> PathBuf {
    finish(&mut project.command("python3", &["-m", "venv", "--without-pip", folder.to_str().unwrap()]), "").exits(0);
    std::fs::read_dir(folder.join("lib")).unwrap().next().unwrap().unwrap().path().join("site-packages")
}

#[test]
#[ignore = "needs python3"]
fn an_editable_install_leads_to_the_copy() {
    for is_inside in [true, false] {
        let project = Project::with(ANCHOR);
        let (root, folder) =
            (project.root.display(), if is_inside { project.root.join(".venv") } else { project.outside("env") });
        project
            .write(".gitignore", ".venv\n")
            .write("src/shop.py", "TAX = 5\n")
            .write("lib/till.py", "TAX = 5\n")
            .commit("base");
        project.write("src/shop.py", "TAX = 8\n").write("lib/till.py", "TAX = 8\n");
        let packages = python_environment(&project, &folder);
        let finder = format!(
            "import sys, importlib.util as u\nclass Finder:\n  @classmethod\n  def find_spec(cls, name, *_):\n    \
             return u.spec_from_file_location(name, \"{root}/lib/till.py\") if name == 'till' else None\n\
             sys.meta_path.append(Finder)\n"
        );
        std::fs::write(packages.join("_editable_till.py"), finder).unwrap();
        std::fs::write(packages.join("shop.pth"), format!("{root}/src\nimport _editable_till\n")).unwrap();
        // pip writes this in place of a `#!` line where the path has a space.
        let launcher = format!(
            "#!/bin/sh\nexec \"{}/bin/python\" {} \"$@\"\n",
            folder.display(),
            if is_inside { "-I" } else { "" }
        );
        project.write_program(folder.join("bin/launch").to_str().unwrap(), &launcher);
        let launch = if is_inside { ".venv/bin/launch".to_owned() } else { format!("{}/bin/launch", folder.display()) };
        let wants =
            |(module, tax): (&str, u8)| sh(&format!("{launch} -c 'import {module}; assert {module}.TAX == {tax}'"));
        let criteria = [("shop", 8), ("till", 8), ("shop", 5), ("till", 5)].map(wants).concat();
        let before = everything(project.write("a.md", ANCHOR.to_owned() + &criteria));
        assert_eq!(proofs(&project, &BASE), "proven proven vacuous vacuous");
        assert_untouched(&project, &before);
    }
}

#[test]
#[ignore = "needs node"]
fn a_block_with_its_own_interpreter_imports_from_the_working_folder() {
    let project = Project::new();
    project.write("specrun.yaml", "interpreters: { js: node }\n").write("package.json", r#"{"type": "module"}"#);
    project.write("src/tax.js", "export const tax = 8").write("node_modules/dep/index.js", "module.exports = 100");
    let imports = |path: &str, total: u8| {
        format!("import {{ tax }} from '{path}'\nimport dep from 'dep'\nprocess.exit(dep + tax === {total} ? 0 : 1)")
    };
    let blocks = [
        fence("js criterion", &imports("./src/tax.js", 108)),
        fence("js criterion cwd=src", &imports("../src/tax.js", 108)),
        fence("js criterion", "require('assert').equal(require('dep'), 100)"),
        fence("js criterion", &imports("./src/tax.js", 109)),
    ];
    let before = everything(project.write("a.md", blocks.concat()));
    assert_eq!(project.json(&["a.md"]).each("status"), ["passed", "passed", "passed", "failed"]);
    let is_of_user =
        |file: &String| !file.contains(".specrun") && !file.starts_with(&format!("{} ", project.root.display()));
    assert_eq!(everything(&project).into_iter().filter(is_of_user).collect::<Vec<_>>(), before[1..]);
}
