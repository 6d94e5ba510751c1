//! Shorthand for layouts.

/// Walks the named fields of a value, in the order given.
macro_rules! fields {
    ($codec:ident, $value:ident: $($field:ident),+) => {
        $($codec.named(stringify!($field), |codec| {
            $crate::codec::Layout::layout(&mut $value.$field, codec)
        })?;)+
    };
}

/// The layout of a struct that is its fields one after another. `record` puts its own id first.
macro_rules! layout {
    (record $name:ident: $($field:ident),+) => {
        impl $crate::codec::Layout for $name {
            fn layout(&mut self, codec: &mut $crate::codec::Codec) -> $crate::codec::Step {
                codec.own_id(&mut self.id)?;
                $crate::codec::fields!(codec, self: $($field),+);
                Ok(())
            }
        }
    };
    ($name:ident: $($field:ident),+) => {
        impl $crate::codec::Layout for $name {
            fn layout(&mut self, codec: &mut $crate::codec::Codec) -> $crate::codec::Step {
                $crate::codec::fields!(codec, self: $($field),+);
                Ok(())
            }
        }
    };
}

/// An enum over a number in the file. `Other` keeps any value without a known meaning, so that an
/// odd value in a retail record does not cost the whole record. The first variant is the default.
macro_rules! open_enum {
    ($(#[$doc:meta])* $name:ident: $number:ty {
        $(#[$first_doc:meta])* $first:ident = $first_value:literal,
        $($(#[$variant_doc:meta])* $variant:ident = $value:literal,)+
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $(#[$first_doc])* #[default] $first,
            $($(#[$variant_doc])* $variant,)+
            Other($number),
        }

        impl From<$number> for $name {
            fn from(number: $number) -> Self {
                match number {
                    $first_value => Self::$first,
                    $($value => Self::$variant,)+
                    other => Self::Other(other),
                }
            }
        }

        impl From<$name> for $number {
            fn from(value: $name) -> Self {
                match value {
                    $name::$first => $first_value,
                    $($name::$variant => $value,)+
                    $name::Other(other) => other,
                }
            }
        }

        impl $crate::codec::Layout for $name {
            fn layout(&mut self, codec: &mut $crate::codec::Codec) -> $crate::codec::Step {
                let mut number = <$number>::from(*self);
                $crate::codec::Layout::layout(&mut number, codec)?;
                *self = number.into();
                Ok(())
            }
        }
    };
}

pub(crate) use {fields, layout, open_enum};
