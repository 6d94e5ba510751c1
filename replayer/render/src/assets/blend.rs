//! How a surface's flags mix it with what is behind it.

use acreplay_content::Surface;

use crate::gpu::Technique;

/// Translucency up to this much counts as none.
const EPSILON: f32 = 0.0002;

/// A blend factor: `constant + of_alpha * alpha`.
type Factor = [f32; 2];
const ZERO: Factor = [0.0, 0.0];
const ONE: Factor = [1.0, 0.0];
const ALPHA: Factor = [0.0, 1.0];
const INVERSE: Factor = [1.0, -1.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Blend {
    source: Factor,
    destination: Factor,
    tested: bool,
    /// Multiplies the texture's alpha.
    pub(crate) opacity: f32,
    pub(crate) fogged: bool,
}

impl Blend {
    /// `translucency` is the part's or the particle's, on top of the surface's own.
    pub(crate) fn of(surface: &Surface, translucency: f32) -> Self {
        let additive = surface.has(Surface::ADDITIVE);
        let clipped = surface.has(Surface::CLIP_MAP);
        let opacity = [surface.translucency, translucency].map(|t| 1.0 - t.clamp(0.0, 1.0));
        let opacity = opacity[0] * opacity[1];
        let translucent = surface.has(Surface::TRANSLUCENT) || opacity < 1.0 - EPSILON;
        let unless_additive = |factor| if additive { ONE } else { factor };
        let (source, destination, tested) = if surface.has(Surface::ALPHA) {
            (ALPHA, unless_additive(INVERSE), clipped)
        } else if surface.has(Surface::INVERSE_ALPHA) {
            (INVERSE, unless_additive(ALPHA), clipped)
        } else if additive {
            (if translucent { ALPHA } else { ONE }, ONE, clipped)
        } else if translucent {
            (ALPHA, INVERSE, false)
        } else if clipped {
            (ONE, INVERSE, true)
        } else {
            (ONE, ZERO, false)
        };
        Self { source, destination, tested, opacity, fogged: !additive }
    }

    pub(crate) fn technique(self, is_paletted: bool) -> Technique {
        match (self.tested, self.destination) {
            (true, _) if is_paletted => Technique::PalettedCutout,
            (true, _) => Technique::Cutout,
            (false, ZERO) => Technique::Opaque,
            (false, _) if self.fogged => Technique::Blended,
            (false, _) => Technique::Unfogged,
        }
    }

    /// Whether it hides what is behind it, and so needs no sorting and casts a shadow.
    pub(crate) fn is_solid(self) -> bool {
        self.source == ONE && self.destination != ONE
    }

    /// As the shaders take it: the source factor, then one minus the destination factor.
    pub(crate) fn factors(self) -> [f32; 4] {
        [self.source[0], self.source[1], 1.0 - self.destination[0], -self.destination[1]]
    }
}
