use fever_net::CoreError;
use fever_net::nalgebra::DMatrix;
use fever_net::{Dictionary, Error, SparseCoding, whitened_patches};

use crate::random;

#[test]
fn sparse_coding_recovers_planted_features() {
    let (planted, activity) = (random(24, 12, 0), random(3000, 24, 1));
    let samples = activity.map(|value| if value.abs() > 0.35 { value } else { 0.0 }) * &planted;
    let found = |rounds| {
        let cosines = (SparseCoding::new(30).rounds(rounds).fit(&samples).unwrap().to_matrix()
            * planted.transpose())
        .abs();
        cosines.column_iter().filter(|column| column.max() > 0.98).count()
    };
    assert!(found(30) >= 22 && found(0) <= 4);
}

#[test]
fn patches_come_out_white_and_without_their_mean() {
    let noise = random(60, 61, 2);
    let image = noise.columns(0, 60) + noise.columns(1, 60).add_scalar(9.0);
    let patches = whitened_patches(&[image], 3, 500, 0).unwrap();
    assert!(
        (patches.tr_mul(&patches) / 500.0 - DMatrix::identity(9, 9).add_scalar(-1.0 / 9.0)).amax()
            < 1e-9
    );
    assert!(matches!(whitened_patches(&[], 3, 5, 0), Err(Error::Core(CoreError::Setting { .. }))));
}

#[test]
fn a_stimulus_is_encoded_by_few_neurons_and_decoded_again() {
    let (dictionary, stimulus) = (Dictionary::gabor(100, 4, 3).unwrap(), random(1, 16, 4) * 1e-20);
    let activity = dictionary.encode(stimulus.as_slice()).unwrap();
    assert!(activity.iter().filter(|&&value| value != 0.0).count() <= 16);
    assert!(
        (dictionary.decode(&activity.transpose()).unwrap() - &stimulus).norm()
            < 1e-10 * stimulus.norm()
    );
    assert_eq!(
        Dictionary::random(2, 3, 0).unwrap().encode(&[1.0, 2.0, 3.0]),
        Err(Error::OutsideSpan)
    );
}

#[test]
fn empty_broken_and_huge_dictionaries_are_refused() {
    assert_eq!(
        Dictionary::new(&DMatrix::<f32>::zeros(3, 2)).unwrap_err(),
        Error::Core(CoreError::Empty("features other than zero"))
    );
    assert_eq!(
        Dictionary::random(0, 5, 0).unwrap_err(),
        Error::Core(CoreError::Empty("features other than zero"))
    );
    assert!(matches!(Dictionary::new(&DMatrix::from_element(3, 2, f64::NAN)), Err(Error::Core(_))));
    assert!(matches!(Dictionary::gabor(1 << 20, usize::MAX, 0), Err(Error::Core(_))));
}
