//! Temporary folders, all removed once the test process has gone.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Reads to the end of its input, which comes when the test process exits or is killed, gives the
/// clusters a moment to notice the same thing, and removes the folder. A destructor could not do
/// this: statics have none. The input names other folders, which are removed if they are empty.
const JANITOR: &str = r#"
others=$(cat)
for _ in 1 2 3 4 5 6 7 8 9 10; do
    [ -z "$(find "$1" -name postmaster.pid)" ] && break
    sleep 1
done
rm -rf "$1"
rmdir $others
"#;

struct Root {
    path: PathBuf,
    janitor: Child,
}

static ROOT: LazyLock<Root> = LazyLock::new(|| {
    let path = tempfile::Builder::new()
        .prefix("linewatch-test-")
        .tempdir()
        .unwrap()
        .keep();
    let_others_enter(&path);
    let janitor = Command::new("sh")
        .args(["-c", JANITOR, "janitor"])
        .arg(&path)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0) // Out of reach of Ctrl-C.
        .spawn();
    Root {
        path,
        janitor: janitor.unwrap(),
    }
});

/// A new, empty folder.
pub fn folder() -> PathBuf {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let path = ROOT
        .path
        .join(NEXT.fetch_add(1, Ordering::Relaxed).to_string());
    fs::create_dir(&path).unwrap();
    let_others_enter(&path);
    path
}

/// Writes a file in a folder of its own, and returns its path as a command-line argument.
pub fn file(name: &str, content: impl AsRef<[u8]>) -> String {
    let path = folder().join(name);
    fs::write(&path, content).unwrap();
    path.to_str().unwrap().to_owned()
}

/// Also removes this folder, made by someone else, if it is empty by the end.
pub fn remove_at_exit(path: &str) {
    ROOT.janitor
        .stdin
        .as_ref()
        .unwrap()
        .write_all(format!("{path}\n").as_bytes())
        .unwrap();
}

/// Under root, PostgreSQL runs as another user, who has to reach its data.
fn let_others_enter(path: &Path) {
    fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
}
