use hpm_stack::{Report, Score};

fn report(values: std::ops::Range<u32>) -> Report {
    let mut report = Report::default();
    for value in values {
        report.push(Score { bits: value.into(), is_right: value % 4 == 0, recall: None });
    }
    report
}

#[test]
fn a_curve_divides_the_stream_evenly_and_loses_nothing() {
    let mut joined = report(0..70_001);
    joined.append(&report(70_001..100_000));
    for report in [joined, report(0..100_000)] {
        let (total, curve) = (report.total(), report.curve(10));
        assert_eq!((total.symbols, total.accuracy(), total.recall()), (100_000, 0.25, None));
        assert_eq!(curve.len(), 10);
        for span in curve {
            assert!(span.symbols.abs_diff(10_000) < 200);
            assert_eq!(span.bits_per_symbol(), span.end as f64 - (span.symbols + 1) as f64 / 2.0);
        }
        assert!(report.curve(usize::MAX).len() <= 4096);
    }
    assert_eq!(report(0..3).curve(10).len(), 3);
    assert!(report(0..0).curve(10).is_empty() && report(0..3).curve(0).is_empty());
}
