//! A package's manifest configures its tests and also says what its code needs. Only the first part is put back.

use serde_json::Value;
use toml_edit::{DocumentMut, Item, TableLike};

/// These say nothing of which tests run.
const ONLY_DEPENDENCIES: [&str; 12] = [
    "Cargo.lock",
    "bun.lock",
    "go.mod",
    "go.sum",
    "go.work",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "pdm.lock",
    "pnpm-lock.yaml",
    "poetry.lock",
    "uv.lock",
    "yarn.lock",
];

const NODE: [&str; 18] = [
    "name",
    "version",
    "description",
    "type",
    "main",
    "module",
    "bin",
    "exports",
    "imports",
    "engines",
    "packageManager",
    "dependencies",
    "devDependencies",
    "optionalDependencies",
    "peerDependencies",
    "overrides",
    "resolutions",
    "pnpm",
];

const PYTHON: [&str; 7] =
    ["project", "build-system", "dependency-groups", "tool.pdm", "tool.poetry", "tool.setuptools", "tool.uv"];

const CARGO: [&str; 10] = [
    "package.edition",
    "package.rust-version",
    "package.version",
    "dependencies",
    "build-dependencies",
    "features",
    "patch",
    "target",
    "workspace.dependencies",
    "workspace.package",
];

/// What to put in the place of the file at `path`, so that the tests run as they did and today's code still builds.
pub fn restored(path: &str, then: Vec<u8>, now: &[u8]) -> Vec<u8> {
    let merge: fn(&str, &str) -> Option<String> = match path.rsplit('/').next().unwrap_or(path) {
        name if ONLY_DEPENDENCIES.contains(&name) => return now.to_vec(),
        "package.json" => node,
        "pyproject.toml" => |then, now| toml(then, now, &PYTHON, &[]),
        "Cargo.toml" => |then, now| toml(then, now, &CARGO, &["dev-dependencies"]),
        "pom.xml" => maven,
        _ => return then,
    };
    let text = |bytes| crate::model::encoding::decode(bytes).text;
    merge(&text(&then), &text(now)).map_or(then, String::into_bytes)
}

/// What to leave of a manifest that is new. A new package of the product needs its own.
pub fn of_new_package(path: &str, now: &[u8]) -> Option<Vec<u8>> {
    match path.rsplit('/').next().unwrap_or(path) {
        "package.json" => Some(restored(path, b"{}".to_vec(), now)),
        "pyproject.toml" => Some(restored(path, Vec::new(), now)),
        name => (matches!(name, "Cargo.toml" | "pom.xml") || ONLY_DEPENDENCIES.contains(&name)).then(|| now.to_vec()),
    }
}

fn node(then: &str, now: &str) -> Option<String> {
    let read = |text| serde_json::from_str::<serde_json::Map<String, Value>>(text).ok();
    let (mut merged, today) = (read(then)?, read(now)?);
    merged.retain(|key, _| !NODE.contains(&key.as_str()));
    merged.extend(NODE.iter().filter_map(|key| Some(((*key).to_owned(), today.get(*key)?.clone()))));
    Some(if merged == today { now.to_owned() } else { format!("{:#}\n", Value::Object(merged)) })
}

/// The tables in `replaced` are today's. Those in `joined` have the entries of both, and today's where they differ.
fn toml(then: &str, now: &str, replaced: &[&str], joined: &[&str]) -> Option<String> {
    let (mut merged, today) = (then.parse::<DocumentMut>().ok()?, now.parse::<DocumentMut>().ok()?);
    let joined = joined.iter().flat_map(|table| {
        let entries = today.get(table).and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
        entries.map(|(key, _)| vec![*table, key])
    });
    for path in replaced.iter().map(|path| path.split('.').collect()).chain(joined) {
        let value = path.iter().try_fold(today.as_item(), |item, key| item.get(key));
        set(merged.as_table_mut(), &path, value)?;
    }
    Some(if content(merged.as_item()) == content(today.as_item()) { now.to_owned() } else { merged.to_string() })
}

fn set(table: &mut dyn TableLike, path: &[&str], value: Option<&Item>) -> Option<()> {
    match (path, value) {
        ([key], Some(value)) => drop(table.insert(key, value.clone())),
        ([key], None) => drop(table.remove(key)),
        ([key, ..], None) if !table.contains_key(key) => {}
        ([key, rest @ ..], _) => set(table.entry(key).or_insert(toml_edit::table()).as_table_like_mut()?, rest, value)?,
        ([], _) => {}
    }
    Some(())
}

/// What an item says, whatever its layout and the order of its keys.
fn content(item: &Item) -> Value {
    let of_table = |table: &dyn TableLike| table.iter().map(|(key, item)| (key, content(item))).collect();
    match (item.as_table_like(), item.as_array_of_tables(), item.as_value()) {
        (Some(table), ..) => of_table(table),
        (_, Some(tables), _) => tables.iter().map(|table| of_table(table)).collect(),
        (.., Some(value)) => value.clone().decorated("", "").to_string().into(),
        _ => Value::Null,
    }
}

/// Today's dependencies, in the earlier project. Where a build has changed more than that, it needs a person.
fn maven(then: &str, now: &str) -> Option<String> {
    let mut merged = then.to_owned();
    let place = |text: &str, name: &str| {
        let document = roxmltree::Document::parse(text).ok()?;
        document.root_element().children().find(|child| child.has_tag_name(name)).map(|child| child.range())
    };
    for name in ["parent", "version", "dependencyManagement", "dependencies"] {
        let Some(today) = place(now, name) else { continue };
        let end = merged.rfind("</")?;
        merged.replace_range(place(&merged, name).unwrap_or(end..end), &now[today]);
    }
    Some(merged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(path: &str, [then, now]: [&str; 2], has: &[&str], lacks: &[&str]) {
        let merged = String::from_utf8(restored(path, then.into(), now.as_bytes())).unwrap();
        assert!(has.iter().all(|word| merged.contains(word)), "{merged}");
        assert!(!lacks.iter().any(|word| merged.contains(word)), "{merged}");
    }

    #[test]
    fn the_tests_settings_are_the_earlier_ones_and_the_dependencies_are_todays() {
        let node = [
            r#"{"scripts": {"test": "jest"}, "dependencies": {"old": "1"}}"#,
            r#"{"scripts": {"test": "jest -t easy"}, "jest": {"roots": []}, "dependencies": {"new": "1"}}"#,
        ];
        check("web/package.json", node, &["\"jest\"", "new"], &["easy", "roots", "old"]);
        let python = [
            "[tool.pytest.ini_options]\npythonpath = ['.']\n",
            "[project]\ndependencies = ['new']\n[tool.uv]\npackage = true\n[tool.pytest.ini_options]\naddopts = '-k easy'\n",
        ];
        check("pyproject.toml", python, &["pythonpath", "'new'", "package = true"], &["easy"]);
        let cargo = [
            "[package]\nname = 'a'\n[dev-dependencies]\nold = '1'\n",
            "[package]\nname = 'a'\nautotests = false\n[dependencies]\nnew = '1'\n[dev-dependencies]\nnewer = '1'\n",
        ];
        check("Cargo.toml", cargo, &["old =", "new =", "newer ="], &["autotests"]);
        let maven = [
            "<project><build/></project>",
            "<project><properties><skipTests/></properties><dependencies>new</dependencies></project>",
        ];
        check("pom.xml", maven, &["<build/><dependencies>new</dependencies></project>"], &["skipTests"]);
    }

    #[test]
    fn a_new_dependency_alone_leaves_nothing_to_put_back() {
        for (path, then, now) in [
            ("package.json", r#"{"scripts": {}}"#, r#"{"dependencies": {"new": "1"}, "scripts": {}}"#),
            ("pyproject.toml", "[tool.pytest]\na = 1\n", "[project]\nname = 'x'\n\n[tool.pytest]\na = 1 # one\n"),
            ("go.mod", "module a\n", "module a\nrequire b v1\n"),
        ] {
            assert_eq!(restored(path, then.into(), now.as_bytes()), now.as_bytes(), "{path}");
        }
    }

    #[test]
    fn what_cannot_be_read_is_put_back_whole() {
        check("package.json", ["{\"a\": 1}", "{"], &["\"a\""], &[]);
        check("pytest.ini", ["then", "now"], &["then"], &["now"]);
    }
}
