//! The host's code that a transaction may call. Each answer goes on the tape, for a replay to give again.

use maniple_core::formula::finite;
use maniple_core::{ActorId, Fault};

use super::failure::{Failure, sort_out_refusal};
use super::policy::{Policies, PolicyQuery};
use super::receiver::{ReceivedEffect, Receiver, Reception};
use super::recorder::Recorder;
use super::stages::{StageFunctions, StageQuery};
use crate::read::hit::Hit;
use crate::state::rows::require;
use crate::state::view::View;

#[derive(Default)]
pub(crate) struct Host {
    pub policies: Policies,
    pub stages: StageFunctions,
    pub receiver: Option<Receiver>,
    pub failure: Failure,
    pub recorder: Recorder,
    /// What was wrong with the last invalid snapshot that the host gave.
    pub snapshot_flaw: String,
}

impl Host {
    /// Has the policies judge a hit, where its plan says which built-in one denies it, if any does.
    #[inline(always)]
    pub fn judge(
        &mut self,
        state: &mut View,
        hit: &Hit,
        denier: Option<usize>,
    ) -> Result<(), Fault> {
        if self.policies.is_empty() {
            Ok(())
        } else if self.policies.are_planned() {
            self.accept_verdict(state, denier)
        } else {
            self.ask_policies(state, hit, None)
        }
    }

    /// Takes the verdict of the built-in policies from a plan: the index of the one that denies the
    /// hit, if one does. Once host code has failed they refuse every hit, as the host's own do.
    #[inline]
    pub fn accept_verdict(&mut self, state: &mut View, denier: Option<usize>) -> Result<(), Fault> {
        if self.policies.is_empty() {
            return Ok(());
        }
        self.failure.check()?;
        self.recorder.judged(denier.is_none());
        denier.map_or(Ok(()), |index| Err(self.policies.planned_denial(state, index)))
    }

    /// `actor` is the target, if that has no entity.
    #[inline(never)]
    pub fn ask_policies(
        &mut self,
        state: &mut View,
        hit: &Hit,
        actor: Option<ActorId>,
    ) -> Result<(), Fault> {
        let denial = self.policies.ask(state, hit, actor, &mut self.failure, &self.recorder)?;
        self.recorder.judged(denial.is_none());
        denial.map_or(Ok(()), Err)
    }

    #[inline(never)]
    pub fn ask_stage(
        &mut self,
        state: &View,
        name: &str,
        hit: &Hit,
        damage: f32,
        by: f32,
    ) -> Result<f32, Fault> {
        let (_, function) =
            &self.stages.by_name[self.stages.position(name).ok_or(Fault::NoStageFunction)?];
        let query = StageQuery { hit: PolicyQuery { state, hit, actor: None }, damage, by };
        let answer = self.failure.guard(&self.recorder, || Ok(function(&query)))?;
        self.recorder.staged(answer);
        finite(answer)
    }

    pub fn ask_receiver(&mut self, state: &View, effect: &ReceivedEffect) -> Result<(), Fault> {
        let receiver = self.receiver.as_mut().ok_or(Fault::NoReceiver)?;
        let receive = || sort_out_refusal(receiver(state, effect));
        let accepted = self.failure.guard(&self.recorder, receive)? == Ok(Reception::Accepted);
        self.recorder.received(accepted);
        require(accepted, Fault::ReceiverRejected)
    }
}
