//! One page that needs no script and no network.
//!
//! Records are written as they are checked, so the summary comes last in the file; the style sheet puts it first.

use std::ops::Range;

use itertools::Itertools;
use medrule_document::{CheckedRecord, is_web_page, plain_lines};
use medrule_verify::{Evidence, Finding};

use super::Origin;
use super::summary::{Summary, percent};

const PAIRS_CHARTED: usize = 10;

pub fn opening() -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"referrer\" content=\"no-referrer\">\n\
         <title>medrule report</title>\n<style>\n{}</style>\n</head>\n<body>\n<main>\n",
        include_str!("report.css")
    )
}

pub fn closing(summary: &Summary) -> String {
    let tally = &summary.tally;
    let [low, share, high] = tally.share();
    let figures = if tally.records == 0 {
        String::new()
    } else {
        let rules = tally.rules.iter().map(|(code, count)| (format!("{code} {}", code.rule().name), *count));
        let pairs = tally.commonest_pairs().take(PAIRS_CHARTED).map(|(pair, count)| (pair.clone(), *count));
        format!(
            "<div class=\"figures\"><p><b>{}</b> records checked</p><p><b>{}</b> with a violation</p>\
             <p><b>{}</b> 95% interval {} to {}<span class=\"track\">\
             <span class=\"interval\" style=\"left:{low:.2}%;width:{:.2}%\"></span>\
             <span class=\"point\" style=\"left:{share:.2}%\"></span></span></p></div>\n<div class=\"charts\">{}{}</div>\n",
            tally.records,
            tally.violating,
            percent(share),
            percent(low),
            percent(high),
            high - low,
            chart("Findings by rule", rules.collect()),
            chart("Commonest pairs, in records with a violation", pairs.collect()),
        )
    };
    let alert = "<p class=\"alert\">Some input could not be read, and is not in this report.</p>";
    format!(
        "</main>\n<header>\n<h1>medrule report</h1>\n{}{figures}<p class=\"closing\">{}</p>\n</header>\n</body>\n</html>\n",
        if summary.coverage.is_partial { alert } else { "" },
        escaped(summary.result_lines().trim_end()),
    )
}

fn chart(title: &str, bars: Vec<(String, usize)>) -> String {
    let Some(most) = bars.iter().map(|(_, count)| *count).max() else { return String::new() };
    let row = |(label, count): &(String, usize)| {
        let bar = format!("<span class=\"bar\" style=\"width:{:.1}%\"></span>", 100.0 * *count as f64 / most as f64);
        format!("<tr><th scope=\"row\">{}</th><td>{count}</td><td>{bar}</td></tr>", escaped(label))
    };
    format!("<table><caption>{title}</caption>{}</table>", bars.iter().map(row).join(""))
}

pub fn record(file: &Origin, checked: &CheckedRecord) -> String {
    let gravest = checked.findings.iter().map(|finding| finding.severity).max();
    let name = file.record.as_ref().map_or(String::new(), |id| format!("{} <small>in</small> ", escaped(id)));
    format!(
        "<article class=\"{}\">\n<h2>{name}{}</h2>\n<div class=\"text\">{}</div>\n<ul>{}</ul>\n</article>\n",
        gravest.map_or(String::new(), |severity| severity.to_string()),
        escaped(file.path),
        highlighted(checked),
        checked.findings.iter().map(|found| finding(file, found)).join("\n"),
    )
}

fn finding(file: &Origin, finding: &Finding) -> String {
    let at = file.lines.position(finding.span.start);
    let evidence = if finding.evidence.is_empty() {
        String::new()
    } else {
        format!("<ul>{}</ul>", finding.evidence().map(evidence).join(""))
    };
    format!(
        "<li><span class=\"badge {0}\">{0} {1}</span> {2} <small>line {3}, column {4}</small>{evidence}</li>",
        finding.severity,
        finding.code,
        escaped(&finding.message),
        at.line,
        at.column,
    )
}

fn evidence(evidence: &Evidence) -> String {
    let (fact, source) = (escaped(&evidence.fact), escaped(&evidence.source));
    if is_web_page(&evidence.url) {
        format!("<li>{fact} <a href=\"{}\">{source}</a></li>", escaped(&evidence.url))
    } else {
        format!("<li>{fact} <cite>{source}</cite></li>")
    }
}

/// The record's text with its labels, its mentions and the places of its findings marked.
fn highlighted(checked: &CheckedRecord) -> String {
    let record = &checked.record;
    let mut marks: Vec<(Range<usize>, String)> = Vec::new();
    marks.extend(record.turns.iter().map(|turn| (turn.label.clone(), "speaker".to_owned())));
    for mention in checked.analysis.mentions() {
        marks.push((mention.span.clone(), if mention.in_regimen { "drug taken" } else { "drug" }.to_owned()));
    }
    for finding in &checked.findings {
        for span in finding.related.iter().map(|other| &other.span).chain([&finding.span]) {
            let ends = record.offset_in_text(span.start).zip(record.offset_in_text(span.end));
            marks.extend(ends.map(|(start, end)| (start..end, finding.severity.to_string())));
        }
    }
    // Marks overlap, so the text is cut wherever one starts or ends.
    let cuts = marks.iter().flat_map(|(span, _)| [span.start, span.end]).chain([0, record.text.len()]);
    let cuts = cuts.sorted().dedup().collect_vec();
    let mut coming = marks.iter().sorted_by_key(|(span, _)| span.start).peekable();
    let mut open = Vec::new();
    let stretch = |(start, end): (usize, usize)| {
        open.extend(coming.peeking_take_while(|(span, _)| span.start <= start));
        open.retain(|(span, _)| span.contains(&start));
        let classes = open.iter().map(|(_, class)| class).unique().join(" ");
        let text = escaped(&record.text[start..end]);
        if classes.is_empty() { text } else { format!("<mark class=\"{classes}\">{text}</mark>") }
    };
    cuts.into_iter().tuple_windows().map(stretch).collect()
}

fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in plain_lines(text).chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            _ => escaped.push(c),
        }
    }
    escaped
}
