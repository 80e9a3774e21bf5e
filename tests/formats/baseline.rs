//! Old findings pass, and new ones fail.

use crate::{Folder, NOTE, filled};

const CHECK: &str = "check --baseline baseline.json";

#[test]
fn it_survives_edits_and_holds_no_note_text() {
    let folder = Folder::holding("a.txt", format!("{NOTE}\nMedications:\n- Zorbatrix 5 mg daily\n"));
    folder.write("b.jsonl", filled("{\"id\":\"Jane\",\"text\":\"NOTE\"}\n"));
    assert_eq!(folder.run("check --write-baseline baseline.json").status, 0);
    let stored = folder.read("baseline.json").to_lowercase();
    assert!(
        stored.contains("simvastatin")
            && ["zorbatrix", "jane", "daily", "\"c1\""].iter().all(|word| !stored.contains(word))
    );

    folder.write("a.txt", "Seen again.\n\nTakes Zocor. Start Biaxin 500 mg.\n");
    folder.write(
        "b.jsonl",
        filled("{\"id\":\"new\",\"text\":\"Is well.\"}\n{\"id\":\"Jane\",\"text\":\"Again. NOTE\"}\n"),
    );
    let ran = folder.run(CHECK);
    assert!(ran.status == 0 && ran.out.contains("The baseline hides 2 findings"), "{}", ran.out);
}

#[test]
fn another_pair_record_file_or_patient_is_new() {
    for (name, text) in [
        ("a.txt", "NOTE Takes warfarin. Start fluconazole."),
        ("a.txt", "Patient: Ann Lee\nNOTE\n\nPatient: Bo Chen\nNOTE\n"),
        ("b.jsonl", "{\"text\":\"Another. NOTE\"}\n{\"text\":\"NOTE\"}\n"),
        ("c.txt", "NOTE"),
    ] {
        let folder = Folder::holding("a.txt", NOTE);
        folder.write("b.jsonl", filled("{\"text\":\"NOTE\"}\n"));
        folder.run("check --write-baseline baseline.json");
        folder.write(name, filled(text));
        assert_eq!(folder.run(CHECK).status, 1, "{text}");
    }
}

#[test]
fn another_unknown_name_is_new_and_none_is_stored() {
    let folder = Folder::holding("a.txt", "Takes Quorbix 5 mg.");
    folder.run("check --write-baseline baseline.json");
    assert!(!folder.read("baseline.json").to_lowercase().contains("quorbix"));
    assert!(!folder.run(CHECK).out.contains("Quorbix"));
    folder.write("a.txt", "Takes Zorbexa 5 mg.");
    assert!(folder.run(CHECK).out.contains("Zorbexa"));
}

#[test]
fn a_graver_finding_is_new_and_another_version_is_refused() {
    let folder = Folder::holding("a.txt", NOTE);
    folder.run("check --write-baseline baseline.json");
    let stored = folder.read("baseline.json");
    folder.write("baseline.json", stored.replace("error", "warning"));
    assert_eq!(folder.run(CHECK).status, 1);
    folder.write("baseline.json", stored.replace("baseline\":1", "baseline\":2"));
    let ran = folder.run(CHECK);
    assert!(ran.status == 2 && ran.err.contains("version 2"));
}
