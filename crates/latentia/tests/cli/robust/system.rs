//! A full disk, a closed pipe, a killed process or a bad destination loses nothing.

use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::process::Stdio;

use super::{JOBS, OTHERS, assert_refused, desk};
use crate::Desk;
use crate::samples::csv;

const OUTPUTS: [&str; 3] = ["o.csv", "o.model", "o.svg"];

/// Calls `check` with each command's line, once its input is in place.
fn for_each_line(desk: &Desk, check: impl Fn(&str)) {
    for job in JOBS {
        desk.write("t", csv(&(job.table)()));
        check(job.line);
    }
    OTHERS.iter().for_each(|line| check(line));
}

fn closed_pipe() -> Stdio {
    io::pipe().unwrap().1.into()
}

#[test]
fn a_full_disk_keeps_earlier_files_and_leaves_no_others() {
    let desk = desk();
    for_each_line(&desk, |line| {
        if line.contains(" o.") {
            OUTPUTS.iter().for_each(|name| desk.write(name, "earlier"));
            let before = desk.names();
            assert_refused(
                &desk.capped("ulimit -f 0", line).output().unwrap(),
                1,
                "too large",
                line,
            );
            assert!(OUTPUTS.iter().all(|name| desk.read(name) == "earlier"), "{line}");
            assert_eq!(desk.names(), before, "{line}");
        }
        let output = desk.capped("exec >/dev/full", line).output().unwrap();
        assert_refused(&output, 1, "standard output", line);
    });
}

#[test]
fn a_closed_pipe_is_no_failure_unless_it_costs_a_file() {
    let desk = desk();
    let status = |line: &str| {
        desk.capped("", line).stdout(closed_pipe()).stderr(closed_pipe()).status().unwrap().code()
    };
    for_each_line(&desk, |line| assert_eq!(status(line), Some(0), "{line}"));
    assert_eq!(status("select absent.csv -k 1"), Some(1));
    assert_eq!(status("nystrom points.csv -k 2 -o -"), Some(0));
    assert_eq!(status("nystrom points.csv -k 2 -o - --save-model lost.model"), Some(1));
}

#[test]
fn a_bad_destination_is_refused_before_anything_is_written() {
    let desk = desk();
    for extension in ["csv", "model", "svg"] {
        symlink("t", desk.path(&format!("link.{extension}"))).unwrap();
    }
    for_each_line(&desk, |line| {
        let before = desk.names();
        let Some((start, end)) = line.rsplit_once(" o.") else { return };
        // Not even root can write in /proc.
        let mut places = vec![("absent/o.", "does not exist"), ("/proc/o.", "/proc/o.")];
        places.extend(line.contains(" t ").then_some(("link.", "overwrite the input")));
        for (place, words) in places {
            let line = format!("{start} {place}{end}");
            assert_refused(&desk.capped("", &line).output().unwrap(), 1, words, &line);
            assert_eq!(desk.names(), before, "{line}");
        }
    });
    desk.assert_fails("select - -k 1 --scores -", 2, "only one file");
}

#[test]
fn a_late_failure_names_the_outputs_that_were_written() {
    let desk = desk();
    symlink("/dev/full", desk.path("o.svg")).unwrap();
    let line = "nystrom points.csv -k 4 -o o.csv --save-model o.model --plot o.svg";
    desk.assert_fails(line, 1, "written whole before that: o.csv, o.model\n");
    assert_eq!(desk.text("apply o.model points.csv -o -").lines().count(), 61);
}

#[test]
fn a_process_killed_in_mid_write_leaves_no_trace() {
    let desk = desk();
    desk.write("o.csv", "earlier");
    let before = desk.names();
    let mut command = desk.command("apply parts.model - -o o.csv");
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // Once it has taken several blocks, it has begun to write.
    let rows = "0.250000000000000,0.500000000000000,0.750000000000000\n".repeat(250_000);
    child.stdin.as_mut().unwrap().write_all(rows.as_bytes()).unwrap();
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), None);
    assert_eq!((desk.names(), desk.read("o.csv")), (before, "earlier".into()));
}

#[test]
fn a_lack_of_memory_or_threads_is_an_error() {
    let rows: String = (0..30_000).map(|row| format!("{}.5\n", row * 7 % 30_011)).collect();
    let desk = Desk::with(&[("t", &rows)]);
    for (before, line, words) in [
        ("ulimit -v 400000", "nystrom t -k 10000 --bandwidth 0.1", "out of memory"),
        ("export RUST_MIN_STACK=5000000000", "select t -k 1", "cannot start the threads"),
    ] {
        assert_refused(&desk.capped(before, line).output().unwrap(), 1, words, line);
    }
}
