"""Each documented way to install, from outside the checkout. The git URL gives the last commit."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
WARNING = "Takes warfarin 5 mg daily.\nStart fluconazole 200 mg daily.\n"
CONTRAINDICATION = "Takes simvastatin 40 mg nightly.\nStart clarithromycin 500 mg twice daily.\n"


def run(folder: Path, *command: str | Path, status: int = 0) -> str:
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == status, done.stdout
    return done.stdout


def assert_checks_a_note(program: Path, folder: Path) -> None:
    (folder / "a.note").write_text(CONTRAINDICATION)
    assert "raises simvastatin levels" in run(folder, program, "check", "a.note", status=1)


def test_the_wheel_checks_a_note_and_its_extra_brings_the_runtime(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    run(REPOSITORY, "maturin", "build", "--release", "--out", tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    run(tmp_path, sys.executable, "-m", "venv", "env")
    programs = tmp_path / "env/bin"
    run(tmp_path, programs / "pip", "install", f"{wheel}[cpu]")
    assert_checks_a_note(programs / "medrule", tmp_path)

    # With the model but no runtime in the cache, and pip shut out, only the extra can supply one.
    cache = tmp_path / "cache"
    cache.mkdir()
    (cache / "models").symlink_to(Path(os.environ["MEDRULE_CACHE_DIR"]) / "models")
    monkeypatch.setenv("MEDRULE_CACHE_DIR", str(cache))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    run(tmp_path, "medrule", "model", "pull", "135M", "--device", "cpu")
    (tmp_path / "b.note").write_text("Medications:\n- lisinopril 10 mg daily\n\nPlan:\n- Continue")
    assert '"text"' in run(tmp_path, "medrule", "complete", "b.note", "--model", "135M", "--format", "json")


@pytest.mark.parametrize(
    "source", [["--path", str(REPOSITORY)], ["--git", REPOSITORY.as_uri(), "medrule"]], ids=["path", "git"]
)
def test_cargo_installs_it(source: list[str], tmp_path: Path) -> None:
    run(tmp_path, "cargo", "install", "--locked", "--root", tmp_path, *source)
    assert_checks_a_note(tmp_path / "bin/medrule", tmp_path)


def test_the_hooks_guard_a_real_commit(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "hooks"))
    notes = tmp_path / "notes"
    run(tmp_path, "git", "init", notes)
    revision = run(REPOSITORY, "git", "rev-parse", "HEAD").strip()

    def use(hook: str) -> None:
        config = f"repos:\n- repo: {REPOSITORY.as_uri()}\n  rev: '{revision}'\n  hooks:\n  - id: {hook}\n"
        (notes / ".pre-commit-config.yaml").write_text(config)

    def commit(status: int) -> str:
        run(notes, "git", "add", "--all")
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        return run(notes, "git", *identity, "commit", "--message", "Add a note", status=status)

    use("medrule")
    run(notes, "pre-commit", "install")
    (notes / "warning.note").write_text(WARNING)
    assert "raises warfarin levels" in commit(status=1)
    assert (notes / "warning.note").read_text() == WARNING

    use("medrule-fix")
    assert "files were modified by this hook" in commit(status=1)
    commit(status=0)
    assert "Interaction warning:" in run(notes, "git", "show", "HEAD:warning.note")

    (notes / "error.note").write_text(CONTRAINDICATION)
    commit(status=1)
    again = commit(status=1)
    assert "raises simvastatin levels" in again
    assert "files were modified" not in again

    (notes / "medrule.toml").write_text('exclude = ["error.note"]\n')
    commit(status=0)
