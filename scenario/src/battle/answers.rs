//! The answers to a tick's costly searches for the nearest enemy.
//!
//! Enemies that walk up to one spot stop on a circle around it. They are then all about as far from
//! it, and a search must look at each. The units on that spot share one such search.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use maniple_core::Entity;

use super::rolls::mix;

const PLACES: usize = 64;

/// All that decides which enemy is nearest.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Question {
    pub team: usize,
    pub centre: [f32; 3],
    pub sight: f32,
}

type Place = Mutex<Option<(Question, Option<Entity>)>>;

/// Which answers it holds depends on the threads, but an answer is what a search would give.
#[derive(Default)]
pub(super) struct Answers(OnceLock<Box<[Place; PLACES]>>);

impl Answers {
    #[inline]
    pub(super) fn get(&self, question: Question) -> Option<Option<Entity>> {
        let (asked, answer) = (*place(self.0.get()?, question))?;
        (asked == question).then_some(answer)
    }

    pub(super) fn keep(&self, question: Question, answer: Option<Entity>) {
        let places = self.0.get_or_init(|| Box::new([const { Mutex::new(None) }; PLACES]));
        *place(places, question) = Some((question, answer));
    }

    pub(super) fn clear(&mut self) {
        if let Some(places) = self.0.get_mut() {
            places.fill_with(Place::default);
        }
    }
}

fn place(
    places: &[Place; PLACES],
    question: Question,
) -> MutexGuard<'_, Option<(Question, Option<Entity>)>> {
    let key = question.team as u64 ^ u64::from(question.sight.to_bits());
    let hash = question.centre.iter().fold(key, |hash, part| mix(hash, part.to_bits().into()));
    places[hash as usize % PLACES].lock().unwrap_or_else(PoisonError::into_inner)
}
