//! Bytes to upright RGB.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::Picture;
use crate::error::ensure;
use crate::{Error, Result};

/// Above the 200 megapixels of the largest phone cameras.
pub const MAX_PIXELS: u64 = 210_000_000;
pub const MAX_FILE_BYTES: u64 = 500_000_000;
/// With its file and its RGB copy, this much still fits wasm's 4 GB.
const MAX_DECODED_BYTES: u64 = 1_000_000_000;

const READABLE: &str = "JPEG, PNG, WebP, GIF, BMP or TIFF";

impl Picture {
    /// Reads an image file by its content. EXIF orientation is applied, alpha is laid over white,
    /// 16 bits are scaled to 8, and an animation gives its first frame.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let (mut decoder, format) = open(bytes)?;
        ensure!(
            format != ImageFormat::Jpeg || !is_cut_short(bytes),
            Image,
            "This JPEG file is damaged: it ends before its picture does."
        );
        let orientation = orientation(&mut decoder);
        let image = DynamicImage::from_decoder(decoder).map_err(|error| damaged(format, error))?;
        let mut image = over_white(image);
        image.apply_orientation(orientation);
        Ok(Self { width: image.width(), height: image.height(), rgb: image.into_bytes() })
    }

    /// How many pixels an image file holds, from its header alone.
    pub fn count_pixels(bytes: &[u8]) -> Result<u64> {
        Ok(pixels(&open(bytes)?.0))
    }

    /// Refuses a file that is too large, so that a caller need not read it first.
    pub fn check_file_size(size_bytes: u64) -> Result<()> {
        ensure!(
            size_bytes <= MAX_FILE_BYTES,
            TooLarge,
            "This file is {} MB, and the limit is {} MB.",
            size_bytes.div_ceil(1_000_000),
            MAX_FILE_BYTES / 1_000_000
        );
        Ok(())
    }
}

/// Reads the header, and refuses what is past the limits before anything is allocated for it.
fn open(bytes: &[u8]) -> Result<(impl ImageDecoder, ImageFormat)> {
    Picture::check_file_size(bytes.len() as u64)?;
    let format = image::guess_format(bytes).ok().filter(|format| format.reading_enabled());
    let format = format.ok_or_else(|| Error::Image(why_unreadable(bytes)))?;
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(|error| damaged(format, error))?;

    let (width, height) = decoder.dimensions();
    ensure!(pixels(&decoder) > 0, Image, "This image has no pixels.");
    ensure!(
        pixels(&decoder) <= MAX_PIXELS && decoder.total_bytes() <= MAX_DECODED_BYTES,
        TooLarge,
        "This image is {width}×{height} pixels. The limit is {} megapixels, and {} MB once \
         decoded: scale it down first.",
        MAX_PIXELS / 1_000_000,
        MAX_DECODED_BYTES / 1_000_000
    );
    Ok((decoder, format))
}

fn pixels(decoder: &impl ImageDecoder) -> u64 {
    let (width, height) = decoder.dimensions();
    u64::from(width) * u64::from(height)
}

fn damaged(format: ImageFormat, error: ImageError) -> Error {
    let name = format!("{format:?}").to_uppercase();
    Error::Image(format!("This {name} file is damaged or of an unusual kind ({error})."))
}

fn why_unreadable(bytes: &[u8]) -> String {
    let start = &bytes[..bytes.len().min(1024)];
    let format = match start.get(4..12) {
        _ if bytes.is_empty() => return "This file is empty.".into(),
        Some(b"ftypavif" | b"ftypavis") => "AVIF",
        Some(b"ftypheic" | b"ftypheix" | b"ftyphevc" | b"ftypmif1" | b"ftypmsf1") => "HEIC",
        _ if start.windows(4).any(|tag| tag == b"<svg") => "SVG",
        _ => return format!("This file is not an image in a known format. Use {READABLE}."),
    };
    format!("{format} images cannot be read here. Save this one as {READABLE}.")
}

/// Whether a JPEG lacks its end marker. The decoder would fill the rest with grey and say nothing.
fn is_cut_short(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    // Headers are skipped, since a thumbnail among them has an end marker of its own.
    let mut rest = &jpeg[2..];
    while let [0xFF, marker @ 0xC0..=0xFE, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    !rest.windows(2).any(|marker| marker == END_OF_IMAGE)
}

/// Damaged metadata does not spoil a photo: it is then taken as upright.
fn orientation(decoder: &mut impl ImageDecoder) -> Orientation {
    // Some WebP writers keep JPEG's prefix on the EXIF chunk, which the image crate does not expect.
    let exif = decoder.exif_metadata().ok().flatten();
    exif.and_then(|exif| Orientation::from_exif_chunk(exif.strip_prefix(b"Exif\0\0")?))
        .or_else(|| decoder.orientation().ok())
        .unwrap_or(Orientation::NoTransforms)
}

fn over_white(image: DynamicImage) -> DynamicImage {
    if !image.color().has_alpha() {
        return image.into_rgb8().into();
    }
    let rgba = image.into_rgba8();
    let blend = |x, y| {
        let [red, green, blue, alpha] = rgba.get_pixel(x, y).0.map(u32::from);
        image::Rgb(
            [red, green, blue].map(|v| ((v * alpha + 255 * (255 - alpha) + 127) / 255) as u8),
        )
    };
    image::RgbImage::from_fn(rgba.width(), rgba.height(), blend).into()
}
