//! Separating speech, against pyroomacoustics.

use std::fs;

use anyhow::{Result, ensure};
use infomax::audio::{Separator, Stft};
use infomax::iva::{Iva, Model, Update};
use itertools::Itertools;
use nalgebra::DMatrix;
use serde_json::json;
use statrs::statistics::Statistics;

use crate::bench::{Bench, Goals, Job, Measured, Peer, Row, Size, time};
use crate::data::{Cache, OFFICE};
use crate::inputs::acoustics::office::{Geometry, Office};
use crate::inputs::acoustics::{Judge, RATE, Scene, read_sound, room, write_wav};
use crate::inputs::generate;

pub(super) const SWEEPS_2: Job = Job {
    name: "iva-sweeps-2",
    size: Size::Large,
    goals: Goals { library: Some(20.0), ..Goals::NONE },
    run: |bench| sweeps(bench, [(&[1, 2], &[8, 23]), (&[1, 2], &[14, 17])]),
};

pub(super) const SWEEPS_3: Job = Job {
    name: "iva-sweeps-3",
    run: |bench| sweeps(bench, [(&[1, 2, 0], &[4, 15, 27]), (&[1, 2, 3], &[12, 15, 18])]),
    ..SWEEPS_2
};

pub(super) const SWEEPS_4: Job = Job {
    name: "iva-sweeps-4",
    run: |bench| sweeps(bench, [(&[1, 2], &[4, 12, 19, 27]), (&[1, 2], &[11, 14, 17, 20])]),
    ..SWEEPS_2
};

pub(super) const ROOMS: Job = Job {
    name: "iva-office",
    size: Size::Large,
    goals: Goals { command: Some(5.0), ..Goals::NONE },
    run: rooms,
};

pub(super) const LONG: Job = Job {
    name: "iva-long",
    size: Size::Huge,
    goals: Goals { seconds: Some(6.0), ..Goals::NONE },
    run: long,
};

const AUXIVA: Peer = Peer {
    name: "pyroomacoustics AuxIVA",
    script: "pyroomacoustics_iva.py",
    settings: &["float64", "float32"],
};
/// For the comparison of quality, which is not to depend on the setting that ran fastest.
const PRECISE: Peer = Peer { settings: &["float64"], ..AUXIVA };
const SWEEPS: usize = 50;

/// Drawn at random. The defaults were chosen on others.
const GEOMETRIES: [Geometry; 16] = [
    Geometry { talkers: &[2, 1], seats: &[3, 1], microphones: &[14, 16] },
    Geometry { talkers: &[0, 2, 1], seats: &[2, 0, 1], microphones: &[16, 19, 22] },
    Geometry { talkers: &[2, 1], seats: &[3, 1], microphones: &[9, 16] },
    Geometry { talkers: &[1, 0, 2], seats: &[3, 1, 0], microphones: &[6, 18, 30] },
    Geometry { talkers: &[0, 1], seats: &[2, 3], microphones: &[16, 20] },
    Geometry { talkers: &[1, 2, 0], seats: &[0, 1, 2], microphones: &[1, 12, 23] },
    Geometry { talkers: &[0, 1], seats: &[1, 2], microphones: &[24, 27] },
    Geometry { talkers: &[0, 1, 2], seats: &[3, 2, 1], microphones: &[1, 10, 19] },
    Geometry { talkers: &[0, 2], seats: &[3, 1], microphones: &[18, 30] },
    Geometry { talkers: &[0, 2, 1], seats: &[1, 0, 2], microphones: &[1, 9, 17] },
    Geometry { talkers: &[2, 0], seats: &[3, 2], microphones: &[4, 15] },
    Geometry { talkers: &[0, 2, 1], seats: &[0, 2, 1], microphones: &[0, 9, 18] },
    Geometry { talkers: &[1, 2], seats: &[2, 1], microphones: &[5, 16] },
    Geometry { talkers: &[0, 1, 2], seats: &[1, 0, 2], microphones: &[16, 21, 26] },
    Geometry { talkers: &[1, 2], seats: &[0, 1], microphones: &[14, 23] },
    Geometry { talkers: &[0, 2, 1], seats: &[2, 1, 3], microphones: &[15, 23, 31] },
];

fn office() -> Result<Office> {
    let cache = Cache::from_env();
    let files: Vec<_> = OFFICE.iter().map(|dataset| cache.fetch(dataset)).try_collect()?;
    Office::read(&files)
}

/// The gain in SDR of the sources that the peer left in each file.
fn peer_gains(judges: &[Judge], files: &[String]) -> Result<Vec<f64>> {
    let gain = |(judge, file): (&Judge, _)| Ok(judge.gain(&read_sound(file)?)?.sdr);
    judges.iter().zip(files).map(gain).collect()
}

/// Times the command, and reads the files that it writes.
fn separate(bench: &Bench, path: &str) -> Result<(Measured, DMatrix<f32>)> {
    let command = bench
        .command::<Vec<String>>(&["separate", path, "-o", &bench.input("sources")], "files")?;
    let sources: Vec<_> = command.answer.iter().map(read_sound).try_collect()?;
    let columns = sources.iter().map(|source| source.column(0)).collect_vec();
    Ok((command.cost(), DMatrix::from_columns(&columns)))
}

/// Quality is a mean over seats and microphones, one array wide and one narrow. Both sides are
/// timed on the first, from spectra to spectra, with projection back.
fn sweeps(bench: &Bench, places: [(&'static [usize], &'static [usize]); 2]) -> Result<Row> {
    const WINDOW: usize = 2_048;
    let (office, talkers) = (office()?, places[0].0.len());
    let settings = Iva::new().update(Update::Ip).model(Model::Laplace).sources(talkers);
    let settings = settings.max_iterations(SWEEPS).tolerance(0.0);
    let (mut scenes, mut mixtures, mut judges, mut ours) = (vec![], vec![], vec![], vec![]);
    for (index, (seats, microphones)) in places.into_iter().enumerate() {
        let scene =
            office.scene(Geometry { talkers: &[0, 1, 2][..talkers], seats, microphones })?;
        let judge = scene.judge()?;
        mixtures.push(bench.write(&format!("mixture-{index}.npy"), &scene.mixture)?);
        ours.push(judge.gain(&scene.separate(settings, WINDOW)?)?.sdr);
        judges.push(judge);
        scenes.push(scene);
    }
    let spectra = Stft::new(WINDOW, WINDOW / 4)?.analyse(&scenes[0].mixture)?;
    let library = time(|| Ok(settings.fit(&spectra)?.model.apply(&spectra)?))?;
    let request = json!({
        "mixtures": mixtures, "model": "laplace", "window": WINDOW, "sweeps": SWEEPS,
        "sources": talkers, "times_all": false,
    });
    let peer = bench.peer::<Vec<String>>(&AUXIVA, request)?;

    let theirs = peer_gains(&judges, &peer.answer)?;
    let [our_gains, their_gains] =
        [&ours, &theirs].map(|gains| gains.iter().map(|gain| format!("{gain:.2}")).join(" and "));
    let check = format!("SDR gained {our_gains} dB, peer's {their_gains} dB");
    ensure!(ours.mean() >= theirs.mean() - 0.1, "the peer separates better: {check}");
    Ok(Row {
        job: format!(
            "{SWEEPS} sweeps of Laplace IVA on 8 s of speech: {talkers} talkers, {} microphones",
            spectra.channels()
        ),
        input_bytes: fs::metadata(&mixtures[0])?.len(),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: None,
        check,
    })
}

/// Times are sums over the geometries, from waveform to waveform.
fn rooms(bench: &Bench) -> Result<Row> {
    let office = office()?;
    let geometries = &GEOMETRIES[..bench.scale(2, GEOMETRIES.len()).min(GEOMETRIES.len())];
    let scenes: Vec<_> = geometries.iter().map(|&geometry| office.scene(geometry)).try_collect()?;
    let judges: Vec<_> = scenes.iter().map(Scene::judge).try_collect()?;

    let (mut mixtures, mut commands, mut ours) = (Vec::new(), Vec::new(), Vec::new());
    let path = bench.input("mixture.wav");
    for (index, (scene, judge)) in scenes.iter().zip(&judges).enumerate() {
        mixtures.push(bench.write(&format!("mixture-{index}.npy"), &scene.mixture)?);
        write_wav(&path, &scene.mixture)?;
        let (command, sources) = separate(bench, &path)?;
        commands.push(command);
        ours.push(judge.gain(&sources)?.sdr);
    }
    let seconds = commands.iter().map(|command| command.seconds).sum();
    let largest =
        commands.into_iter().reduce(|a, b| if a.peak_bytes > b.peak_bytes { a } else { b });
    let library = time(|| {
        let separate = |scene: &Scene| Ok(Separator::new().run(&scene.mixture, RATE)?);
        scenes.iter().map(separate).collect::<Result<Vec<_>>>()
    })?;

    let run = |model: &str| -> Result<_> {
        let request =
            json!({ "mixtures": mixtures, "model": model, "window": 4_096, "sweeps": SWEEPS });
        let peer = bench.peer::<Vec<String>>(&PRECISE, request)?;
        Ok((peer.cost(), peer_gains(&judges, &peer.answer)?))
    };
    let ((peer, gauss), (_, ilrma)) = (run("gauss")?, run("ilrma")?);
    let wins = (0..ours.len()).filter(|&room| ours[room] > gauss[room].max(ilrma[room])).count();
    let [ours, gauss, ilrma] = [ours, gauss, ilrma].map(Statistics::mean);
    let check = format!(
        "mean SDR gained {ours:.2} dB, Gauss AuxIVA's {gauss:.2} dB, ILRMA's {ilrma:.2} dB; ahead of both in {wins}"
    );
    ensure!(ours >= gauss.max(ilrma) + 0.5, "the lead is under 0.5 dB: {check}");
    Ok(Row {
        job: format!(
            "Separate 8 s of 2 or 3 talkers by default, in {} office geometries",
            scenes.len()
        ),
        input_bytes: fs::metadata(&path)?.len(),
        peer: Some(peer),
        library: library.cost(),
        command: largest.map(|command| Measured { seconds, ..command }),
        check,
    })
}

fn long(bench: &Bench) -> Result<Row> {
    let (seconds, second) = (bench.scale(10, 60), RATE as usize);
    let scene = room::conversation(2, seconds * second, &mut generate::rng(0))?;
    let path = bench.input("mixture.wav");
    write_wav(&path, &scene.mixture)?;
    let (command, sources) = separate(bench, &path)?;
    let library = time(|| Ok(Separator::new().run(&scene.mixture, RATE)?))?;

    let end =
        |sounds: &DMatrix<f32>| sounds.rows((seconds - 10) * second, 10 * second).into_owned();
    let ending = Scene { mixture: end(&scene.mixture), images: end(&scene.images) };
    let gain = ending.judge()?.gain(&end(&sources))?.sdr;
    ensure!(gain > 8.0, "the SDR gained is only {gain} dB");
    Ok(Row {
        job: format!("Separate {seconds} s of two synthetic voices in a simulated room, at 16 kHz"),
        input_bytes: fs::metadata(&path)?.len(),
        peer: None,
        library: library.cost(),
        check: format!(
            "{:.0}x real time; SDR gained {gain:.1} dB in the last 10 s",
            seconds as f64 / command.seconds
        ),
        command: Some(command),
    })
}
