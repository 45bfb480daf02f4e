//! Decoding and fitting.

use std::io::Cursor;

use image::codecs::{jpeg::JpegEncoder, png::PngEncoder, webp::WebPEncoder};
use image::{DynamicImage, ImageBuffer, ImageEncoder, ImageFormat, Luma, RgbImage, Rgba};
use keyhole_explain::Error;
use keyhole_explain::picture::{
    Centring, ChannelOrder, Fit, Interpolation, Picture, Preprocessing, ValueRange,
};
use keyhole_explain::probe::{Baseline, Probe, Renderer};
use proptest::prelude::*;

use crate::fakes::{assert_close, expected, pattern, seeded};

fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn rgb_image(picture: &Picture) -> RgbImage {
    RgbImage::from_raw(picture.width, picture.height, picture.rgb.clone()).unwrap()
}

#[test]
fn fitting_gives_timms_pixels_exactly() {
    #[derive(Debug, serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Case {
        source: (u32, u32),
        size: (u32, u32),
        mode: String,
        crop_pct: f64,
        interpolation: Interpolation,
    }
    let mut sheet = Picture::decode(include_bytes!("../expected/fits.png")).unwrap().rgb;
    for case in expected::<Vec<Case>>("/fits") {
        let preprocessing = Preprocessing {
            width: case.size.0,
            height: case.size.1,
            fit: if case.mode == "border" { Fit::Pad } else { Fit::Crop },
            keep_aspect: case.mode != "squash",
            crop_pct: case.crop_pct,
            interpolation: case.interpolation,
            ..Default::default()
        };
        let ours = preprocessing.apply(&pattern(case.source.0, case.source.1)).unwrap().picture.rgb;
        assert_eq!(ours, sheet.drain(..ours.len()).collect::<Vec<_>>(), "{case:?}");
    }
    assert!(sheet.is_empty());
}

#[test]
fn squashing_an_image_of_the_right_size_changes_nothing() {
    let squash = Preprocessing { fit: Fit::Squash, ..Default::default() };
    assert_eq!(squash.apply(&pattern(224, 224)).unwrap().picture, pattern(224, 224));
}

#[test]
fn an_odd_margin_is_rounded_as_the_models_library_does() {
    let ramp = Picture::from_fn(7, 4, |x, _| [x as u8; 3]);
    for (centring, first_column) in [(Centring::HalfEven, 2), (Centring::Down, 1)] {
        let crop =
            Preprocessing { width: 4, height: 4, crop_pct: 1.0, centring, ..Default::default() };
        assert_eq!(crop.apply(&ramp).unwrap().picture.rgb[0], first_column);
    }
}

#[test]
fn channel_order_and_range_are_the_models() {
    let photo = Picture::from_fn(2, 2, |_, _| [200, 100, 50]);
    let (mean, deviation) = ([10.0, 20.0, 30.0], [1.0, 2.0, 4.0]);
    for (order, pixel, mean_colour) in [
        (ChannelOrder::Rgb, vec![190.0, 40.0, 5.0], [10.0, 20.0, 30.0]),
        (ChannelOrder::Bgr, vec![40.0, 40.0, 42.5], [30.0, 20.0, 10.0]),
        (ChannelOrder::Grey, vec![114.0], [10.0; 3]),
    ] {
        let (range, size) = (ValueRange::Byte, Preprocessing::default());
        let preprocessing =
            Preprocessing { width: 2, height: 2, order, range, mean, deviation, ..size };
        let renderer = Renderer::new(preprocessing.apply(&photo).unwrap());
        assert_close(&renderer.render(&Probe::default()), &pixel.repeat(4), 1e-4);
        assert_eq!(renderer.baseline(Baseline::Mean)[..3], mean_colour);
    }
}

#[test]
fn bad_preprocessing_is_refused() {
    let usual = Preprocessing::default;
    for bad in [
        Preprocessing { width: 0, ..usual() },
        Preprocessing { height: 100_000, ..usual() },
        Preprocessing { crop_pct: f64::NAN, ..usual() },
        Preprocessing { deviation: [1.0, 0.0, 1.0], ..usual() },
        Preprocessing { mean: [f32::INFINITY; 3], ..usual() },
    ] {
        assert!(matches!(bad.apply(&pattern(8, 8)), Err(Error::Settings(_))), "{bad:?}");
    }
}

#[test]
fn lossless_formats_are_read_by_content() {
    let picture = pattern(9, 7);
    for format in
        [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Bmp, ImageFormat::Tiff, ImageFormat::Gif]
    {
        let file = encode(rgb_image(&picture), format);
        assert_eq!(Picture::decode(&file).unwrap(), picture, "{format:?}");
        assert_eq!(Picture::count_pixels(&file), Ok(63));
    }
}

#[test]
fn alpha_is_laid_over_white_and_16_bits_are_scaled() {
    let clear = ImageBuffer::from_fn(3, 1, |x, _| Rgba([0, 100, 200, [0u8, 51, 255][x as usize]]));
    let picture = Picture::decode(&encode(clear, ImageFormat::Png)).unwrap();
    assert_eq!(picture.pixels(), [[255; 3], [204, 224, 244], [0, 100, 200]]);

    let deep = ImageBuffer::from_fn(2, 1, |x, _| Luma([[100 * 257, u16::MAX][x as usize]]));
    assert_eq!(
        Picture::decode(&encode(deep, ImageFormat::Png)).unwrap().pixels(),
        [[100; 3], [255; 3]]
    );
}

#[test]
fn exif_orientation_is_applied() {
    fn write(mut encoder: impl ImageEncoder, prefix: &[u8], orientation: u8) {
        let entry = [0x12, 1, 3, 0, 1, 0, 0, 0, orientation, 0, 0, 0];
        encoder
            .set_exif_metadata([prefix, b"II*\0\x08\0\0\0\x01\0", &entry, &[0; 4]].concat())
            .unwrap();
        let marked = Picture::from_fn(32, 16, |x, y| [if x < 8 && y < 8 { 255 } else { 0 }; 3]);
        rgb_image(&marked).write_with_encoder(encoder).unwrap();
    }
    // Where the stored top left corner belongs, as (right, bottom), for orientations 1 to 8.
    let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].repeat(2);
    for (orientation, (right, bottom)) in (1..).zip(corners) {
        let mut files = [const { Vec::new() }; 4];
        write(JpegEncoder::new(&mut files[0]), b"", orientation);
        write(PngEncoder::new(&mut files[1]), b"", orientation);
        write(WebPEncoder::new_lossless(&mut files[2]), b"", orientation);
        write(WebPEncoder::new_lossless(&mut files[3]), b"Exif\0\0", orientation);
        for file in files {
            let picture = Picture::decode(&file).unwrap();
            assert_eq!(picture.width, if orientation > 4 { 16 } else { 32 });
            assert!(
                picture.pixel(right * (picture.width - 1), bottom * (picture.height - 1))[0] > 200
            );
        }
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let png = pattern(20, 20).to_png();
    let jpeg = encode(rgb_image(&pattern(200, 200)), ImageFormat::Jpeg);
    for (file, cause) in [
        (&b""[..], "empty"),
        (b"Dear diary", "not an image"),
        (b"\0\0\0\x18ftypheic\0\0\0\0", "HEIC"),
        (b"\0\0\0\x1cftypavif\0\0\0\0", "AVIF"),
        (b"<?xml version='1.0'?><svg/>", "SVG"),
        (&png[..png.len() / 2], "PNG file is damaged"),
        (&jpeg[..jpeg.len() / 2], "JPEG file is damaged"),
    ] {
        let error = Picture::decode(file).map(|picture| picture.width).unwrap_err();
        assert!(matches!(&error, Error::Image(message) if message.contains(cause)), "{error}");
    }
}

#[test]
fn too_many_pixels_are_refused_from_the_header() {
    let mut bmp = encode(rgb_image(&pattern(2, 2)), ImageFormat::Bmp);
    bmp[18..26].copy_from_slice(&20_000u32.to_le_bytes().repeat(2));
    assert!(
        matches!(Picture::decode(&bmp), Err(Error::TooLarge(text)) if text.contains("20000×20000"))
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_shape_fits_any_model_and_keeps_its_colour(
        source in (1..300u32, 1..300u32),
        (width, height) in (2..40u32, 2..40u32),
        fit in prop::sample::select(&[Fit::Crop, Fit::Squash, Fit::Pad][..]),
        crop_pct in 0.1..1.2,
        keep_aspect: bool,
    ) {
        // The photo has the mean colour, so that padding has it too.
        let photo = Picture::from_fn(source.0, source.1, |_, _| [124, 116, 104]);
        let interpolation = Interpolation::Bicubic;
        let preprocessing =
            Preprocessing { width, height, fit, crop_pct, keep_aspect, interpolation, ..Default::default() };
        let fitted = preprocessing.apply(&photo).unwrap().picture;
        prop_assert_eq!(fitted, Picture::from_fn(width, height, |_, _| [124, 116, 104]));
    }
}
