//! A grid of small images. kuva would write an element for each pixel, so it goes in as one PNG.

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::iproduct;

use super::axis::extent;

/// The grid's longer side is within these bounds, in the figure's pixels.
const SIDE: (f64, f64) = (340.0, 680.0);
/// The room that an image asks for.
const IMAGE_SIDE: f64 = 44.0;
/// The grid's longer side in the PNG, which has finer pixels than the figure.
const RASTER_SIDE: usize = 1360;
/// Later images would be too small to see.
const MOST_IMAGES: usize = 2500;
const FRAME_GREY: u8 = 190;

#[derive(Clone, Debug)]
pub(super) struct Images {
    /// The height and width of each.
    shape: (usize, usize),
    images: Vec<Vec<f64>>,
    pub(super) scales_each: bool,
}

impl Images {
    pub(super) fn new(
        (count, length): (usize, usize),
        (height, width): (usize, usize),
        entry: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let length = length.min(height.saturating_mul(width));
        let image = |i| (0..length).map(|j| entry(i, j)).collect();
        let images = (0..count.min(MOST_IMAGES)).map(image).collect();
        Self { shape: (height.max(1), width.max(1)), images, scales_each: false }
    }

    /// The rows and columns of the most nearly square grid.
    fn grid(&self) -> (usize, usize) {
        let count = self.images.len().max(1);
        let columns = (count as f64 * self.shape.0 as f64 / self.shape.1 as f64).sqrt().ceil();
        let rows = count.div_ceil((columns as usize).clamp(1, count));
        (rows, count.div_ceil(rows))
    }

    /// The width and height of the whole grid, in the figure's pixels.
    pub(super) fn size(&self) -> (f64, f64) {
        let (rows, columns) = self.grid();
        let side = (rows.max(columns) as f64 * IMAGE_SIDE).clamp(SIDE.0, SIDE.1);
        let width = columns as f64 * self.shape.1 as f64;
        let height = rows as f64 * self.shape.0 as f64;
        let zoom = side / width.max(height);
        (width * zoom, height * zoom)
    }

    /// An SVG element with its top left corner at (`x`, `y`).
    pub(super) fn to_svg(&self, x: f64, y: f64, range: Option<(f64, f64)>) -> String {
        let (width, height) = self.size();
        let data = BASE64_STANDARD.encode(self.to_png(range).unwrap_or_default());
        format!(
            "<image x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" \
             preserveAspectRatio=\"none\" href=\"data:image/png;base64,{data}\"/>\n"
        )
    }

    fn to_png(&self, range: Option<(f64, f64)>) -> Result<Vec<u8>, png::EncodingError> {
        let (greys, width, height) = self.raster(range);
        let mut bytes = Vec::new();
        let encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
        encoder.write_header()?.write_image_data(&greys)?;
        Ok(bytes)
    }

    /// The greys of the whole grid, with its width and height.
    fn raster(&self, range: Option<(f64, f64)>) -> (Vec<u8>, usize, usize) {
        let ((rows, columns), (height, width)) = (self.grid(), self.shape);
        let zoom =
            RASTER_SIDE as f64 / (rows as f64 * height as f64).max(columns as f64 * width as f64);
        // A whole zoom gives every pixel the same size.
        let zoom = if zoom > 1.0 { zoom.floor() } else { zoom };
        let [down, across] = [height, width].map(|side| (side as f64 * zoom).ceil() as usize);
        let frame = down.min(across).div_ceil(32).min(4);
        let stride = columns * (across + frame) + frame;
        let mut greys = vec![u8::MAX; stride * (rows * (down + frame) + frame)];

        let shared = range.unwrap_or_else(|| span(self.images.iter().flatten()));
        for (index, image) in self.images.iter().enumerate() {
            let (low, high) = if self.scales_each { span(image) } else { shared };
            let grey = |y: usize, x: usize| {
                let source = |at: usize| (at as f64 / zoom) as usize;
                let value = image.get(source(y).saturating_mul(width).saturating_add(source(x)));
                let share = value.map_or(0.0, |value| (value - low) / (high - low));
                // The cast saturates, and makes NaN white.
                u8::MAX - (255.0 * share).round() as u8
            };
            let (top, left) =
                (index / columns * (down + frame), index % columns * (across + frame));
            for (y, x) in iproduct!(0..down + 2 * frame, 0..across + 2 * frame) {
                let is_inside =
                    (frame..down + frame).contains(&y) && (frame..across + frame).contains(&x);
                greys[(top + y) * stride + left + x] =
                    if is_inside { grey(y - frame, x - frame) } else { FRAME_GREY };
            }
        }
        let height = greys.len() / stride;
        (greys, stride, height)
    }
}

/// From zero, or the lowest value if that is negative, to the highest.
fn span<'a>(values: impl IntoIterator<Item = &'a f64>) -> (f64, f64) {
    extent(values.into_iter().copied().chain([0.0])).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn images_fill_rows_and_share_a_scale_unless_told_not_to() {
        // Image i is dark at its pixel i, and the fourth is the darkest.
        let mut images =
            Images::new((4, 4), (2, 2), |i, j| if i == j { i as f64 + 1.0 } else { 0.0 });
        let diagonal = |images: &Images| {
            let (greys, width, height) = images.raster(None);
            [(1, 1), (1, 7), (7, 1), (7, 7), (3, 3)]
                .map(|(y, x)| greys[height * y / 8 * width + width * x / 8])
        };
        assert_eq!(diagonal(&images), [191, 127, 64, 0, 255]);
        images.scales_each = true;
        assert_eq!(diagonal(&images), [0, 0, 0, 0, 255]);
    }
}
