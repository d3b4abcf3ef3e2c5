//! The page that shows a run's figures and findings.

use itertools::Itertools;

use super::report::Report;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Latentia: figures and claims</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
section { border-top: 1px solid #ccc; margin-top: 2rem }
img { display: block; max-width: 100%; margin: 1rem 0 }
th { padding-right: 1rem; text-align: left; vertical-align: top }
td { white-space: pre-line }
.ok { color: #0072b2 }
.FAIL { color: #d55e00 }
.note { color: #666 }
</style>
<h1>Latentia: figures and claims</h1>"#;

pub(super) fn html(reports: &[Report], seed: u64) -> String {
    let passed = reports.iter().filter(|report| report.passed()).count();
    let total = reports.len();
    let links = reports.iter().map(link).join(" · ");
    let sections = reports.iter().map(section).join("\n");
    format!(
        "{HEAD}\n<p>{passed} of {total} experiments pass, with seed {seed}.</p>\n<nav>{links}</nav>\n{sections}\n"
    )
}

fn link(report: &Report) -> String {
    let name = escape(report.experiment.name);
    let class = if report.passed() { "ok" } else { "FAIL" };
    format!(r##"<a class="{class}" href="#{name}">{name}</a>"##)
}

fn section(report: &Report) -> String {
    let [name, summary] = [report.experiment.name, report.experiment.summary].map(escape);
    let mut lines = vec![format!(r#"<section id="{name}"><h2>{name}</h2><p>{summary}</p>"#)];
    for dataset in report.experiment.data {
        lines.push(format!("<p>Data: {}.</p>", escape(dataset.credit)));
    }
    for (file, title) in &report.figures {
        lines.push(format!(r#"<img src="{}" alt="{}">"#, escape(file), escape(title)));
    }
    lines.push("<table>".into());
    for finding in &report.findings {
        let (label, text) = (finding.verdict.label(), escape(&finding.text));
        lines.push(format!(r#"<tr><th class="{label}">{label}</th><td>{text}</td></tr>"#));
    }
    lines.push("</table></section>".into());
    lines.join("\n")
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}
