use std::sync::Arc;

use maniple_core::Context;

/// Gives `new` the aim of `old`, unless it has its own.
#[cold]
pub(super) fn keep_aim(old: &Context, new: &mut Arc<Context>) {
    if new.point.or(new.direction).is_none() && old.point.or(old.direction).is_some() {
        let new = Arc::make_mut(new);
        (new.point, new.direction) = (old.point, old.direction);
    }
}

/// `context`, aimed at a point or in a direction.
pub(super) fn aimed(
    context: Option<Arc<Context>>,
    point: Option<[f32; 3]>,
    direction: Option<[f32; 3]>,
) -> Option<Arc<Context>> {
    let mut context = Arc::unwrap_or_clone(context.unwrap_or_default());
    (context.point, context.direction) = (point, direction);
    Some(Arc::new(context))
}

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

            /// Attaches a [`Context`], or an `Arc` of one. A point or a direction that was set stays.
            #[must_use]
            #[inline]
            pub fn with_context(mut self, context: impl Into<Arc<Context>>) -> Self {
                let mut context = context.into();
                if let Some(old) = &self.$($context).+ {
                    $crate::requests::builders::keep_aim(old, &mut context);
                }
                self.$($context).+ = Some(context);
                self
            }
        }
    };
}

pub(super) use roll_and_context;
