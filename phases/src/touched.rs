use crate::state::Bits;

/// The entities that transactions have written to since a calculation pass ran. A plan that involves
/// one of them no longer holds.
#[derive(Default)]
pub(crate) struct Touched {
    watching: bool,
    bits: Bits,
    list: Vec<u32>,
}

impl Touched {
    #[inline(always)]
    pub fn mark(&mut self, index: u32) {
        if self.watching && !self.bits.contains(index) {
            self.bits.insert(index);
            self.list.push(index);
        }
    }

    #[inline(always)]
    pub fn includes<const N: usize>(&self, indexes: [u32; N]) -> bool {
        !self.list.is_empty() && indexes.into_iter().any(|index| self.bits.contains(index))
    }

    /// Forgets all marks, and says whether to take new ones.
    pub fn watch(&mut self, watching: bool) {
        self.watching = watching;
        self.list.drain(..).for_each(|index| self.bits.remove(index));
    }
}
