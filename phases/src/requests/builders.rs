/// Declares the builders for a request's critical roll and context.
macro_rules! roll_and_context {
    ($request:ty, $($roll:ident).+, $($context:ident).+) => {
        impl $request {
            /// Sets the critical roll, from 0 to 1, for every hit that the request leads to. A hit is
            /// critical if the roll is below the chance. By default the world rolls for each.
            #[must_use]
            #[inline]
            pub fn with_crit_roll(mut self, roll: f32) -> Self {
                self.$($roll).+ = maniple_core::formula::damage::given_roll(roll);
                self
            }

            /// Attaches a [`Context`], or an `Arc` of one.
            #[must_use]
            #[inline]
            pub fn with_context(mut self, context: impl Into<Arc<Context>>) -> Self {
                self.$($context).+ = Some(context.into());
                self
            }
        }
    };
}

pub(super) use roll_and_context;
