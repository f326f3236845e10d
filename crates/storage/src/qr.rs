use qrcode::{Color, EcLevel, QrCode};

/// A QR code as one SVG path, in a square of `size` that includes the quiet margin.
#[derive(Clone, Debug, PartialEq)]
pub struct Qr {
    pub size: usize,
    pub path: String,
}

impl Qr {
    /// None if `text` is too long for a QR code.
    pub fn from_text(text: &str) -> Option<Self> {
        const MARGIN: usize = 4;
        let code = QrCode::with_error_correction_level(text, EcLevel::L).ok()?;
        let width = code.width();
        let dark = code.into_colors().into_iter().enumerate().filter(|(_, colour)| *colour == Color::Dark);
        let path = dark
            .map(|(index, _)| format!("M{} {}h1v1h-1z", MARGIN + index % width, MARGIN + index / width))
            .collect();
        Some(Self { size: width + 2 * MARGIN, path })
    }
}
