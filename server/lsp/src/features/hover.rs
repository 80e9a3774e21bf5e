//! What a name was read as and why, and the facts behind a finding, each with its source.

use medrule_verify::{Evidence, Mention};
use tower_lsp_server::ls_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use crate::document::Document;

pub fn hover(document: &Document, position: Position) -> Option<Hover> {
    let offset = document.offset(position);
    let mention = document.contents.mentions().find(|mention| mention.span.contains(&offset));
    let mention = mention.as_ref();
    let findings: Vec<_> = document.findings.iter().filter(|finding| finding.span.contains(&offset)).collect();
    let span = mention.map(|mention| &mention.span).or(findings.first().map(|finding| &finding.span))?;
    let evidence = findings.iter().filter(|finding| !finding.evidence.is_empty()).map(|finding| {
        format!("**{} {}**\n\n{}", finding.code, finding.code.rule().name, list(finding.evidence.iter().cloned()))
    });
    let parts: Vec<_> = mention.map(|mention| about(document, mention)).into_iter().chain(evidence).collect();
    let contents = MarkupContent { kind: MarkupKind::Markdown, value: parts.join("\n\n---\n\n") };
    (!parts.is_empty()).then(|| Hover { contents: HoverContents::Markup(contents), range: Some(document.range(span)) })
}

fn about(document: &Document, mention: &Mention) -> String {
    let graph = &document.settings.graph;
    if mention.agents.is_empty() {
        return "Not in the graph, so it was not checked.".to_owned();
    }
    let names: Vec<_> = mention.agents.iter().map(|agent| escaped(&graph.agent(*agent).name)).collect();
    let because = mention
        .because
        .clone()
        .map_or(String::new(), |cue| format!(", because of \"{}\"", escaped(&document.text[cue])));
    let regimen = if mention.in_regimen { "In the regimen." } else { "Not in the regimen." };
    let mut text = format!("**{}**: {}{because}. {regimen}", names.join(" + "), mention.status());
    for (agent, name) in mention.agents.iter().zip(&names) {
        let profile = graph.profile(*agent);
        let class = profile.classes.iter().find_map(|(_, fact)| *fact);
        text +=
            &format!("\n\n{}", list(class.into_iter().chain(profile.traits()).map(|fact| Evidence::of(fact, graph))));
        if !graph.has_interaction_facts(*agent) {
            text += &format!("\n\nThe graph has no interaction facts about {name}, which does not mean safe.");
        }
    }
    text
}

fn list(evidence: impl Iterator<Item = Evidence>) -> String {
    let item = |Evidence { fact, source, url }| match is_web_page(&url) {
        false => format!("- {} ({})", escaped(&fact), escaped(&source)),
        true => format!("- {} ([{}](<{}>))", escaped(&fact), escaped(&source), url.replace(['<', '>', '\\'], "")),
    };
    evidence.map(item).collect::<Vec<_>>().join("\n")
}

pub fn is_web_page(url: &str) -> bool {
    url.starts_with("https://") || url.starts_with("http://")
}

/// Text that Markdown shows as it is, on one line.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if "\\`*_[]<>&~|#!$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}
