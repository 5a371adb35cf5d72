/// Implements `Clone` with a `clone_from` that reuses every field's buffers, which the derived one
/// does not. Checkpoints rely on it. It does not compile unless every field is listed.
#[macro_export]
macro_rules! clone_in_place {
    ($type:ident $(<$item:ident: $bound:ident>)? { $($field:ident),+ $(,)? }) => {
        impl$(<$item: $bound>)? Clone for $type$(<$item>)? {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),+ }
            }

            fn clone_from(&mut self, source: &Self) {
                $(Clone::clone_from(&mut self.$field, &source.$field);)+
            }
        }
    };
    ($type:ident(_)) => {
        impl Clone for $type {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }

            fn clone_from(&mut self, source: &Self) {
                self.0.clone_from(&source.0);
            }
        }
    };
}
