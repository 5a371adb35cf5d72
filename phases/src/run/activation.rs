//! An activation as a whole, whether a request or an effect asks for it.

use maniple_core::{Fault, LifecycleId};

use super::engine::Engine;
use crate::commit::abilities::activate;
use crate::plan::piece::PlanRef;
use crate::requests::abilities::Activate;

#[inline(always)]
pub(crate) fn run_activation(
    engine: &mut Engine,
    request: &Activate,
    ahead: PlanRef,
) -> Result<LifecycleId, Fault> {
    let result = engine.transact(
        #[inline(always)]
        |tx| activate(tx, request, ahead),
    );
    result
        .inspect_err(|&fault| engine.publish_failure(request.source, request.ability, None, fault))
}
