use std::ops::ControlFlow;

use nnsae::nalgebra::DMatrix;
use nnsae::{Autoencoder, CoreError, Error, Nnsae, Published, Rule, Step, row_major};

use crate::{bars, rules, uniform};

fn small() -> DMatrix<f64> {
    DMatrix::from_row_slice(4, 3, &[1., 0., 2., 0., 3., 1., 1., 3., 3., 2., 0., 4.])
}

fn codes(model: &Autoencoder, data: &DMatrix<f64>) -> DMatrix<f64> {
    model.encode(data).unwrap().to_matrix()
}

#[test]
fn a_code_depends_on_neither_its_batch_nor_the_layout() {
    for (rule, data) in
        rules().into_iter().flat_map(|rule| [(rule, small()), (rule, bars(5, 300, 0))])
    {
        let model = Nnsae::new(2).rule(rule).epochs(5).fit(&data).unwrap().model;
        let (all, by_rows) = (codes(&model, &data), data.transpose());
        let view = row_major(by_rows.as_slice(), data.nrows(), data.ncols()).unwrap();
        assert!((model.encode(view).unwrap().to_matrix() - &all).amax() < 1e-13);
        for row in 0..data.nrows() {
            assert!(
                (model.encode(data.row(row)).unwrap().to_matrix() - all.row(row)).amax() < 1e-13
            );
        }
        let error =
            (model.decode(&all).unwrap().to_matrix() - &data).norm_squared() / data.len() as f64;
        assert!((model.error(&data).unwrap() - error).abs() < 1e-12);
    }
}

#[test]
fn how_a_stream_is_cut_makes_no_difference() {
    for rule in &rules()[..2] {
        for (data, cuts) in
            [(small(), vec![0, 1, 4]), (bars(5, 5000, 0), vec![0, 1, 1, 77, 256, 700, 5000])]
        {
            let mut whole = Nnsae::new(12).rule(*rule).start(data.ncols()).unwrap();
            let (mut cut, untaught) = (whole.clone(), whole.basis());
            whole.partial_fit(&data).unwrap();
            cuts.windows(2)
                .for_each(|cut_at| cut.partial_fit(data.rows_range(cut_at[0]..cut_at[1])).unwrap());
            assert_eq!(whole.basis().as_slice(), cut.basis().as_slice());
            assert_eq!(codes(&whole, &data), codes(&cut, &data));
            assert_ne!(whole.basis().as_slice(), untaught.as_slice());
        }
    }
}

#[test]
fn a_short_stream_is_a_fit_on_any_number_of_threads() {
    let data = bars(20, 1500, 0);
    let on_threads =
        |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let settings = Nnsae::new(60).epochs(3);
    let fitted = on_threads(1).install(|| settings.fit(&data)).unwrap();
    let streamed = on_threads(3).install(|| {
        let mut stream = settings.stream(400)?;
        stream.push(data.rows(0, 100))?;
        stream.push(data.rows(100, 1400))?;
        stream.finish()
    });
    assert_eq!(fitted.model.basis().as_slice(), streamed.unwrap().model.basis().as_slice());
}

#[test]
fn a_blank_row_and_column_are_accepted() {
    let data = DMatrix::from_row_slice(3, 3, &[1., 2., 0., 0., 0., 0., 2., 4., 0.]);
    for rule in rules() {
        let model = Nnsae::new(1).rule(rule).fit(&data).unwrap().model;
        assert!(model.basis()[(0, 2)] < 1e-6 && model.basis()[(0, 1)] > 0.5, "{rule:?}");
        assert!(codes(&model, &data).iter().all(|code| code.is_finite()));
    }
}

#[test]
fn there_may_be_more_units_than_samples() {
    for units in [2, 5] {
        let model = Nnsae::new(units).fit(&small()).unwrap().model;
        assert_eq!(codes(&model, &small()).shape(), (4, units));
        assert!(model.error(&small()).unwrap() < 0.01);
    }
}

#[test]
fn a_blank_first_batch_does_no_harm() {
    for rule in rules() {
        let [plain, after_blanks] = [0, 100].map(|blanks| {
            let mut model = Nnsae::new(2).rule(rule).start(3).unwrap();
            model.partial_fit(&DMatrix::zeros(blanks, 3)).unwrap();
            let repeats = if rule == Rule::default() { 1 } else { 5000 };
            (0..repeats).for_each(|_| model.partial_fit(&small()).unwrap());
            model.error(&small()).unwrap()
        });
        assert!(after_blanks <= 1.1 * plain, "{rule:?}");
        assert!(rule != Rule::default() || after_blanks < 0.05, "{after_blanks}");
    }
}

#[test]
fn degenerate_data_gives_finite_models() {
    let mut spike = uniform(300, 6, 0);
    spike[(7, 2)] = 1e9;
    let tables = [
        DMatrix::zeros(5, 4),
        DMatrix::from_element(9, 4, 7.0),
        uniform(1, 30, 0),
        uniform(50, 1, 0),
        spike,
        uniform(40, 5, 0) * 1e-42,
    ];
    for (table, rule) in tables.iter().flat_map(|table| rules().map(|rule| (table, rule))) {
        let single = table.clone().cast::<f32>();
        let model = Nnsae::new(3).rule(rule).fit(&single).unwrap().model;
        let relative = model.error(&single).unwrap() / table.map(|value| value * value).mean();
        assert!(model.error(&single).unwrap().is_finite(), "{rule:?} {table}");
        assert!(
            rule != Rule::default() || table.sum() == 0.0 || relative < 0.2,
            "{relative} {table}"
        );
    }
}

#[test]
fn top_k_names_the_strongest_units() {
    let model = Autoencoder::from_basis(&(DMatrix::<f64>::identity(4, 4) * 9.0)).unwrap();
    let data = DMatrix::from_row_slice(2, 4, &[1., 5., 0., 3., 0., 0., 0., 0.]);
    assert!((codes(&model, &data) - &data).amax() < 1e-14);
    assert_eq!(model.top_k(&data, 2).unwrap(), [vec![1, 3], vec![]]);
    assert!(model.top_k(&data, 5).is_err());
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let mut model = Nnsae::new(2).fit(&small()).unwrap().model;
    let before = format!("{model:?}");
    let mut bad = uniform(2000, 3, 0);
    bad[(1500, 1)] = -0.5;
    assert_eq!(model.partial_fit(&bad), Err(Error::Negative { row: 1500, column: 1, value: -0.5 }));
    let mut stream = Nnsae::new(2).stream(3).unwrap();
    stream.push(&small()).unwrap();
    assert!(matches!(stream.push(&bad), Err(Error::Negative { row: 1504, .. })));
    bad[(3, 2)] = f64::NAN;
    assert!(matches!(
        model.encode(&bad),
        Err(Error::Core(CoreError::NotFinite { row: 3, column: 2, .. }))
    ));
    assert!(matches!(
        model.partial_fit(&uniform(1, 4, 0)),
        Err(Error::Core(CoreError::Length { .. }))
    ));
    assert_eq!(format!("{model:?}"), before);

    let wild = Rule::Published(Published::new().rate(f64::NAN));
    for settings in [
        Nnsae::new(0),
        Nnsae::new(usize::MAX),
        Nnsae::new(2).batch(0),
        Nnsae::new(2).epochs(0),
        Nnsae::new(2).rule(wild),
    ] {
        assert!(settings.fit(&small()).is_err());
    }
    assert!(Nnsae::new(2).fit(&uniform(0, 3, 0)).is_err());
    let cancel = |_: Step| ControlFlow::Break(());
    assert_eq!(
        Nnsae::new(2).progress(&cancel).fit(&small()).unwrap_err(),
        CoreError::Cancelled.into()
    );
}

#[test]
fn a_cancelled_partial_fit_keeps_the_rows_that_were_done() {
    let data = bars(4, 3000, 0);
    let stop = |step: Step| match step.done {
        2048 => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let [mut whole, mut stopped] = [(); 2].map(|()| Nnsae::new(12).start::<f64>(16).unwrap());
    whole.partial_fit(&data).unwrap();
    let cancelled = Err(CoreError::Cancelled.into());
    assert_eq!(stopped.partial_fit_with_progress(&data, &stop), cancelled);
    stopped.partial_fit(data.rows(2048, 952)).unwrap();
    assert_eq!(stopped.basis().as_slice(), whole.basis().as_slice());
}
