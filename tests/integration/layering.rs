//! Imports run one way through the program's modules.

use std::fs;
use std::path::{Path, PathBuf};

/// A module may import only those in later layers.
type Layers = &'static [&'static [&'static str]];

const PROGRAM: Layers = &[
    &["cli"],
    &["web"],
    &["slack", "teams"],
    &["chat"],
    &["app"],
    &["feeds", "store", "channels"],
    &["net", "private_postgres"],
    &["config"],
];

const CORE: Layers = &[
    &["timelines", "fixtures"],
    &["conversation"],
    &["simulation"],
    &["memory"],
    &["delivery", "status"],
    &["message"],
    &["commute"],
    &["incident", "polling"],
    &["reach", "journey", "live"],
    &["wording"],
    &["transit", "backoff"],
    &["language"],
];

#[test]
fn each_module_of_the_program_imports_only_the_layers_below_it() {
    assert_eq!(violations("src", PROGRAM), [""; 0]);
}

#[test]
fn each_module_of_core_imports_only_the_layers_below_it() {
    assert_eq!(violations("core/src", CORE), [""; 0]);
}

fn violations(folder: &str, layers: Layers) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let layer_of = |module: &str| layers.iter().position(|layer| layer.contains(&module));
    let mut violations = Vec::new();
    for file in rust_files(&root) {
        let name = file.strip_prefix(&root).unwrap();
        let top = name.iter().next().unwrap();
        let module = top.to_str().unwrap().trim_end_matches(".rs");
        if module == "main" || module == "lib" {
            continue;
        }
        let Some(own_layer) = layer_of(module) else {
            violations.push(format!("{} belongs to no layer", name.display()));
            continue;
        };
        for import in crate_imports(&fs::read_to_string(&file).unwrap()) {
            // Only tests can import the fixtures, and every layer has tests.
            let is_allowed =
                import == module || import == "fixtures" || layer_of(&import) > Some(own_layer);
            if !is_allowed {
                violations.push(format!("{} imports crate::{import}", name.display()));
            }
        }
    }
    violations
}

#[test]
fn imports_are_found_in_paths_and_groups_but_not_in_comments() {
    let source = "
        use crate::{net::{a, b},
            store};
        /// See [`crate::cli`].
        fn f() { crate::web::serve() }";
    assert_eq!(crate_imports(source), ["net", "store", "web"]);
}

fn rust_files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .flat_map(|entry| rust_files(&entry.unwrap().path()))
            .collect();
    }
    if path.extension().is_some_and(|extension| extension == "rs") {
        vec![path.to_owned()]
    } else {
        Vec::new()
    }
}

/// The first name of every path that starts at `crate::`.
fn crate_imports(source: &str) -> Vec<String> {
    let code: Vec<&str> = source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect();
    let code = code.join("\n");
    let paths = code
        .split("crate::")
        .skip(1)
        .flat_map(|rest| rest.strip_prefix('{').map_or(vec![rest], group_members));
    paths
        .map(first_name)
        .filter(|name| !name.is_empty())
        .collect()
}

/// Where each member of a `use` group starts, given the text after the group's opening brace.
fn group_members(group: &str) -> Vec<&str> {
    let mut members = vec![group];
    let mut depth = 0;
    for (index, character) in group.char_indices() {
        match character {
            '{' => depth += 1,
            '}' if depth == 0 => break,
            '}' => depth -= 1,
            ',' if depth == 0 => members.push(&group[index + 1..]),
            _ => {}
        }
    }
    members
}

fn first_name(path: &str) -> String {
    path.trim_start()
        .chars()
        .take_while(|character| character.is_alphanumeric() || *character == '_')
        .collect()
}
