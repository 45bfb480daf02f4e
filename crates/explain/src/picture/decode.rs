//! Bytes to upright RGB.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::Picture;
use super::foreign::why_unreadable;
use crate::error::ensure;
use crate::{Error, Result};

/// Above the 200 megapixels of the largest phone cameras.
pub const MAX_PIXELS: u64 = 210_000_000;
/// Resizing holds a strip as tall as the photo, however thin that is.
const MAX_SIDE_PX: u32 = 100_000;
pub const MAX_FILE_BYTES: u64 = 500_000_000;
/// With its file and its RGB copy, this much still fits wasm's 4 GB.
const MAX_DECODED_BYTES: u64 = 1_000_000_000;

impl Picture {
    /// Reads an image file by its content. EXIF orientation is applied, alpha is laid over white,
    /// 16 bits are scaled to 8, and an animation gives its first frame.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let (mut decoder, format) = open(bytes)?;
        ensure!(
            !is_cut_short(bytes, format),
            Image,
            "This {} file is damaged: it ends before its picture does.",
            name(format)
        );
        let orientation = orientation(&mut decoder);
        let image = DynamicImage::from_decoder(decoder).map_err(|error| damaged(format, error))?;
        let mut image = over_white(image);
        image.apply_orientation(orientation);
        Ok(Self { width: image.width(), height: image.height(), rgb: image.into_bytes() })
    }

    /// How many pixels an image file holds, from its header alone.
    pub fn count_pixels(bytes: &[u8]) -> Result<u64> {
        let (width, height) = open(bytes)?.0.dimensions();
        Ok(u64::from(width) * u64::from(height))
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

    /// Refuses an image that is too large, so that a caller need not decode it first.
    pub fn check_dimensions(width: u32, height: u32) -> Result<()> {
        let pixels = u64::from(width) * u64::from(height);
        ensure!(pixels > 0, Image, "This image has no pixels.");
        ensure!(
            pixels <= MAX_PIXELS && width.max(height) <= MAX_SIDE_PX,
            TooLarge,
            "This image is {width}×{height} pixels. The limit is {} megapixels, and {MAX_SIDE_PX} \
             pixels a side: scale it down first.",
            MAX_PIXELS / 1_000_000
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
    Picture::check_dimensions(width, height)?;
    ensure!(
        decoder.total_bytes() <= MAX_DECODED_BYTES,
        TooLarge,
        "This image is {width}×{height} pixels, which at its depth is over {} MB: scale it down first.",
        MAX_DECODED_BYTES / 1_000_000
    );
    Ok((decoder, format))
}

fn name(format: ImageFormat) -> String {
    format!("{format:?}").to_uppercase()
}

fn damaged(format: ImageFormat, error: ImageError) -> Error {
    let name = name(format);
    Error::Image(match error {
        ImageError::Unsupported(error) => format!(
            "This kind of {name} file cannot be read: save it again as a plain PNG. ({error})"
        ),
        _ => format!(
            "This {name} file is damaged: {}.",
            error.to_string().trim_end_matches(['.', '\n'])
        ),
    })
}

/// The decoders say nothing of this, but fill the rest of a JPEG with grey, and miss the orientation
/// at the end of a WebP.
fn is_cut_short(bytes: &[u8], format: ImageFormat) -> bool {
    match (format, bytes) {
        (ImageFormat::Jpeg, _) => lacks_end_marker(bytes),
        (ImageFormat::WebP, &[_, _, _, _, a, b, c, d, ref rest @ ..]) => {
            // Some writers count a byte of padding that they do not write.
            rest.len() + 1 < u32::from_le_bytes([a, b, c, d]) as usize
        }
        _ => false,
    }
}

fn lacks_end_marker(jpeg: &[u8]) -> bool {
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

/// From EXIF or else from XMP, as in Pillow. Damaged metadata does not spoil a photo: it is then
/// taken as upright.
fn orientation(decoder: &mut impl ImageDecoder) -> Orientation {
    let exif = decoder.exif_metadata().ok().flatten().unwrap_or_default();
    // Some WebP writers keep JPEG's prefix on the EXIF chunk, which the image crate does not expect.
    Orientation::from_exif_chunk(exif.strip_prefix(b"Exif\0\0").unwrap_or(&exif))
        .or_else(|| decoder.orientation().ok().filter(|tag| *tag != Orientation::NoTransforms))
        .or_else(|| xmp_orientation(&decoder.xmp_metadata().ok()??))
        .unwrap_or(Orientation::NoTransforms)
}

/// It is written as an attribute or as an element.
fn xmp_orientation(xmp: &[u8]) -> Option<Orientation> {
    let (_, rest) = str::from_utf8(xmp).ok()?.split_once("tiff:Orientation")?;
    let digit = rest.strip_prefix("=\"").or(rest.strip_prefix('>'))?.get(..1)?;
    Orientation::from_exif(digit.parse().ok()?)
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
