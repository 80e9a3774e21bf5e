//! Real Neovim with the plugin. `.ci/steps/editors.sh` runs the rest of `tests/editors/nvim`.

use std::path::Path;
use std::process::Command;

#[test]
fn neovim_shows_a_diagnostic_and_applies_its_quick_fix() {
    let home = tempfile::tempdir().unwrap();
    let run = Command::new("nvim")
        .args(["--clean", "--headless", "-n", "-l"])
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/editors/nvim/quick_fix.lua"))
        .env("MEDRULE", env!("CARGO_BIN_EXE_medrule"))
        .envs(["XDG_CACHE_HOME", "XDG_STATE_HOME", "MEDRULE_CACHE_DIR"].map(|name| (name, home.path())))
        .output()
        .expect("this test needs Neovim 0.11 or later on the PATH");
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}
