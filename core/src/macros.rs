/// Declares a fieldless enum whose variants have the stable names that files and traces use.
macro_rules! named_enum {
    ($(#[$meta:meta])* $type:ident { $($(#[$variant_meta:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_meta])* #[serde(rename = $name)] $variant,)+
        }

        impl $type {
            /// Every variant, in order.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The stable name that files and traces use.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            /// The variant with this name, whatever its ASCII case.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.name().eq_ignore_ascii_case(name))
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.name())
            }
        }
    };
}

/// Declares builder methods. `set` assigns a field, `some` fills an option, `push` extends a list and
/// `named` adds to a map.
macro_rules! builders {
    ($type:ty { $($method:ident: $how:ident $field:ident($value:ty),)+ }) => {
        impl $type {
            $(builders!(@method $how $method $field $value);)+
        }
    };
    (@method push $method:ident $field:ident $value:ty) => {
        #[doc = concat!("Appends to [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $method(mut self, value: $value) -> Self {
            self.$field.push(value.into());
            self
        }
    };
    (@method named $method:ident $field:ident $value:ty) => {
        #[doc = concat!("Sets an entry of [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $method(mut self, name: impl Into<String>, value: $value) -> Self {
            self.$field.insert(name.into(), value.into());
            self
        }
    };
    (@method $how:ident $method:ident $field:ident $value:ty) => {
        #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $method(mut self, value: $value) -> Self {
            self.$field = builders!(@value $how value);
            self
        }
    };
    (@value set $value:ident) => { $value.into() };
    (@value some $value:ident) => { Some($value.into()) };
}

/// Declares a record that only the engine builds. Users read its fields, and it can gain more.
macro_rules! record {
    ($(#[$meta:meta])* $type:ident { $($(#[$field_meta:meta])* $field:ident: $value:ty,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $type {
            $($(#[$field_meta])* pub $field: $value,)+
        }

        impl $type {
            #[doc(hidden)]
            #[inline]
            #[allow(clippy::too_many_arguments)]
            pub fn internal_new($($field: $value),+) -> Self {
                Self { $($field),+ }
            }
        }
    };
}
