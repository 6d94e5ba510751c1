//! Every known kind of message: its number, its name and its layout.
//!
//! The names are descriptions, not the retail client's symbols. `layout/structures.txt` explains how a
//! layout is written. One that starts with `*` has been confirmed by a real capture.

/// Declares a module with a constant for each kind, and an enum of the kinds that a replay reads. The
/// kinds after the enum decode to its `Other`, and have only their layouts.
macro_rules! kinds {
    (
        $(#[$meta:meta])* pub mod $module:ident: $space:ident;
        pub enum $name:ident { $($(#[$doc:meta])* $opcode:literal => $variant:ident $(($body:ty))? $own:literal,)* }
        $($number:literal => $named:ident $layout:literal,)*
    ) => {
        $(#[$meta])*
        #[expect(non_upper_case_globals, reason = "spelled as the kinds are printed")]
        pub mod $module {
            use crate::{MessageKind, Opcode};

            $(pub const $variant: MessageKind = MessageKind::$space(Opcode($opcode));)*
            $(pub const $named: MessageKind = MessageKind::$space(Opcode($number));)*

            pub const ALL: &[(MessageKind, &str)] =
                &[$(($variant, stringify!($variant)),)* $(($named, stringify!($named)),)*];

            /// In the order of [`ALL`].
            pub(crate) const LAYOUTS: &[&str] = &[$($own,)* $($layout,)*];
        }

        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant $(($body))?,)*
            Other(Other),
        }

        impl $name {
            pub fn opcode(&self) -> Opcode {
                match self {
                    $(Self::$variant { .. } => Opcode($opcode),)*
                    Self::Other(other) => other.opcode,
                }
            }
        }

        impl Wire for $name {
            fn read(input: &mut Reader<'_>) -> Result<Self> {
                Ok(match input.read()? {
                    $(Opcode($opcode) => Self::$variant $((input.read::<$body>()?))?,)*
                    opcode => Self::Other(Other { opcode, body: input.rest().to_vec() }),
                })
            }

            fn write(&self, out: &mut Vec<u8>) {
                self.opcode().write(out);
                match self {
                    $($(Self::$variant(body) => <$body>::write(body, out),)?)*
                    Self::Other(other) => out.extend_from_slice(&other.body),
                    #[allow(unreachable_patterns, reason = "only for variants without a body")]
                    _ => {}
                }
            }
        }
    };
}

mod actions;
mod events;
mod plains;

pub use actions::{ActionBody, action};
pub use events::{EventBody, event};
pub use plains::{Message, plain};
