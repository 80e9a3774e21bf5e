//! Decides which records a value holds: conversations, notes, or lists of them.

use crate::chat::Exchange;
use crate::fields::{Field, Meaning, key_of};
use crate::limits::{LONGEST_ID, MOST_BYTES};
use crate::record::Record;
use crate::value::{Quoting, Value};

/// Which text of a record is read.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// Columns, or paths of members joined by dots. With none, the names in the file decide.
    pub fields: Vec<String>,
    /// Leave text under unknown names alone, since the file may be anything.
    pub known_only: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("it holds FHIR resources, which are not read: as loose text, their stopped orders would be paired")]
    Fhir,
    #[error("with its prompt repeated for each answer, the record is over the limit of {} MiB", MOST_BYTES >> 20)]
    ManyAnswers,
}

/// `room` is how many more bytes of prompts may be repeated.
pub fn records(value: &Value, choice: &Choice, room: &mut usize) -> Result<Vec<Record>, Refusal> {
    let mut exchange = Exchange::of(value);
    if !exchange.has_roles && holds_fhir(value) {
        return Err(Refusal::Fhir);
    }
    let is_chat = exchange.has_roles && choice.fields.is_empty() || value.get("resps").is_some();
    let mut found = if !choice.fields.is_empty() {
        chosen(value, &choice.fields, exchange, room)?
    } else if exchange.has_roles || value.get("resps").is_some() || is_batch_line(value, &exchange) {
        exchange.records(room)?
    } else {
        let is_prompted = value.members().iter().any(|(field, _)| field.is(Meaning::Prompt) && is_question(field));
        if exchange.answers.is_empty() && is_prompted && !exchange.context.is_empty() {
            let unnamed = value.members().iter().filter(|(field, inner)| {
                field.is(Meaning::Note) || !choice.known_only && is_unclaimed(field) && is_prose(inner)
            });
            unnamed.for_each(|(_, answer)| exchange.add_answer(answer));
            exchange.records(room)?
        } else {
            let mut found = notes(value, choice.known_only || !exchange.answers.is_empty());
            found.extend(if exchange.answers.is_empty() { Vec::new() } else { exchange.records(room)? });
            found
        }
    };
    // A wrapper may have a title, a prompt's template or a note of its own beside its list of records.
    let is_complete = is_chat || found.iter().any(Record::has_answer);
    if !is_complete && value.get("customid").is_none_or(|_| value.get("error").is_none()) {
        let has_note = value.all(Meaning::Note).any(is_prose);
        let inner = Choice { known_only: choice.known_only || has_note, fields: choice.fields.clone() };
        let lists = value.members().iter().filter(|(field, list)| {
            let holds_spans = |item: &Value| item.get("start").is_some() && item.get("end").is_some();
            let is_read = field.is(Meaning::Section) || field.is(Meaning::Prompt) && is_question(field);
            list.text().is_none() && !is_read && !list.items().iter().any(holds_spans)
        });
        for (field, list) in lists {
            let inner = Choice { known_only: inner.known_only && !(field.is(Meaning::Note)), ..inner.clone() };
            found.extend(records(list, &inner, room)?);
        }
        for item in value.items() {
            found.extend(records(item, &inner, room)?);
        }
    }
    let id = id(value);
    found.iter_mut().filter(|record| record.id.is_none()).for_each(|record| record.id.clone_from(&id));
    Ok(found)
}

/// A request of a batch is a conversation even where it failed and holds only an error.
fn is_batch_line(value: &Value, exchange: &Exchange) -> bool {
    value.get("customid").is_some() && (value.get("error").is_some() || !exchange.answers.is_empty())
}

/// With no answer beside it, an `input` or a `context` is as likely a note, and a `user` its author.
fn is_question(field: &Field) -> bool {
    !matches!(&*field.key, "input" | "inputs" | "inputtext" | "context" | "user" | "system" | "instructions")
}

fn is_unclaimed(field: &Field) -> bool {
    !(field.is(Meaning::Id) || field.is(Meaning::Role) || field.is(Meaning::Prompt) && is_question(field))
}

fn is_prose(value: &Value) -> bool {
    value.text().is_some_and(|text| text.raw.trim().contains(|c: char| c.is_whitespace() || c == '\\'))
}

fn holds_fhir(value: &Value) -> bool {
    let names_type = |(field, kind): &(Field, Value)| {
        field.name == "resourceType"
            && kind.text().is_some_and(|kind| kind.quoting == Quoting::Json && kind.raw.starts_with(char::is_uppercase))
    };
    value.members().iter().any(names_type) || value.children().any(holds_fhir)
}

fn id(value: &Value) -> Option<String> {
    let ids = value.members().iter().filter(|(field, _)| field.is(Meaning::Id));
    let written = ids.filter_map(|(field, id)| match id {
        Value::Scalar(number) if *number != "null" => Some((field.rank, (*number).to_owned())),
        _ => id.text().map(|text| (field.rank, text.decoded().trim().to_owned())),
    });
    written.min().map(|(_, id)| id.chars().take(LONGEST_ID).collect())
}

fn chosen<'a>(
    value: &Value<'a>,
    paths: &[String],
    mut exchange: Exchange<'a>,
    room: &mut usize,
) -> Result<Vec<Record>, Refusal> {
    let found: Vec<_> = paths.iter().flat_map(|path| follow(value, path)).collect();
    let is_note = |field: &Field| matches!(field.meaning, Some(Meaning::Note | Meaning::Section | Meaning::Prompt));
    let mut records = Vec::new();
    let mut note = Record::default();
    exchange.answers.clear();
    for (field, inner) in found {
        let own = Exchange::of(inner);
        if own.has_roles && !field.is(Meaning::Answer) {
            records.extend(own.records(room)?);
        } else if field.is(Meaning::Answer) || !is_note(field) && !exchange.context.is_empty() && !exchange.has_roles {
            exchange.add_answer(inner);
        } else if matches!(inner, Value::List(_)) && !field.is(Meaning::Section) {
            records.extend(inner.items().iter().map(|item| note_of([(field, item)])));
        } else {
            add_to_note(&mut note, field, inner);
        }
    }
    records.push(note);
    records.extend(if exchange.answers.is_empty() { Vec::new() } else { exchange.records(room)? });
    records.retain(|record| !record.is_empty());
    Ok(records)
}

/// The value at a path such as `result.items.0.text`, with the last name on the way.
fn follow<'v, 'a>(value: &'v Value<'a>, path: &str) -> Option<(&'v Field, &'v Value<'a>)> {
    let member = |value: &'v Value<'a>, name: &str| {
        let key = key_of(name);
        value.members().iter().find(|(field, _)| field.key == key).map(|(field, inner)| (field, inner))
    };
    member(value, path).or_else(|| {
        let mut steps = path.split('.');
        let first = member(value, steps.next()?)?;
        steps.try_fold(first, |(field, value), step| {
            member(value, step).or_else(|| Some((field, value.items().get(step.parse::<usize>().ok()?)?)))
        })
    })
}

/// The note in the members of known names, or failing those in any member.
fn notes(value: &Value, known_only: bool) -> Vec<Record> {
    let members = || value.members().iter().map(|(field, inner)| (field, inner));
    let is_text = |(field, inner): &(&Field, &Value)| {
        inner.text().is_some() && (field.is(Meaning::Note) || field.is(Meaning::Dialogue))
    };
    let is_section = |(field, _): &(&Field, &Value)| field.is(Meaning::Section);
    let mut found = Vec::new();
    if known_only || members().any(|member| is_text(&member) && is_prose(member.1)) {
        // Alone, a section's name is too common to go by: a settings file has a `plan` or a `history`.
        let is_note = members().any(|member| is_text(&member)) || members().filter(is_section).count() > 1;
        found.push(note_of(members().filter(|member| is_note && (is_text(member) || is_section(member)))));
    } else if let Some(text) = value.text() {
        found.push(Record::default());
        found[0].push(text);
    } else {
        let is_cell = |inner: &Value| inner.text().is_some_and(|text| text.quoting != Quoting::Json);
        let has_words = |inner: &Value| inner.text().is_some_and(|text| text.raw.contains(char::is_alphabetic));
        let loose = members().filter(|member| is_section(member) || is_unclaimed(member.0) && has_words(member.1));
        // Sentences under names like `note1` and `p-002` are a collection, and not parts of one note.
        let (apart, joined): (Vec<_>, Vec<_>) = loose.partition(|(field, inner)| {
            let is_long = inner.text().is_some_and(|text| text.raw.split(' ').nth(2).is_some());
            field.key.contains(char::is_numeric) && is_long && !is_cell(inner)
        });
        let id = id(value);
        found.extend(apart.into_iter().map(|member| {
            let mut note = note_of([member]);
            note.id = id.clone().or_else(|| Some(member.0.name.clone()));
            note
        }));
        if joined.iter().any(|member| is_prose(member.1) || is_cell(member.1) || is_section(member) || is_text(member))
        {
            found.push(note_of(joined));
        }
    }
    found.retain(|record| !record.is_empty());
    found
}

fn note_of<'v, 'a: 'v>(members: impl IntoIterator<Item = (&'v Field, &'v Value<'a>)>) -> Record {
    let mut note = Record::default();
    members.into_iter().for_each(|(field, value)| add_to_note(&mut note, field, value));
    note
}

fn add_to_note(note: &mut Record, field: &Field, value: &Value) {
    let entries = if let Value::List(items) = value { items.as_slice() } else { std::slice::from_ref(value) };
    let lines: Vec<_> = entries.iter().map(Value::texts).filter(|texts| !texts.is_empty()).collect();
    if lines.is_empty() {
        return;
    }
    note.new_paragraph();
    if field.is(Meaning::Section) {
        note.text += &format!("{}:\n", heading(&field.name));
    }
    for (index, texts) in lines.into_iter().enumerate() {
        note.text.push_str(if index > 0 { "\n" } else { "" });
        note.text.push_str(if matches!(value, Value::List(_)) { "- " } else { "" });
        for (index, text) in texts.into_iter().enumerate() {
            note.text.push_str(if index > 0 { " " } else { "" });
            note.push(text);
        }
    }
}

/// `home_meds` and `homeMeds` as words.
fn heading(name: &str) -> String {
    let mut heading = String::new();
    for c in name.trim().chars() {
        if c.is_uppercase() && heading.ends_with(char::is_lowercase) {
            heading.push(' ');
        }
        heading.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    heading
}
