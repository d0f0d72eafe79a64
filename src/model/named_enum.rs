//! Enums whose variants have names in reports and in the ledger.

/// Declares the enum with `ALL`, `name` and `named`, and with `doc` where each name is followed by one.
macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $type:ident { $($variant:ident = $name:literal: $doc:literal,)+ }) => {
        named_enum! { $(#[$meta])* pub enum $type { $($variant = $name,)+ } }

        impl $type {
            #[allow(dead_code, reason = "some are read only to generate the manual")]
            pub fn doc(self) -> &'static str {
                match self { $(Self::$variant => $doc,)+ }
            }
        }
    };
    ($(#[$meta:meta])* pub enum $type:ident { $($(#[$own:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $type { $($(#[$own])* #[serde(rename = $name)] $variant,)+ }

        #[allow(dead_code, reason = "not every enum is listed or looked up")]
        impl $type {
            pub const ALL: [Self; [$($name),+].len()] = [$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.into_iter().find(|each| each.name() == name)
            }
        }
    };
}
