//! A component's weights on the channels, as a map of the scalp or as bars.

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::{Itertools, iproduct};

/// Where a channel is on the head, if that is known.
pub(super) type Place = Option<(f64, f64)>;

/// The side of a map's raster.
const PIXELS: u32 = 72;
/// The squared distance within which an electrode's pull levels off.
const SOFTENING: f64 = 0.05;
const POSITIVE: [u8; 3] = [178, 24, 43];
const NEGATIVE: [u8; 3] = [33, 102, 172];

/// SVG elements that fill the box of this corner and size.
pub(super) fn draw(
    weights: &[f64],
    places: &[Place],
    corner: (f64, f64),
    size: (f64, f64),
) -> String {
    let largest =
        weights.iter().fold(f64::MIN_POSITIVE, |largest, weight| weight.abs().max(largest));
    let shares = weights.iter().map(|weight| weight / largest).collect_vec();
    let placed = places.iter().zip(&shares).filter_map(|(&place, &share)| Some((place?, share)));
    let placed = placed.collect_vec();
    if placed.len() >= 4 && 2 * placed.len() > weights.len() {
        scalp(&placed, (corner.0 + size.0 / 2.0, corner.1 + size.1 / 2.0), size.1 / 2.0)
    } else {
        bars(&shares, corner, size)
    }
}

fn bars(shares: &[f64], (left, top): (f64, f64), (width, height): (f64, f64)) -> String {
    let (step, reach) = (width / shares.len() as f64, 0.4 * height);
    let bar = |(channel, &share): (usize, &f64)| {
        let (x, y) = (left + step * (channel as f64 + 0.1), top + reach * (1.0 - share.max(0.0)));
        let [red, green, blue] = colour(share.signum());
        format!(
            "<rect x=\"{x:.2}\" y=\"{y:.1}\" width=\"{:.2}\" height=\"{:.1}\" fill=\"rgb({red},{green},{blue})\"/>\n",
            0.8 * step,
            reach * share.abs()
        )
    };
    let axis = format!(
        "<path d=\"M{left} {:.1}h{width}\" stroke=\"#555\" stroke-width=\"0.5\"/>\n",
        top + reach
    );
    shares
        .iter()
        .enumerate()
        .filter(|(_, share)| share.is_finite())
        .map(bar)
        .chain([axis])
        .collect()
}

fn scalp(placed: &[((f64, f64), f64)], (x, y): (f64, f64), radius: f64) -> String {
    // Electrodes below the head's widest circle lie outside its outline.
    let reach = 1.05 * placed.iter().map(|((x, y), _)| x.hypot(*y)).fold(1.1, f64::max);
    let head = radius / reach;
    let data = BASE64_STANDARD.encode(map(placed, reach).unwrap_or_default());
    let dot = |&((across, along), _): &((f64, f64), f64)| {
        format!("M{:.1} {:.1}h0.1", x + head * across, y - head * along)
    };
    format!(
        "<image x=\"{:.1}\" y=\"{:.1}\" width=\"{side}\" height=\"{side}\" href=\"data:image/png;base64,{data}\"/>\n\
         <g fill=\"none\" stroke=\"#222\" stroke-linecap=\"round\">\
         <circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{head:.1}\"/><path d=\"M{:.1} {:.1}l4 -5l4 5\"/>\
         <path d=\"{}\" stroke-width=\"1.4\"/></g>\n",
        x - radius,
        y - radius,
        x - 4.0,
        y - head,
        placed.iter().map(dot).join(""),
        side = 2.0 * radius,
    )
}

/// A PNG of the disc of radius `reach`, in which nearer electrodes count for more.
fn map(placed: &[((f64, f64), f64)], reach: f64) -> Result<Vec<u8>, png::EncodingError> {
    let at = |pixel: u32| reach * (f64::from(2 * pixel + 1) / f64::from(PIXELS) - 1.0);
    let pixel = |(row, column)| {
        let (x, y) = (at(column), -at(row));
        let (sum, total) = placed.iter().fold((0.0, 0.0), |(sum, total), (place, share)| {
            let pull = ((x - place.0).powi(2) + (y - place.1).powi(2) + SOFTENING).powi(-3);
            (sum + pull * share, total + pull)
        });
        if x.hypot(y) <= reach { colour(sum / total) } else { [u8::MAX; 3] }
    };
    let pixels = iproduct!(0..PIXELS, 0..PIXELS).flat_map(pixel).collect_vec();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, PIXELS, PIXELS);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(bytes)
}

/// From blue at -1 through white to red at 1.
fn colour(share: f64) -> [u8; 3] {
    let full = if share > 0.0 { POSITIVE } else { NEGATIVE };
    full.map(|level| u8::MAX - (share.abs() * f64::from(u8::MAX - level)) as u8)
}
