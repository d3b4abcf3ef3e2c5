//! `--help` tells the truth, and `latentia completions` knows what it lists.

use itertools::Itertools;
use linalg_core::nalgebra::DMatrix;

use crate::Desk;
use crate::samples::{csv, features, points, square, uniform};

/// Each command and its help, in the order of the overview.
fn helps(desk: &Desk) -> Vec<(String, String)> {
    let overview = desk.text("--help");
    let listed = overview.lines().skip_while(|&line| line != "Commands:").skip(1);
    let lines = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names =
        lines.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help");
    let helps =
        names.map(|name| (name.to_owned(), desk.text(&format!("{name} --help")))).collect_vec();
    assert_eq!(helps.len(), 17);
    helps
}

/// The lines that end a help, with wrapped ones joined and no redirection.
fn examples(command: &str, help: &str) -> Vec<String> {
    let text = help.rsplit_once("\nExample:\n").unwrap().1.split_whitespace().join(" ");
    assert!(text.starts_with(&format!("latentia {command} ")), "{help}");
    let lines = text.split("latentia ").skip(1);
    lines.map(|line| line.split(" > ").next().unwrap().trim().to_owned()).collect()
}

/// The libraries' defaults that a help quotes. The parser puts its own in a paragraph apart.
fn quoted_defaults(help: &str) -> impl Iterator<Item = (&str, &str)> {
    help.split("\n      --").skip(1).filter_map(|entry| {
        let (flag, text) = entry.split("\n\n").next()?.split_once(' ')?;
        let value = text.split_once("[default:")?.1.split_once(']')?.0.trim();
        (!value.contains(char::is_whitespace)).then_some((flag, value))
    })
}

/// One record of 16-bit samples, which lasts four seconds.
fn edf(channels: &DMatrix<f64>) -> Vec<u8> {
    let (samples, count) = channels.shape();
    let mut header = format!(
        "{:168}01.01.0000.00.00{:<52}{:<8}{:<8}{count:<4}",
        0.to_string(),
        256 * (count + 1),
        1,
        4
    );
    header.extend((0..count).map(|channel| format!("E{channel:<15}")));
    let samples = samples.to_string();
    let fields = [
        ("", 80),
        ("uV", 8),
        ("-100", 8),
        ("100", 8),
        ("-32768", 8),
        ("32767", 8),
        ("", 80),
        (&samples, 8),
        ("", 32),
    ];
    header.extend(fields.map(|(text, width)| format!("{text:width$}").repeat(count)));
    let values = channels.iter().flat_map(|value| ((value * 2e4) as i16).to_le_bytes());
    header.bytes().chain(values).collect()
}

/// A folder with the files that the examples name.
fn desk() -> Desk {
    let factor = uniform(12, 2);
    let covariance = csv(&(&factor * factor.transpose()));
    let patients = (0..30).map(|row| format!("p{row},{},{}\n", 20 + row * 7 % 50, row * row % 31));
    let bought = ["whole milk", "flour", "eggs", "tea", "jam", "salt", "rice"];
    let orders = (0..40).map(|row| format!("{},{}\n", 100 + row / 2, bought[row * 3 % 7]));
    let desk = Desk::with(&[
        ("points.csv", &csv(&points())),
        ("houses.csv", &csv(&uniform(210, 5))),
        ("adjacency.csv", &csv(&square())),
        ("new.csv", &csv(&uniform(3, 16))),
        ("monday.csv", &covariance),
        ("tuesday.csv", &covariance.replace("c0,", "d0,")),
        ("friday.csv", &covariance.replace("c1,", "d1,")),
        ("patients.csv", &format!("id,age,pulse\n{}", patients.format(""))),
        ("orders.csv", &format!("order_id,product\n{}", orders.format(""))),
        ("book.txt", "the cat sat on the mat"),
    ]);
    for (name, table) in [
        ("embeddings.npy", uniform(50, 24)),
        ("question.npy", uniform(1, 24)),
        ("features.npy", features()),
        ("digits.npy", DMatrix::from_fn(8, 16, |row, pixel| f64::from(pixel / 4 == row % 4))),
    ] {
        latentia_io::write_matrix(desk.path(name), &table, None, None).unwrap();
    }
    desk.write("eeg.edf", edf(&uniform(512, 3)));
    desk.write_voices("meeting.wav", 1.0);
    desk
}

#[test]
fn every_help_ends_with_examples_that_run_and_states_true_defaults() {
    let (desk, mut checked) = (desk(), 0);
    for (command, help) in helps(&desk) {
        let examples = examples(&command, &help);
        examples.iter().for_each(|line| drop(desk.text(line)));

        let line = &examples[0];
        let line = if line.contains("--seed") { line.clone() } else { format!("{line} --seed 0") };
        let plain = desk.json(&line);
        for (flag, value) in quoted_defaults(&help) {
            if !line.contains(&format!("--{flag} ")) {
                assert_eq!(
                    desk.json(&format!("{line} --{flag} {value}")),
                    plain,
                    "{command} --{flag}"
                );
                checked += 1;
            }
        }
    }
    assert!(checked >= 8, "{checked}");
}

#[test]
fn completions_know_every_command_and_flag() {
    let desk = Desk::with(&[]);
    let helps = helps(&desk);
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = desk.text(&format!("completions {shell}"));
        assert_eq!(desk.json(&format!("completions {shell}"))["script"], script);
        for (command, help) in &helps {
            let flags =
                help.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
            for word in flags.chain([command.as_str()]) {
                assert!(script.contains(word), "{shell} lacks {word}");
            }
        }
    }
    desk.assert_fails("completions cmd", 2, "bash");
}

#[test]
#[cfg(target_os = "linux")]
fn bash_completes_commands_flags_and_values() {
    let desk = Desk::with(&[]);
    let script = desk.text("completions bash");
    for (typed, completed) in
        [("nys", "nystrom"), ("select --div", "--diversity"), ("ica --method so", "sobi")]
    {
        let ask = r#"COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _latentia latentia "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}""#;
        desk.write(
            "try.bash",
            format!("{script}\nCOMP_WORDS=(latentia {typed})\n{ask}\necho \"${{COMPREPLY[@]}}\""),
        );
        let output =
            std::process::Command::new("bash").arg(desk.path("try.bash")).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), completed);
    }
}
