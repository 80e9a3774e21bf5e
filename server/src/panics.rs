//! A panic's own message may quote a note, as that of a bad slice does, and standard error is often kept as a log.

use std::panic;

use crate::output;

/// From now on a panic says only where in medrule's source it happened.
pub fn hide_messages() {
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map_or(String::new(), |place| format!(" at {place}"));
        output::complain(format_args!("medrule failed{place}, which is a bug; please report it"));
    }));
}

#[cfg(test)]
mod tests {
    use std::env;
    use std::process::Command;

    /// The hook is the whole process's, so the test starts itself again to panic.
    #[test]
    fn a_panic_quotes_no_text() {
        if let Ok(note) = env::var("NOTE_TO_CUT") {
            super::hide_messages();
            println!("{}", &note[..4]);
        }
        let mut again = Command::new(env::current_exe().unwrap());
        let ran =
            again.args(["a_panic_quotes_no_text", "--nocapture"]).env("NOTE_TO_CUT", "Renée Roe").output().unwrap();
        let errors = String::from_utf8_lossy(&ran.stderr);
        assert!(errors.contains("panics.rs") && !errors.contains("Roe"), "{errors}");
    }
}
